package ebb

import (
	"context"
	"errors"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/pkg/codec"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/solver"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/wasserstein"
	"github.com/ebb-sampler/ebb/pkg/wasserstein/bound"
	"github.com/ebb-sampler/ebb/pkg/wasserstein/quality"
)

// BoundOptions are those of [Engine.Bound]. The target is Truth or Data; with
// neither, a mixture is its own.
type BoundOptions struct {
	Truth *Model // a mixture, whose score is exact
	Data  Input  // rows, whose denoising loss stands in for the score error

	Rows int // in each Monte Carlo mean; the default suits the model's cost
	Seed uint64
	Job  JobOptions // the sampler whose error is measured

	// Compare also compares the draws behind the bound, column by column.
	Compare bool
}

// Bounds holds the figures of [Engine.Bound].
type Bounds struct {
	*bound.Result
	// Draws compares the model's draws with the target's, if the options ask for that.
	Draws *quality.Report `json:"-"`
}

// Bound bounds the Wasserstein distance from a model's law to its target. On a
// cluster it makes no job, and asks the scorers itself.
func (e *Engine) Bound(ctx context.Context, m *Model, o BoundOptions) (*Bounds, error) {
	if err := o.Job.Validate(); err != nil {
		return nil, err
	}
	options := bound.Options{Solver: o.Job.solverFor(solver.Sample, 0, 0), Precision: o.Job.Precision, Rows: o.Rows, Seed: o.Seed}
	resolved, err := e.withTarget(ctx, m, o, &options)
	if err != nil {
		return nil, err
	}
	if e.Cluster != nil {
		options.Open = func(options model.Options) (diffusion.Denoiser, error) {
			d, err := e.Cluster.Denoiser(ctx, resolved, options)
			return inBatches(d, o.Job.Batch), err
		}
	}
	var progress *task
	options.Progress = func(name string, done, total int64) {
		if done == 0 || progress == nil {
			progress.end()
			progress = e.begin(name, "parts", total)
		}
		progress.set(done, total)
	}
	var b Bounds
	b.Result, err = bound.Compute(ctx, resolved, options)
	progress.end()
	if errors.Is(err, ErrNoTarget) {
		return nil, noTarget(m)
	}
	if err == nil && o.Compare {
		b.Draws, err = compareDraws(ctx, resolved, b.Result)
	}
	if err != nil {
		return nil, err
	}
	return &b, nil
}

// withTarget returns the model, and puts its target in options. It finds what is
// wrong with the target before any training.
func (e *Engine) withTarget(ctx context.Context, m *Model, o BoundOptions, options *bound.Options) (_ model.Model, err error) {
	ready := m.ready()
	switch {
	case ready != nil && ready.Info().Cells > 0:
		err = noScore(m)
	case o.Truth != nil && o.Data.given():
		err = wrongOptions("the target is %s or %s, not both", advice.Field("Truth"), advice.Field("Data"))
	case o.Truth != nil:
		options.Truth, err = o.Truth.truth()
	case !o.Data.given() && ready == nil:
		err = noTarget(m)
	}
	if err != nil {
		return nil, err
	}
	p, err := m.prepare(ctx, func(columns *codec.Codec) (err error) {
		if ready == nil && !columns.IsPoints() {
			return noScore(m)
		}
		if o.Truth != nil && !columns.IsPoints() {
			return advice.Mark(ErrNotPoints, wrongOptions("%s needs a model of points, and %s is of a table: train with %s",
				advice.Field("Truth"), m.Name, advice.Field("Points")))
		}
		if o.Data.given() {
			o.Data.Read.Points = columns.IsPoints()
			options.Data, err = e.readLike(ctx, o.Data, columns.Schema())
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return p.Model, nil
}

// noScore refuses the model of a table, before it is trained if it is yet to be.
func noScore(m *Model) error {
	return advice.Mark(ErrNotPoints, wrongOptions("the model of the table %s has no score to bound: compare its rows with real ones, or train with %s if the columns are coordinates",
		m.Name, advice.Field("Points")))
}

func noTarget(m *Model) error {
	return advice.Mark(ErrNoTarget, wrongOptions("the law behind %s is not known exactly: name the target with %s or %s",
		m.Name, advice.Set("Truth", "SPEC"), advice.Set("Data", "FILE")))
}

// inBatches gives d at most that many rows in a call, or any number for 0.
func inBatches(d diffusion.Denoiser, rows int) diffusion.Denoiser {
	if rows == 0 {
		return d
	}
	return diffusion.DenoiserFunc(func(ctx context.Context, dst, x diffusion.Batch, sigma float64) (err error) {
		for i := 0; i < x.Rows && err == nil; i += rows {
			j := min(i+rows, x.Rows)
			err = d.Denoise(ctx, dst.Slice(i, j), x.Slice(i, j), sigma)
		}
		return err
	})
}

// compareDraws compares the rows behind a bound, for the sake of their charts.
func compareDraws(ctx context.Context, m model.Model, r *bound.Result) (*quality.Report, error) {
	columns := m.Codec()
	frame := func(values []float64) *table.Frame {
		if columns.IsPoints() {
			schema := *columns.Schema()
			schema.Element = table.Float64
			return table.NewPoints(&schema, values)
		}
		x := diffusion.NewBatch(r.Rows, columns.Dim())
		for i, v := range values {
			x.Data[i] = float32(v)
		}
		return columns.Decode(x)
	}
	return quality.Compare(ctx, frame(r.Target), frame(r.Sample), wasserstein.Options{MaxPoints: 1})
}
