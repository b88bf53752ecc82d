package ebb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/codec"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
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
	return err
}

// Noise runs a forward process on points. Each row x becomes α(t)·(x + σ(t)·ε),
// by the process's exact transition.
func (e *Engine) Noise(ctx context.Context, in Input, out *Output, o NoiseOptions) (Result, error) {
	defer out.Discard()
	j, err := e.newJob(o.job(), o.Seed, solver.Noise, o.Sigma, o.Time)
	if err := cmp.Or(err, o.Validate(), out.Open(in.Path)); err != nil {
		return Result{}, err
	}
	rows, err := e.readPoints(ctx, in)
	if err != nil {
		return Result{}, err
	}
	columns, err := codec.FitPoints(rows)
	if err != nil {
		return Result{}, fmt.Errorf("%s: %w", in.name(), err)
	}
	j.Model = client.Prepare(coordinates{columns})
	if err := cmp.Or(j.startFrom(columns, rows, in), out.accepts(columns.Schema(), int64(rows.Rows))); err != nil {
		return Result{}, err
	}
	return e.run(ctx, j, "noising", out, Trace{}, nil)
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
	return nil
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
