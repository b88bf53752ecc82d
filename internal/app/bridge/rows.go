package bridge

import (
	"context"
	"io"
	"strings"

	"github.com/ebb-sampler/ebb"
	"github.com/ebb-sampler/ebb/internal/app/report"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/arrow"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
)

func (s *Server) sample(ctx context.Context, r *request, out io.Writer) (any, error) {
	m, err := s.model(r.Model)
	if err != nil {
		return nil, err
	}
	rows := &ebb.Output{Writer: out, Format: r.Format}
	if r.Format == "" {
		rows.NewSink = func(w io.Writer, schema *table.Schema, _ int64) (table.Sink, error) {
			return arrow.NewSink(w, schema, r.Text...)
		}
	}
	_, err = m.engine.Sample(ctx, m.Model, rows, r.Sample)
	return nil, err
}

func (s *Server) impute(ctx context.Context, r *request, out io.Writer) (any, error) {
	in, err := r.inputs(1)
	if err != nil {
		return nil, err
	}
	if r.Model != "" {
		m, err := s.model(r.Model)
		if err != nil {
			return nil, err
		}
		r.Impute.Model = m.Model
	}
	r.Impute.Train = r.Train
	return s.Engine.Impute(ctx, in[0], &ebb.Output{Writer: out, Format: formats.Format(arrow.Stream.Name)}, r.Impute)
}

// A description is a report, for programs and for people.
type description struct {
	Figures any    `json:"figures"`
	Text    string `json:"text"`

	Origin string `json:"origin,omitempty"` // of a model

	// Of a comparison.
	HTML   string `json:"html,omitempty"`
	Passes bool   `json:"passes,omitempty"`
	Failed string `json:"failed,omitempty"` // says which limits it is above
}

func (s *Server) compare(ctx context.Context, r *request, _ io.Writer) (any, error) {
	in, err := r.inputs(2)
	if err != nil {
		return nil, err
	}
	if err := r.Limits.Validate(); err != nil {
		return nil, err
	}
	comparison, err := s.Engine.Compare(ctx, in[0], in[1], r.Compare)
	if err != nil {
		return nil, err
	}
	var text, html strings.Builder
	page := report.Comparison(comparison.Assessment, in[0].Path, in[1].Path)
	if err := page.WriteText(&text); err != nil {
		return nil, err
	}
	if err := page.WriteHTML(&html); err != nil {
		return nil, err
	}
	result := description{Figures: comparison, Text: text.String(), HTML: html.String(), Passes: comparison.Verdict.Passes()}
	if err := comparison.Check(r.Limits); err != nil {
		result.Failed = spell(err)
	}
	return result, nil
}

func (s *Server) inspect(ctx context.Context, r *request, _ io.Writer) (any, error) {
	in, err := r.inputs(1)
	if err != nil {
		return nil, err
	}
	inspection, err := s.Engine.Inspect(ctx, in[0].Path, ebb.OpenOptions{Read: in[0].Read, Train: r.Train})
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
