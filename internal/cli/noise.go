package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/ebb-sampler/ebb/internal/command"
	"github.com/ebb-sampler/ebb/internal/daemon"
	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/codec"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/solver"
	"github.com/ebb-sampler/ebb/pkg/table"
)

type noiseCommand struct {
	Rows  string  `arg:"" help:"Points: an .npy file, or a table of numbers."`
	Time  float64 `placeholder:"T" xor:"level" help:"Run the forward process to this time."`
	Sigma float64 `placeholder:"S" xor:"level" help:"Or add normal noise of this deviation, and nothing else."`
	outputFlags
	jobFlags
	tableFlags
}

func (*noiseCommand) Help() string {
	return `Each row x becomes α(t)·(x + σ(t)·ε), by the process's exact transition.

Examples:

  ebb noise points.csv --time 0.5 --process vp -o noisy.csv
  ebb noise points.npy --sigma 0.2 -o noisy.npy`
}

func (n *noiseCommand) Run(ctx context.Context, c *console) error {
	request, err := n.requestFor(solver.Noise, n.Sigma, n.Time)
	if err != nil {
		return err
	}
	if n.Sigma > 0 && n.Process != "" {
		return command.Usage("--sigma is the same in every process: give --time with --process")
	}
	job := rowsJob{n.Rows, "noising", n.outputFlags, &n.jobFlags, n.tableFlags, &daemon.RuntimeFlags{}}
	return job.run(ctx, c, request, nil, nil, func(_ *engine, rows *table.Frame) (model.Model, error) {
		fitted, err := codec.FitPoints(rows)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", n.Rows, err)
		}
		return coordinates{fitted}, nil
	})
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

// requestFor is request for a task at a noise level or a time.
func (f *jobFlags) requestFor(task solver.Task, sigma, time float64) (client.Request, error) {
	r, err := f.request()
	if err != nil {
		return r, err
	}
	r.Solver.Task, r.Solver.Sigma, r.Solver.Time = task, sigma, time
	if err := r.Solver.Validate(); err != nil {
		return r, command.Usage("%w", err)
	}
	return r, nil
}

// A rowsJob turns each point of a file into one row of output.
type rowsJob struct {
	path, activity string
	output         outputFlags
	job            *jobFlags
	table          tableFlags
	runtime        *daemon.RuntimeFlags
}

// run reads the points, asks open for their model, and runs the request on them.
// Inputs are the command's other files, and trace may be nil.
func (j rowsJob) run(ctx context.Context, c *console, request client.Request, inputs []string, trace *traceFlags, open func(*engine, *table.Frame) (model.Model, error)) error {
	inputs = append(inputs, j.path)
	out, err := j.output.open(ctx, c, inputs...)
	if err != nil {
		return err
	}
	defer out.discard()
	traceOut, err := trace.create(ctx, c, j.output, inputs...)
	if err != nil {
		return err
	}
	defer traceOut.discard()
	e, err := startEngineWith(ctx, c, j.job.NATSFlags, j.runtime)
	if err != nil {
		return err
	}
	defer e.close()

	j.table.Points = true
	rows, err := j.table.read(ctx, c, j.path)
	if err != nil {
		return err
	}
	if request.Model, err = open(e, rows); err != nil {
		return err
	}
	if request.Input, err = request.Model.Codec().Encode(rows, 0); err != nil {
		return fmt.Errorf("%s: %w", j.path, err)
	}
	if rows.Rows == 0 {
		return fmt.Errorf("%s has no rows", j.path)
	}
	request.Name, request.Rows = filepath.Base(j.path), uint64(rows.Rows)
	prepared, err := j.job.prepare(ctx, c, request)
	if err != nil {
		return err
	}
	return e.attached(ctx, c, prepared, func(job *client.Job) error {
		if err := out.writeJob(ctx, c, j.activity, job); err != nil {
			return err
		}
		return traceOut.record(ctx, job, request)
	})
}
