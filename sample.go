package ebb

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/pkg/codec"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/solver"
)

const defaultRows = 1000

// SampleOptions are those of [Engine.Sample]. A row depends on its number and
// the seed, and not on how many others are drawn.
type SampleOptions struct {
	Rows     uint64 // the default is 1000
	FirstRow uint64 // the number of the first row, to remake or extend part of a run
	Seed     uint64

	// Given fixes cells in every row, or holds them to a range, with conditions
	// such as "region=north" and "age=60..80". The cells of points are their coordinates.
	Given []string
	// Observe, if not nil, is a noisy linear observation of every row of points.
	Observe *Observation
	// Particles is how many each row has, with coordinates given or an observation. By default
	// that follows the model's cost, and a mixture needs none.
	Particles int
	// Condition holds vectors for a network that takes one, such as text embeddings. Row i takes vector i mod their number.
	Condition Input
	// Guidance is the weight of classifier-free guidance towards a given class or vector. 1 is none.
	Guidance float64
	// Latents gives the latents of a model that would decode them.
	Latents bool
	// Time, if above 0, stops at that time of the forward process and gives its
	// state. It is for models of points.
	Time float64

	// Rate, if above 0, is the most rows that are written or published in a second.
	Rate float64
	// Live gives the rows of a table as events: in order of time, each when it is due, and with its
	// dates moved so that the first happens now. They come at their own pace, or at Rate. With no
	// number of rows there is no end. Clock names the column of that time, if it is not to be found.
	Live  bool
	Clock string

	// SaveModel names a .safetensors file. The model is kept there before any row is drawn.
	SaveModel string

	Job   JobOptions
	Trace Trace
}

// Validate returns an [ErrOptions] if the options suit no model.
func (o SampleOptions) Validate() error {
	if err := validateSteering(o.Guidance, o.Given, o.Condition, o.Particles); err != nil {
		return err
	}
	if !(o.Rate >= 0) {
		return wrongOptions("%s must be above 0", advice.Field("Rate"))
	}
	if o.Live && (o.FirstRow > 0 || o.Trace.Output != nil) || !o.Live && o.Clock != "" {
		return wrongOptions("%s takes no %s or %s, and %s needs it", advice.Field("Live"), advice.Field("FirstRow"), advice.Field("Trace"), advice.Field("Clock"))
	}
	return cmp.Or(o.Job.validate(solver.Sample, 0, o.Time), o.Trace.validate())
}

func validateSteering(guidance float64, given []string, condition Input, particles int) error {
	if guidance != 0 && !(guidance >= 1 && (len(given) > 0 || condition.given())) {
		return wrongOptions("%s must be 1 or more, and needs %s or %s", advice.Field("Guidance"), advice.Set("Given", "class=N"), advice.Field("Condition"))
	}
	if particles < 0 || particles > solver.MaxParticles {
		return wrongOptions("%s must be from 1 to the limit of %d", advice.Field("Particles"), solver.MaxParticles)
	}
	return nil
}

// Sample draws new rows from a model.
func (e *Engine) Sample(ctx context.Context, m *Model, out *Output, o SampleOptions) (Result, error) {
	defer out.Discard()
	defer o.Trace.Output.Discard()
	if err := cmp.Or(o.Validate(), out.Open(o.files(m)...), o.Trace.open(out, o.files(m)...)); err != nil {
		return Result{}, err
	}
	if !o.Live {
		o.Rows = cmp.Or(o.Rows, defaultRows)
	}
	if rows, err := e.openFeed(ctx, m, o, out); err != nil {
		return Result{}, err
	} else if rows != nil {
		return e.write(ctx, out, "sampling", rows.schema, int64(o.Rows), rows.chunks, nil)
	}
	j, err := e.sampleJob(ctx, m, o, out)
	if err != nil {
		return Result{}, err
	}
	j.rate = o.Rate
	var summary model.Summary
	if summarizer, ok := m.ready().(model.Summarizer); ok && j.Solver.Filter == nil {
		summary = summarizer.Summary()
	}
	return e.run(ctx, j, "sampling", out, o.Trace, summary)
}

// sampleJob checks the options and the output, if there is one, against the model's
// columns. Then it trains and saves the model, as far as that is called for.
func (e *Engine) sampleJob(ctx context.Context, m *Model, o SampleOptions, out *Output) (job, error) {
	j, err := e.newJob(o.Job, o.Seed, solver.Sample, 0, o.Time)
	if err != nil {
		return j, err
	}
	j.Name, j.FirstRow, j.Rows, j.Options.Guidance = filepath.Base(m.Name), o.FirstRow, o.Rows, o.Guidance
	j.Solver.Latents = o.Latents
	vectors, err := e.readVectors(ctx, o.Condition)
	if err != nil {
		return j, err
	}
	var c conditions
	var read *codec.Codec // that c is for
	check := func(columns *codec.Codec) (err error) {
		if columns != read {
			c, err = o.conditions(columns, vectors)
			read = columns
		}
		if err == nil && o.Time > 0 {
			err = needPoints(columns)
		}
		if err == nil && out != nil {
			if !o.Latents && o.Time == 0 {
				columns = columns.Decoding()
			}
			err = out.accepts(columns.Schema(), int64(o.Rows))
		}
		return err
	}
	if o.SaveModel != "" {
		if err := m.save(ctx, o.SaveModel, check, nil); err != nil {
			return j, err
		}
	}
	if j.Model, err = m.prepareFor(ctx, check, len(o.Given) == 0); err != nil {
		return j, err
	}
	if err := check(j.Model.Codec()); err != nil {
		return j, err
	}
	if j.Input, j.Bounds = c.input, c.bounds; c.evidence != nil {
		err = e.conditionJob(&j, solver.Filter{Evidence: c.evidence, Particles: o.Particles})
	}
	if err == nil && j.Model.Info().Density != nil {
		err = e.exploreFor(ctx, m, &j)
	}
	return j, err
}

// needPoints refuses the model of a table, for work that takes or gives noisy rows.
func needPoints(columns *codec.Codec) error {
	if !columns.IsPoints() {
		return advice.Errorf("%w: train it with %s", ErrNotPoints, advice.Field("Points"))
	}
	return nil
}
