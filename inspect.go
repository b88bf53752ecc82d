package ebb

import (
	"context"
	"errors"
	"math"

	"github.com/ebb-sampler/ebb/internal/columns/privacy"
	"github.com/ebb-sampler/ebb/internal/columns/rules"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/relational"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// An Inspection describes a data file or a model. It holds no cell of an identifier.
type Inspection struct {
	Rows    int             `json:"rows,omitempty"` // of a data file
	Model   *ModelSummary   `json:"model,omitempty"`
	Header  bool            `json:"header"`
	Shape   []int           `json:"shape,omitempty"`
	Element table.Element   `json:"element,omitempty"`
	Columns []ColumnSummary `json:"columns,omitempty"`

	// Rules are those that new rows keep, in plain words.
	Rules []string `json:"rules,omitempty"`
	// Privacy is what a trained model keeps, or what one of the file would keep.
	Privacy *Privacy `json:"privacy,omitempty"`
	// Recurrence says how the subjects of a table return in new rows.
	Recurrence []string `json:"recurrence,omitempty"`
	// Tables are those of a database, which has none of the fields above.
	Tables []relational.Summary `json:"tables,omitempty"`
	// Untrainable is the [ErrTooFewSubjects] that training on the file would end in.
	Untrainable error `json:"-"`
}

// A ModelSummary gives the kind and size of a model.
type ModelSummary struct {
	Kind     string         `json:"kind"`
	Dim      int            `json:"dim"`
	Width    int            `json:"width,omitempty"`
	Depth    int            `json:"depth,omitempty"`
	Weights  int            `json:"weights,omitempty"`
	Training *model.History `json:"training,omitempty"`
}

// A ColumnSummary adds to a column what only its cells can tell.
type ColumnSummary struct {
	table.Column
	Blanks   *int   `json:"blanks,omitempty"`
	Min      string `json:"min,omitempty"`
	Max      string `json:"max,omitempty"`
	Constant bool   `json:"constant,omitempty"`
}

// Inspect describes what a name stands for, as [Engine.Open] takes it. It trains nothing.
func (e *Engine) Inspect(ctx context.Context, name string, o OpenOptions) (*Inspection, error) {
	if !IsModel(name) {
		return e.InspectRows(ctx, Input{Path: name, Read: o.Read, Keys: o.Keys}, o.Train)
	}
	opened, err := e.Open(ctx, name, o)
	if err != nil {
		return nil, err
	}
	return opened.Inspect(ctx)
}

// InspectRows describes rows as they are read, and says what training would keep of them.
func (e *Engine) InspectRows(ctx context.Context, in Input, o TrainOptions) (*Inspection, error) {
	if in.isDatabase() {
		return e.Untrained(in, o).Inspect(ctx)
	}
	rows, err := e.Read(ctx, o.keepPublic(in))
	if err != nil {
		return nil, err
	}
	report := inspectSchema(rows.Schema)
	report.Rows = rows.Rows
	for j := range report.Columns {
		report.Columns[j].count(rows, j)
	}
	kept, err := o.protect(rows)
	switch {
	case errors.Is(err, ErrTooFewSubjects):
		report.Untrainable = err
	case err != nil:
		return nil, err
	case !rows.Schema.IsPoints():
		found, err := rules.Find(ctx, kept, e.ruleOptions(o))
		if err != nil {
			return nil, err
		}
		report.Rules, report.Privacy = found.Sentences(), &kept.Report
		if l := (&tableLearner{rows: rows, private: kept, TrainOptions: o}); l.recurs() {
			draft, err := l.prepareJoined(ctx, e.relationalOptions(o))
			if err != nil {
				return nil, err
			}
			report.Recurrence = draft.Recurrence()
		}
	}
	return report, nil
}

// Inspect describes the model. It trains one that is not trained yet, unless it is a database's.
func (m *Model) Inspect(ctx context.Context) (*Inspection, error) {
	plan, err := m.plan(ctx)
	if err != nil {
		return nil, err
	}
	if plan != nil && !plan.Joined {
		return &Inspection{Tables: plan.Describe()}, nil
	}
	resolved, err := m.Resolve(ctx)
	if err != nil {
		return nil, err
	}
	report := inspectModel(resolved)
	if plan != nil {
		report.Recurrence = plan.Recurrence()
	}
	return report, nil
}

func inspectSchema(s *table.Schema) *Inspection {
	report := &Inspection{Header: !s.Headerless, Shape: s.Shape, Element: s.Element}
	for _, column := range s.Columns {
		report.Columns = append(report.Columns, ColumnSummary{Column: column, Constant: len(column.Levels) == 1})
	}
	return report
}

func inspectModel(m model.Model) *Inspection {
	schema := m.Codec().Schema()
	report := inspectSchema(schema)
	report.Model = &ModelSummary{Kind: "served", Dim: m.Info().Dim}
	if stored, ok := m.(model.Stored); ok {
		report.Model.Kind = stored.File().Kind
	}
	if trained, ok := m.(model.Trained); ok {
		report.Model.Training = new(trained.History())
		report.Model.Width, report.Model.Depth, report.Model.Weights = trained.Size()
	}
	if ruled, ok := m.(interface{ Rules() *rules.Set }); ok {
		report.Rules = ruled.Rules().Sentences()
	}
	if kept, ok := m.(protected); ok {
		report.Privacy = new(kept.Privacy())
	} else if report.Model.Training != nil && !schema.IsPoints() {
		report.Privacy = new(privacy.Unprotected(schema))
	} else if report.Model.Training != nil {
		report.Privacy = &Privacy{MinSubjects: report.Model.Training.MinSubjects, Points: true}
	}
	return report
}

// count completes the summary from column j of some rows.
func (c *ColumnSummary) count(rows *table.Frame, j int) {
	blanks, least, most := 0, math.Inf(1), math.Inf(-1)
	for i := range rows.Rows {
		if v := rows.At(i, j); math.IsNaN(v) {
			blanks++
		} else {
			least, most = min(least, v), max(most, v)
		}
	}
	c.Blanks = &blanks
	if least <= most && (c.IsNumber() || c.Kind == table.Date) {
		c.Min, c.Max, c.Constant = c.Format(least), c.Format(most), least == most
	}
}
