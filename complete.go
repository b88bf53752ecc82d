package ebb

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/columns/cells"
	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/solver"
	"github.com/ebb-sampler/ebb/pkg/table"
)

func (e *Engine) trainToImpute(ctx context.Context, rows *table.Frame, o TrainOptions) (*Model, error) {
	o.MinSubjects = cmp.Or(o.MinSubjects, 1) // the rows go back to their owner
	l, err := e.newLearner(ctx, rows, o)
	if err != nil {
		return nil, err
	}
	trained, err := e.train(ctx, l, o)
	if err != nil {
		return nil, err
	}
	return NewModel(trained), nil
}

// knownCells returns what gives some rows of a table as the input of a job.
func knownCells(j *job, all *table.Frame, o ImputeOptions) (func(rows []int) (diffusion.Batch, error), error) {
	columns := j.Model.Codec()
	givenRows := columns.GivenRows
	if revealed, ok := columns.Mapping.(*cells.Table); ok && o.Best {
		givenRows = revealed.BestRows
	} else if o.Best {
		return nil, wrongOptions("%s needs a model of a table from this release: train it again", advice.Field("Best"))
	}
	return func(rows []int) (diffusion.Batch, error) {
		given, err := givenRows(all.Pick(rows))
		return diffusion.Batch{Rows: len(rows), Dim: columns.Dim(), Given: given}, err
	}, nil
}

// complete samples some rows with their cells given, once for each draw. If they
// are many, each job takes a part of one draw, which changes no row.
func (e *Engine) complete(ctx context.Context, name string, all *table.Frame, rows []int, sink table.Sink, o ImputeOptions) (_ Doubts, err error) {
	j, err := e.newJob(o.Job, o.Seed, solver.Sample, 0, 0)
	if err == nil && o.Model == nil {
		o.Model, err = e.trainToImpute(ctx, all, o.Train)
	}
	if err == nil {
		j.Model, err = o.Model.prepare(ctx, nil)
	}
	if err != nil {
		return Doubts{}, err
	}
	var input func(rows []int) (diffusion.Batch, error)
	columns, total := j.Model.Codec(), len(rows)*o.Draws
	width := columns.GivenDim()
	if columns.IsPoints() {
		input, err = e.knownPoints(ctx, &j, all, o)
		width += columns.Dim()
	} else {
		input, err = knownCells(&j, all, o)
	}
	if err != nil {
		return Doubts{}, err
	}
	// A part has two rows at least, since a grid is fitted to the cells of a single one.
	parts := 1 + (len(rows)-1)/max(4, givenBytes/(4*width))
	progress := e.begin("imputing", "rows", int64(total))
	defer progress.end()
	for k, first := 0, 0; first < total; k, first = (k+1)%parts, first+int(j.Rows) {
		part := rows[k*len(rows)/parts : (k+1)*len(rows)/parts]
		turn := len(part) - first%len(part) // row i of a job takes row i mod n of its input
		if j.Input, err = input(slices.Concat(part[turn:], part[:turn])); err != nil {
			return Doubts{}, fmt.Errorf("%s: %w", name, err)
		}
		j.Name, j.FirstRow, j.Rows = filepath.Base(name), uint64(first), uint64(len(part))
		if parts == 1 {
			j.Rows = uint64(total)
		}
		err = e.attached(ctx, j, parts > 1, func(running *client.Job) error {
			return e.follow(ctx, progress, running.Rows(ctx), sink, nil)
		})
		if err != nil {
			return Doubts{}, err
		}
	}
	progress.end()
	e.noteDoubts(progress)
	return progress.doubts, nil
}
