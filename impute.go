package ebb

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/columns/cells"
	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/solver"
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
	// Model is one of such a table. By default one is trained on the table itself, as Train says.
	Model *Model
	Train TrainOptions

	// Draws is how many times the table is filled: 1 by default, and 10,000 at most.
	// The copies are stacked, with a last column that numbers them.
	Draws int
	// Best fills the likeliest level and the mean, in place of a draw. That errs least
	// for each cell, and makes the column's spread too narrow.
	Best bool
	Seed uint64
	Job  JobOptions
}

// Validate returns an [ErrOptions] if the options suit no table.
func (o ImputeOptions) Validate() error {
	if o.Draws < 0 || o.Draws > maxDraws {
		return wrongOptions("%s must be from 1 to the limit of %d", advice.Field("Draws"), maxDraws)
	}
	if o.Best && o.Draws > 1 {
		return wrongOptions("%s gives one answer, so it takes no %s", advice.Field("Best"), advice.Field("Draws"))
	}
	return o.Job.Validate()
}

// Impute fills each blank of a table with a draw given the rest of its row. It
// copies every other cell as the file has it, so the input is a file and the
// output has a format.
func (e *Engine) Impute(ctx context.Context, in Input, out *Output, o ImputeOptions) (Imputed, error) {
	defer out.Discard()
	inputs := []string{in.Path}
	if o.Model != nil {
		inputs = append(inputs, o.Model.path)
	}
	if err := cmp.Or(o.Validate(), out.Open(inputs...)); err != nil {
		return Imputed{}, err
	}
	format, err := out.format()
	switch {
	case in.Source != nil || out.NewSink != nil || err != nil:
		return Imputed{}, wrongOptions("imputing copies a table's own cells, so it reads a file and writes one of a table's formats")
	case in.Read.Points:
		return Imputed{}, wrongOptions("points have no blanks, so imputing takes no %s", advice.Field("Points"))
	}
	o.Draws = max(o.Draws, 1)

	file, schema, err := e.openTable(ctx, in, o.Model)
	if err != nil {
		return Imputed{}, err
	}
	defer file.Close()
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
		e.note("blanks stay in %s: identifiers, or columns of which the model knows no value", quoteAll(gaps.Left))
	}
	counted := &fillCounter{Sink: sink, table: file.Frame, gaps: gaps, Imputed: Imputed{Rows: file.Frame.Rows}}
	if gaps.Cells > 0 {
		if err := e.complete(ctx, in.Path, file.Frame, gaps.Rows, counted, o); err != nil {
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
			return nil, nil, fileError(in.Path, err)
		}
		resolved, err := m.Resolve(ctx)
		if err != nil {
			return nil, nil, err
		}
		columns = resolved.Codec().Schema()
		in.Read.Like = columns
	}
	file, err := formats.Open(ctx, in.Path, e.readOptions(in))
	if err != nil {
		return nil, nil, err
	}
	return file, cmp.Or(columns, file.Frame.Schema), nil
}

// complete samples some rows of a table with their cells given, once for each draw.
// If they are many, each job takes a part of one draw, which changes no row.
func (e *Engine) complete(ctx context.Context, name string, all *table.Frame, rows []int, sink table.Sink, o ImputeOptions) error {
	j, err := e.newJob(o.Job, o.Seed, solver.Sample, 0, 0)
	if err != nil {
		return err
	}
	if o.Model == nil {
		o.Train.MinSubjects = cmp.Or(o.Train.MinSubjects, 1) // the rows go back to their owner
		l, err := e.newLearner(ctx, all, o.Train)
		if err != nil {
			return err
		}
		trained, err := e.train(ctx, l, o.Train)
		if err != nil {
			return err
		}
		o.Model = NewModel(trained)
	}
	if j.Model, err = o.Model.prepare(ctx, nil); err != nil {
		return err
	}
	columns, total := j.Model.Codec(), len(rows)*o.Draws
	givenRows := columns.GivenRows
	if revealed, ok := columns.Mapping.(*cells.Table); ok && o.Best {
		givenRows = revealed.BestRows
	} else if o.Best {
		return wrongOptions("%s needs a model of a table from this release: train it again", advice.Field("Best"))
	}
	// A part has two rows at least, since a grid is fitted to the cells of a single one.
	parts := 1 + (len(rows)-1)/max(4, givenBytes/(4*columns.GivenDim()))
	progress := e.begin("imputing", "rows", int64(total))
	defer progress.end()
	for k, first := 0, 0; first < total; k, first = (k+1)%parts, first+int(j.Rows) {
		part := rows[k*len(rows)/parts : (k+1)*len(rows)/parts]
		turn := len(part) - first%len(part) // row i of a job takes row i mod n of its input
		given, err := givenRows(all.Pick(slices.Concat(part[turn:], part[:turn])))
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		j.Name, j.FirstRow, j.Rows = filepath.Base(name), uint64(first), uint64(len(part))
		if parts == 1 {
			j.Rows = uint64(total)
		}
		j.Input = diffusion.Batch{Rows: len(part), Dim: j.Model.Info().Dim, Given: given}
		err = e.attached(ctx, j, parts > 1, func(running *client.Job) error {
			return e.follow(ctx, progress, running.Rows(ctx), sink, nil)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
