package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/ebb-sampler/ebb/internal/app/command"
	"github.com/ebb-sampler/ebb/internal/app/daemon"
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
