package ebb

import (
	"context"
	"errors"
	"fmt"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/codec"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/solver"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// conditions are all that a sample is given, as one model's codec reads it.
type conditions struct {
	input    diffusion.Batch // what the model itself is told: cells, a class or vectors
	bounds   []diffusion.Range
	evidence *diffusion.Evidence // of the bounds and the observation; nil if there is neither
}

func (o SampleOptions) needsPoints() bool {
	return o.Observe != nil || o.Condition.given() || o.Particles > 0 || o.Latents
}

func errNeedsPoints() error {
	return advice.Mark(ErrNotPoints, wrongOptions("%s, %s, %s and %s are for a model of points: train one with %s",
		advice.Field("Observe"), advice.Field("Condition"), advice.Field("Particles"), advice.Field("Latents"), advice.Field("Points")))
}

// readVectors returns nil for an input that names nothing.
func (e *Engine) readVectors(ctx context.Context, in Input) (*table.Frame, error) {
	if !in.given() {
		return nil, nil
	}
	return e.readPoints(ctx, in)
}

// told returns the given values that a model is told: one row of them, or one for each vector.
func told(columns *codec.Codec, texts []string, vectors *table.Frame) (diffusion.Batch, error) {
	given, err := columns.Given(texts)
	if err == nil && vectors != nil {
		if given, err = columns.GivenVectors(given, vectors); err != nil {
			err = advice.Errorf("%s: %w", advice.Field("Condition"), err)
		}
	}
	return diffusion.Batch{Rows: len(given) / max(columns.GivenDim(), 1), Given: given}, err
}

func (o SampleOptions) conditions(columns *codec.Codec, vectors *table.Frame) (c conditions, err error) {
	if !columns.IsPoints() && o.needsPoints() {
		return c, errNeedsPoints()
	}
	var others []string
	if c.bounds, others, err = columns.Bounds(o.Given); err != nil {
		return c, err
	}
	if c.input, err = told(columns, others, vectors); err != nil {
		return c, err
	}
	var measured []diffusion.Measurement
	switch {
	case o.Observe != nil:
		if measured, err = o.Observe.measurements(columns.Dim()); err != nil {
			return c, wrongOptions("%w", err)
		}
	case len(c.bounds) == 0 && o.Particles > 0:
		return c, wrongOptions("%s needs %s, or coordinates in %s", advice.Field("Particles"), advice.Field("Observe"), advice.Field("Given"))
	case len(c.bounds) == 0:
		return c, nil
	}
	if o.Time > 0 {
		return c, wrongOptions("rows with given coordinates or an observation are sampled to the end, so they take no %s", advice.Field("Time"))
	}
	shift, scale := columns.Affine()
	c.evidence, err = diffusion.NewEvidence(diffusion.Info{Dim: columns.Dim(), Shift: shift, Scale: scale}, measured, c.bounds)
	return c, err
}

// conditionJob has a job sample given what a filter says: exactly, if its model
// can and no particles are asked for, and else by that filter.
func (e *Engine) conditionJob(j *job, f solver.Filter) error {
	if exact, ok := client.Prepare(j.Model).Model.(model.Conditioner); ok && f.Particles == 0 {
		m, err := exact.Conditional(f.Evidence, f.Mean)
		if err == nil {
			j.Model = client.Prepare(m)
		}
		if !errors.Is(err, model.ErrNoClosedForm) {
			return err
		}
		e.note("drawing with particles, since %v", err)
	}
	j.Solver.Filter = &f
	plan, err := solver.NewPlan(j.Solver, j.Model.Info())
	if err != nil {
		return wrongOptions("%w", err)
	}
	if preferred := j.Model.Info().Batch; j.Batch == 0 && preferred > 0 {
		j.Batch = max(preferred/plan.Filter.Particles, 1)
	}
	return nil
}

// Doubts counts the rows whose particles did badly. Each such row still has its known values.
type Doubts struct {
	// Collapsed rows had particles that descend from about one. Such a row is a
	// guided guess, and need not be a fair draw from the posterior.
	Collapsed int64
	// Stray rows had known values that no particle could explain.
	Stray int64
}

func (d *Doubts) add(tallies []float64) {
	if len(tallies) > solver.TallyStray {
		d.Collapsed += int64(tallies[solver.TallyCollapsed])
		d.Stray += int64(tallies[solver.TallyStray])
	}
}

// noteDoubts speaks if they are more than chance would give.
func (e *Engine) noteDoubts(t *task) {
	of := func(count int64) string { return fmt.Sprintf("%d of %d rows", count, t.Done) }
	if 20*t.doubts.Collapsed > t.Done {
		e.note("the particles collapsed in %s: those are guided guesses, and may not be fair draws; more %s come closer", of(t.doubts.Collapsed), advice.Field("Particles"))
	}
	if 100*t.doubts.Stray > t.Done {
		e.note("in %s no particle could explain what is known: check that it is in the model's units, or try more %s", of(t.doubts.Stray), advice.Field("Particles"))
	}
}
