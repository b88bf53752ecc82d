package cli

import (
	"cmp"
	"context"

	"github.com/ebb-sampler/ebb"
)

type noiseCommand struct {
	Rows    string  `arg:"" help:"Points: an .npy file, or a table of numbers."`
	Time    float64 `placeholder:"T" xor:"level" help:"Run the forward process to this time."`
	Sigma   float64 `placeholder:"S" xor:"level" help:"Or add normal noise of this deviation, and nothing else."`
	Process string  `placeholder:"P" help:"Forward process, with --time: ${processes}."`
	Model   string  `placeholder:"MODEL" help:"Or the process of a model of kind gbm, cir or jacobi, with --time."`
	outputFlags
	runFlags
	dataFlags
}

func (*noiseCommand) Help() string {
	return `Each row x becomes α(t)·(x + σ(t)·ε), by the process's exact transition. A model
whose noise depends on the state brings its own process.

Examples:

  ebb noise points.csv --time 0.5 --process vp -o noisy.csv
  ebb noise points.npy --sigma 0.2 -o noisy.npy
  ebb noise rates.csv --time 0.5 --model cir.yaml -o later.csv`
}

func (n *noiseCommand) Run(ctx context.Context, c *console) error {
	o := ebb.NoiseOptions{Time: n.Time, Process: n.Process, Sigma: n.Sigma, Seed: n.seed(), Batch: n.Batch.int(), Started: n.started(c)}
	read, err := n.options()
	if err := cmp.Or(err, o.Validate()); err != nil {
		return err
	}
	out, err := n.open(ctx, c, n.Rows, n.Model)
	if err != nil {
		return err
	}
	defer out.discard()
	e, err := openEngine(ctx, c, n.NATSFlags, nil)
	if err != nil {
		return err
	}
	defer e.close()
	if n.Model != "" {
		if o.Model, err = e.Open(ctx, n.Model, ebb.OpenOptions{}); err != nil {
			return err
		}
	}
	result, err := e.Noise(ctx, ebb.Input{Path: n.Rows, Read: read}, &out.Output, o)
	return out.report(c, result, err)
}
