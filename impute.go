package ebb

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
)

// Imputation holds the values for all blanks of all draws until it copies the file.
const (
	maxDraws  = 10_000
	maxFilled = 250_000_000
)

// givenBytes is the most that the given cells of one job take. Tests lower it.
var givenBytes = 16 << 20

// ImputeOptions are those of [Engine.Impute].
type ImputeOptions struct {
	// Model is one of such a table, or of such points. By default one is trained as Train says: on the
	// table itself, or on the points that have no hole.
	Model *Model
	Train TrainOptions

	// Draws is how many times the table is filled: 1 by default, and 10,000 at most.
	// The copies are stacked, and a table's get a last column that numbers them.
	Draws int
	// Best fills the likeliest level and the mean, in place of a draw. That errs least
	// for each cell, and makes the column's spread too narrow.
	Best bool
	Seed uint64
	Job  JobOptions

	// The rest are for a model of points. Mask is 1 at further holes, and else 0. It has the
	// shape of all the rows, of one row, or of one channel.
	Mask Input
	// These are as in [SampleOptions]. Given takes only a class, and Condition one vector or one for each row.
	Particles int
	Given     []string
	Condition Input
	Guidance  float64
}

// Validate returns an [ErrOptions] if the options suit no table.
func (o ImputeOptions) Validate() error {
	if o.Draws < 0 || o.Draws > maxDraws {
		return wrongOptions("%s must be from 1 to the limit of %d", advice.Field("Draws"), maxDraws)
	}
	if o.Best && o.Draws > 1 {
		return wrongOptions("%s gives one answer, so it takes no %s", advice.Field("Best"), advice.Field("Draws"))
	}
	return cmp.Or(validateSteering(o.Guidance, o.Given, o.Condition, o.Particles), o.Job.Validate())
}

// Impute fills each blank of a table with a draw given the rest of its row. It
// copies every other cell as the file has it, so the input is a file and the
// output has a format. Points may come from any source and go to any output:
// their blanks are NaN, and every other number comes back exactly.
func (e *Engine) Impute(ctx context.Context, in Input, out *Output, o ImputeOptions) (Imputed, error) {
	defer out.Discard()
	inputs := []string{in.Path, o.Mask.Path, o.Condition.Path}
	if o.Model != nil {
		inputs = append(inputs, o.Model.path)
	}
	if err := cmp.Or(o.Validate(), out.Open(inputs...)); err != nil {
		return Imputed{}, err
	}
	o.Draws, in.Read.Holes = max(o.Draws, 1), true
	notCopied := wrongOptions("imputing copies a table's own cells, so it reads a file and writes one of a table's formats")
	if in.Source != nil {
		rows, err := e.Read(ctx, in)
		if err != nil || !rows.Schema.IsPoints() {
			return Imputed{}, cmp.Or(err, notCopied)
		}
		return e.imputePoints(ctx, in.name(), rows, out, o)
	}
	file, schema, err := e.openTable(ctx, in, o.Model)
	if err != nil {
		return Imputed{}, err
	}
	defer file.Close()
	format, err := out.format()
	switch {
	case file.Frame.Schema.IsPoints():
		return e.imputePoints(ctx, in.Path, file.Frame, out, o)
	case o.Mask.given():
		return Imputed{}, wrongOptions("%s is for an array: read a numeric table with %s", advice.Field("Mask"), advice.Field("Points"))
	case out.NewSink != nil || err != nil:
		return Imputed{}, notCopied
	case (o.Particles > 0 || len(o.Given) > 0 || o.Condition.given()) && (o.Model == nil || !o.Model.ready().Codec().IsPoints()):
		return Imputed{}, wrongOptions("%s, %s and %s are for a model of points", advice.Field("Particles"), advice.Field("Given"), advice.Field("Condition"))
	}
	gaps, err := file.Gaps(schema)
	if err != nil {
		return Imputed{}, err
	}
	if gaps.Cells*o.Draws > maxFilled {
		return Imputed{}, fmt.Errorf("%d draws of %d blanks are more than the limit of %d cells", o.Draws, gaps.Cells, maxFilled)
	}
	sink, err := gaps.NewSink(out.writer(ctx), format, o.Draws)
	if err != nil {
		return Imputed{}, err
	}
	if len(gaps.Left) > 0 {
		e.note("blanks stay in %s: identifiers, or columns of which the model knows no value", wording.ListAll(gaps.Left))
	}
	counted := &fillCounter{Sink: sink, table: file.Frame, gaps: gaps, Imputed: Imputed{Rows: file.Frame.Rows}}
	if gaps.Cells > 0 {
		if counted.Doubts, err = e.complete(ctx, in.Path, file.Frame, gaps.Rows, shortSink{counted}, o); err != nil {
			return Imputed{}, err
		}
	}
	return counted.Imputed, out.finish(ctx, sink)
}

// openTable returns a table, and the columns of its model: those of m, whose kinds
// the table's then take, or its own if m is nil.
func (e *Engine) openTable(ctx context.Context, in Input, m *Model) (*formats.File, *table.Schema, error) {
	var columns *table.Schema
	if m != nil {
		if _, err := os.Stat(in.Path); err != nil && in.Path != "-" && in.Read.Content == nil { // before any training
			return nil, nil, wording.InFile(in.Path, err)
		}
		resolved, err := m.Resolve(ctx)
		if err != nil {
			return nil, nil, err
		}
		if columns = resolved.Codec().Schema(); columns.IsPoints() {
			columns = asTable(columns)
		}
		in.Read.Like = columns
	}
	file, err := formats.Open(ctx, in.Path, e.readOptions(in))
	if err != nil {
		return nil, nil, err
	}
	return file, cmp.Or(columns, file.Frame.Schema), nil
}
