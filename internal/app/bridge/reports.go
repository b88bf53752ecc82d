package bridge

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/ebb-sampler/ebb"
	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/pkg/database/stores"
	"github.com/ebb-sampler/ebb/pkg/report"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/wasserstein"
)

// A description is a report, for programs and for people.
type description struct {
	Figures any    `json:"figures"`
	Text    string `json:"text"`

	// Of a model.
	Origin string                         `json:"origin,omitempty"`
	Levels map[string]map[string][]string `json:"levels,omitempty"`

	// Of a comparison.
	HTML   string `json:"html,omitempty"`
	Passes bool   `json:"passes,omitempty"`
	Failed string `json:"failed,omitempty"` // says which limits it is above

	Coupling *wasserstein.Coupling `json:"coupling,omitempty"`
}

func (s *Server) compare(ctx context.Context, r *request, _ io.Writer) (any, error) {
	in, err := r.inputs(2)
	if err != nil {
		return nil, err
	}
	if err := r.Limits.Validate(); err != nil {
		return nil, err
	}
	a, b := stores.Display(in[0].Path), stores.Display(in[1].Path)
	if isDatabase(in[0]) || isDatabase(in[1]) {
		c, err := s.Engine.CompareDatabases(ctx, in[0], in[1], r.Compare)
		if err != nil {
			return nil, err
		}
		return judge(c, report.Databases(c.Comparison, a, b), c.Verdict.Passes(), c.Check(r.Limits))
	}
	if len(r.Read.Public) > 0 {
		return nil, advice.Mark(ebb.ErrOptions, advice.Errorf("%s is for comparing databases", advice.Field("Public")))
	}
	c, err := s.Engine.Compare(ctx, in[0], in[1], r.Compare)
	if err != nil {
		return nil, err
	}
	result, err := judge(c, report.Comparison(c.Assessment, a, b), c.Verdict.Passes(), c.Check(r.Limits))
	result.Coupling = c.Coupling
	return result, err
}

// report writes the file of a model that has rows held out, and judges its sample. The caller draws that again.
func (s *Server) report(ctx context.Context, r *request, out io.Writer) (any, error) {
	in, err := r.inputs(1)
	if err != nil {
		return nil, err
	}
	nowhere := ebb.Each(func(*table.Frame) error { return nil })
	made, err := s.Engine.SampleAndReport(ctx, in[0], nowhere, ebb.ReportOptions{Report: r.Report, Train: r.Train, Sample: r.Sample})
	if err != nil {
		return nil, err
	}
	if err := writeFile(ctx, out, made.Model); err != nil {
		return nil, err
	}
	return judge(made.Comparison, made.Page, made.Comparison.Verdict.Passes(), nil)
}

func isDatabase(in ebb.Input) bool { return in.Files != nil || ebb.IsDatabase(in.Path, in.Read) }

func judge(figures any, page *report.Page, passes bool, failure error) (description, error) {
	var text, html strings.Builder
	err := errors.Join(page.WriteText(&text), page.WriteHTML(&html))
	result := description{Figures: figures, Text: text.String(), HTML: html.String(), Passes: passes}
	if failure != nil {
		result.Failed = spell(failure)
	}
	return result, err
}

func (s *Server) inspect(ctx context.Context, r *request, _ io.Writer) (any, error) {
	in, err := r.inputs(1)
	if err != nil {
		return nil, err
	}
	var inspection *ebb.Inspection
	if ebb.IsModel(in[0].Path) {
		inspection, err = s.Engine.Inspect(ctx, in[0].Path, ebb.OpenOptions{})
	} else {
		inspection, err = s.Engine.InspectRows(ctx, in[0], r.Train)
	}
	if err != nil {
		return nil, err
	}
	return s.describe(inspection)
}

func (s *Server) describe(inspection *ebb.Inspection) (description, error) {
	var text strings.Builder
	err := s.Describe(&text, inspection)
	if inspection.Untrainable != nil {
		text.WriteString("\nThis cannot be trained on: " + spell(inspection.Untrainable) + "\n")
	}
	return description{Figures: inspection, Text: text.String()}, err
}
