package ebb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/codec"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/diffusion/sde"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/solver"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// NoiseOptions are those of [Engine.Noise]. They need a Time or a Sigma.
type NoiseOptions struct {
	Time    float64 // run the forward process to this time
	Process string  // one of [diffusion.Processes], with Time
	Sigma   float64 // or add normal noise of this deviation, and nothing else
	Seed    uint64
	// Model, if not nil, is one whose noise depends on the state, such as gbm, cir or jacobi. Its own process runs to Time.
	Model *Model

	Batch   int             // as in [JobOptions]
	Started func(id string) // as in [JobOptions]
}

func (o NoiseOptions) job() JobOptions {
	return JobOptions{Solver: solver.Request{Process: o.Process}, Batch: o.Batch, Started: o.Started}
}

// Validate returns an [ErrOptions] if the options suit no rows.
func (o NoiseOptions) Validate() error {
	err := o.job().validate(solver.Noise, o.Sigma, o.Time)
	if err == nil && o.Sigma > 0 && o.Process != "" {
		return wrongOptions("%s is the same in every process: give %s with %s", advice.Field("Sigma"), advice.Field("Time"), advice.Field("Process"))
	}
	if err == nil && o.Model != nil && (o.Sigma > 0 || o.Process != "") {
		return wrongOptions("%s has a process of its own, so it takes %s alone", advice.Field("Model"), advice.Field("Time"))
	}
	return err
}

// Noise runs a forward process on points. Each row x becomes α(t)·(x + σ(t)·ε),
// by the process's exact transition, unless a model brings its own process.
func (e *Engine) Noise(ctx context.Context, in Input, out *Output, o NoiseOptions) (Result, error) {
	defer out.Discard()
	j, err := e.newJob(o.job(), o.Seed, solver.Noise, o.Sigma, o.Time)
	if err := cmp.Or(err, o.Validate(), out.Open(in.Path, o.Model.source())); err != nil {
		return Result{}, err
	}
	rows, err := e.readPoints(ctx, in)
	if err != nil {
		return Result{}, err
	}
	if j.Model, err = noiser(o.Model, rows, in); err != nil {
		return Result{}, err
	}
	columns := j.Model.Codec()
	if err := cmp.Or(j.startFrom(columns, rows, in), out.accepts(columns.Schema(), int64(rows.Rows))); err != nil {
		return Result{}, err
	}
	return e.run(ctx, j, "noising", out, Trace{}, nil)
}

// noiser returns the model whose process is to run on some rows: m or, if that is nil, their own coordinates.
func noiser(m *Model, rows *table.Frame, in Input) (*client.Prepared, error) {
	if m == nil {
		columns, err := codec.FitPoints(rows)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", in.name(), err)
		}
		return client.Prepare(coordinates{columns}), nil
	}
	if ready := m.ready(); ready != nil && ready.Info().Equation != nil {
		return client.Prepare(ready), nil
	}
	return nil, wrongOptions("%s has no process of its own, as a model of kind gbm, cir or jacobi has: leave it out", m.Name)
}

func (e *Engine) readPoints(ctx context.Context, in Input) (*table.Frame, error) {
	in.Read.Points = true
	rows, err := e.Read(ctx, in)
	if err == nil && rows.Rows == 0 {
		err = fmt.Errorf("%s has no rows", in.name())
	}
	return rows, err
}

// startFrom has the job turn each of an input's points into one row of output.
func (j *job) startFrom(columns *codec.Codec, rows *table.Frame, in Input) (err error) {
	if j.Input, err = columns.Encode(rows, 0); err != nil {
		return fmt.Errorf("%s: %w", in.name(), err)
	}
	j.Name, j.Rows = filepath.Base(in.name()), uint64(rows.Rows)
	named := j.Model.Info().Equation
	if named == nil {
		return nil
	}
	equation, _, err := sde.Open(named)
	for i := 0; i < rows.Rows && err == nil; i++ {
		if x := j.Input.Row(i); !sde.Admits(equation, portable.Widen(x)) {
			err = fmt.Errorf("%s: row %d is %v, which is outside the domain of %s", in.name(), rows.RowNumber(i), x, named.Name)
		}
	}
	return err
}

// coordinates is a model with no law, which is all that noising needs.
type coordinates struct{ codec *codec.Codec }

func (m coordinates) Codec() *codec.Codec { return m.codec }

func (m coordinates) Info() diffusion.Info {
	shift, scale := m.codec.Affine()
	return diffusion.Info{Dim: m.codec.Dim(), Shift: shift, Scale: scale}
}

func (coordinates) Open(model.Options) (diffusion.Denoiser, error) {
	return nil, errors.New("rows alone have no denoiser")
}
