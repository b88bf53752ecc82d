package ebb

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/codec"
	"github.com/ebb-sampler/ebb/pkg/efron"
	"github.com/ebb-sampler/ebb/pkg/solver"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// DenoiseOptions are those of [Engine.Denoise]. They need a Sigma, unless a Time or the solver's Sigmas take its place.
type DenoiseOptions struct {
	// Sigma is the deviation of the noise, in the rows' own units.
	Sigma float64
	// Time is that of a score, under a model whose noise depends on the state.
	Time float64
	// Model is the law of the clean points. Without one the input is a single column,
	// whose law is estimated from the column itself, and no option below applies.
	Model *Model

	// Task is [solver.Denoise] by default, for posterior means. The others are
	// [solver.Draw], [solver.Score], [solver.Reverse] and [solver.Invert].
	Task  solver.Task
	Seed  uint64
	Job   JobOptions
	Trace Trace
}

func (o DenoiseOptions) task() solver.Task { return cmp.Or(o.Task, solver.Denoise) }

// Validate returns an [ErrOptions] if the options suit no model.
func (o DenoiseOptions) Validate() error {
	if o.Task == solver.Noise {
		return wrongOptions("adding noise is no way of denoising")
	}
	if o.Time != 0 && o.Task != solver.Score {
		return wrongOptions("%s is only for a score", advice.Field("Time"))
	}
	return cmp.Or(o.Job.validate(o.task(), o.Sigma, o.Time), o.Trace.validate())
}

// Denoise estimates the clean points x₀ behind noisy ones, x₀ + σε, by Tweedie's
// formula. With no model this is Efron's correction for selection bias, and the
// posterior's standard deviation is written beside each mean.
func (e *Engine) Denoise(ctx context.Context, in Input, out *Output, o DenoiseOptions) (Result, error) {
	defer out.Discard()
	defer o.Trace.Output.Discard()
	j, err := e.newJob(o.Job, o.Seed, o.task(), o.Sigma, o.Time)
	if err := cmp.Or(err, o.Validate()); err != nil {
		return Result{}, err
	}
	if o.Model == nil {
		return e.correct(ctx, in, out, o)
	}
	if err := cmp.Or(out.Open(in.Path, o.Model.path), o.Trace.open(out, in.Path, o.Model.path)); err != nil {
		return Result{}, err
	}
	rows, err := e.readPoints(ctx, in)
	if err != nil {
		return Result{}, err
	}
	j.Model, err = o.Model.prepare(ctx, func(columns *codec.Codec) error {
		return cmp.Or(needPoints(columns), out.accepts(columns.Schema(), int64(rows.Rows)))
	})
	if err == nil {
		err = j.startFrom(j.Model.Codec(), rows, in)
	}
	if err != nil {
		return Result{}, err
	}
	return e.run(ctx, j, "denoising", out, o.Trace, nil)
}

// correct writes the posterior means and deviations of a column, from the column alone.
func (e *Engine) correct(ctx context.Context, in Input, out *Output, o DenoiseOptions) (Result, error) {
	if o.task() != solver.Denoise || o.Trace.Output != nil || o.Job.Precision != "" || o.Job.Solver.Process != "" {
		return Result{}, wrongOptions("draws, scores, reversals, traces, a precision and a process all need %s", advice.Field("Model"))
	}
	if err := out.Open(in.Path); err != nil {
		return Result{}, err
	}
	rows, err := e.Read(ctx, in)
	if err != nil {
		return Result{}, err
	}
	schema, err := correctedSchema(rows.Schema, in.name(), o.Sigma)
	if err != nil {
		return Result{}, err
	}
	sink, err := out.newSink(out.writer(ctx), schema, int64(rows.Rows))
	if err != nil {
		return Result{}, err
	}
	began := time.Now()
	means, deviations, err := efron.Correct(rows.AppendColumn(nil, 0), o.Sigma)
	if err != nil {
		return Result{}, fmt.Errorf("column %q: %w", schema.Name(0), err)
	}
	if err = sink.Write(ctx, table.NewFrame(schema, [][]float64{means, deviations})); err == nil {
		err = out.finish(ctx, sink)
	}
	return Result{Rows: int64(rows.Rows), Took: time.Since(began)}, err
}

// correctedSchema returns the columns of a mean and its deviation.
func correctedSchema(in *table.Schema, name string, sigma float64) (*table.Schema, error) {
	if in.Width() != 1 {
		return nil, advice.Errorf("%s has %d columns, and without %s only one can be denoised: %s the others",
			name, in.Width(), advice.Field("Model"), advice.Field("Drop"))
	}
	mean := table.Column{Name: in.Name(0), Kind: table.Real}
	if !in.IsPoints() {
		if !in.Columns[0].IsNumber() {
			return nil, advice.Errorf("column %q is read as %s, not as numbers: see %s", mean.Name, in.Columns[0].Kind, advice.Field("Types"))
		}
		mean.Blank = in.Columns[0].Blank
	}
	// Five figures of σ, however few the noisy values had.
	mean.Decimals = max(0, 4-int(math.Floor(portable.Log(sigma)/math.Ln10+1e-9)))
	if mean.Decimals > 15 {
		mean.Decimals = table.AllDecimals
	}
	deviation := mean
	deviation.Name += "_sd"
	return &table.Schema{Columns: []table.Column{mean, deviation}, Headerless: in.Headerless}, nil
}
