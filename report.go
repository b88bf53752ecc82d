package ebb

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/atomicfile"
	tables "github.com/ebb-sampler/ebb/pkg/quality"
	"github.com/ebb-sampler/ebb/pkg/report"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
	"github.com/ebb-sampler/ebb/pkg/wasserstein"
	"github.com/ebb-sampler/ebb/pkg/wasserstein/quality"
)

// A report judges the first rows that were written, up to the lesser of these.
const (
	maxJudgedRows  = 100_000
	maxJudgedCells = 10_000_000
)

// ReportOptions are those of [Engine.SampleAndReport].
type ReportOptions struct {
	// Report names an HTML file. Without one, the page is only returned.
	Report string
	Train  TrainOptions
	Sample SampleOptions
}

// A Report is what [Engine.SampleAndReport] has written, and how good that is.
type Report struct {
	Result
	Comparison *Comparison
	Page       *report.Page
	// Model made the rows. It learnt from Learnt real ones, and never saw the HeldOut others.
	Model           *Model
	Learnt, HeldOut int
}

// SampleAndReport trains on a table, draws new rows, and judges them in a page that shows no real row.
//
// A fifth of the real rows, and at most 20,000, are held out first: whole subjects, of whom the
// model knows nothing. So the rows are not those that [Engine.Sample] draws from the whole table.
// A bad verdict is no error: see [Comparison.Check].
func (e *Engine) SampleAndReport(ctx context.Context, in Input, out *Output, o ReportOptions) (*Report, error) {
	defer out.Discard()
	defer o.Sample.Trace.Output.Discard()
	if err := cmp.Or(o.Validate(in), out.Open(in.Path)); err != nil {
		return nil, err
	}
	page := &Output{Path: o.Report, Writer: io.Discard, Format: formats.CSV} // whatever its extension
	defer page.Discard()
	if err := o.open(page, in, out); err != nil {
		return nil, err
	}
	all, err := e.Read(ctx, o.Train.keepPublic(in))
	if err != nil {
		return nil, err
	}
	learnt, heldOut, err := holdOut(all, o.Train)
	if err != nil {
		return nil, err
	}
	e.note("held out %d of %d rows for the report: the model and its rows know only the other %d", heldOut.Rows, all.Rows, learnt.Rows)
	r := &Report{Model: e.Untrained(Input{Path: in.Path, Source: frameSource{learnt}}, o.Train), Learnt: learnt.Rows, HeldOut: heldOut.Rows}
	if r.Result, err = e.Sample(ctx, r.Model, out, o.Sample); err != nil {
		return nil, err
	}
	if err := e.judge(ctx, r, learnt, heldOut, o); err != nil {
		return nil, fmt.Errorf("the rows are written, but not their report: %w", err)
	}
	if err := r.Page.WriteHTML(page.writer(ctx)); err != nil {
		return nil, err
	}
	return r, page.finish(ctx, funcSink(nil))
}

// Validate returns an [ErrOptions] if the input or the options allow no report.
func (o ReportOptions) Validate(in Input) error {
	option, s := advice.Field("Report"), o.Sample
	switch {
	case in.isDatabase() || in.Source == nil && IsDatabase(in.Path, in.Read):
		return advice.Mark(ErrDatabase, wrongOptions("%s holds rows out of a single table: for a database, sample it and then run `ebb compare REAL NEW --html FILE`", option))
	case in.Source == nil && (in.Path == "" || IsModel(in.Path)):
		return wrongOptions("%s needs real rows, and a model has none: give the table, or run `ebb compare REAL NEW --html FILE`", option)
	case len(s.Given) > 0 || s.Observe != nil || s.Time > 0 || s.Live:
		return wrongOptions("%s, %s, %s and %s give rows unlike the table's, so they take no %s",
			advice.Field("Given"), advice.Field("Observe"), advice.Field("Time"), advice.Field("Live"), option)
	}
	return s.Validate()
}

// open starts the page's file, which must be none of the run's others.
func (o ReportOptions) open(page *Output, in Input, out *Output) error {
	others := []string{out.Path, o.Sample.SaveModel}
	if o.Sample.Trace.Output != nil {
		others = append(others, o.Sample.Trace.Output.Path)
	}
	for _, other := range others {
		if o.Report != "" && other != "" && sameFile(o.Report, other) {
			return wrongOptions("%s needs a file of its own", advice.Field("Report"))
		}
	}
	return page.Open(in.Path)
}

func sameFile(a, b string) bool {
	first, _ := filepath.Abs(a)
	second, _ := filepath.Abs(b)
	return first == second || atomicfile.Spare(a, b) != nil
}

// judge sets a report's comparison and page.
func (e *Engine) judge(ctx context.Context, r *Report, learnt, heldOut *table.Frame, o ReportOptions) error {
	rows, err := e.redraw(ctx, r, learnt.Schema, o.Sample)
	if err != nil {
		return err
	}
	defer e.begin("judging", "rows", 0).end()
	private, err := o.Train.protect(learnt)
	if err != nil {
		return err
	}
	scope := tables.Scope{Protection: tables.Protection{MinSubjects: o.Train.MinSubjects, Subjects: o.Train.Subjects, Public: o.Train.Public}}
	if scope.Learnt, err = scope.Compare(ctx, learnt, rows, 0); err != nil {
		return err
	}
	scope.MadeUp = private.Report.MadeUp
	assessment, err := quality.AssessWithin(ctx, scope, heldOut, rows, wasserstein.Options{MaxPoints: 2000})
	if err != nil {
		return err
	}
	training := report.Training{Source: filepath.Base(r.Model.Name), Learnt: r.Learnt, Written: r.Rows, Seed: o.Sample.Seed}
	if !learnt.Schema.IsPoints() {
		training.Kept, training.TooRare = private.Report.Lines(), tooRare(heldOut, private.Frame.Schema)
	}
	r.Comparison, r.Page = &Comparison{Assessment: assessment}, report.HeldOut(assessment, training)
	return nil
}

// redraw returns the first rows that were written, as a reader of the real table's columns finds them.
// The same seed gives the same rows, so the output can be of any kind.
func (e *Engine) redraw(ctx context.Context, r *Report, like *table.Schema, o SampleOptions) (*table.Frame, error) {
	o.Rate, o.SaveModel = 0, ""
	o.Rows, o.Job.Started = uint64(min(r.Rows, maxJudgedRows, int64(maxJudgedCells/like.Width()))), nil
	if o.Trace.Output != nil { // with which each row stands alone
		o.Trace.Output = &Output{Writer: io.Discard}
	}
	name, format := "rows.arrow", formats.Format("arrow")
	if like.IsPoints() {
		name, format = "rows.npy", "npy"
	}
	var file bytes.Buffer
	if _, err := e.Sample(ctx, r.Model, &Output{Writer: &file, Format: format}, o); err != nil {
		return nil, err
	}
	return e.readLike(ctx, Input{Path: name, Read: table.ReadOptions{Content: bytes.NewReader(file.Bytes()), Note: func(string) {}}}, like)
}
