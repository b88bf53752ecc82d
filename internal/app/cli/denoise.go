package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/ebb-sampler/ebb"
	"github.com/ebb-sampler/ebb/internal/app/daemon"
	"github.com/ebb-sampler/ebb/pkg/solver"
)

type denoiseCommand struct {
	Rows    string  `arg:"" help:"Noisy points, x₀ + σε; or one column of noisy numbers."`
	Sigma   float64 `placeholder:"S" xor:"level" help:"Deviation of the noise, in the rows' own units."`
	Time    float64 `placeholder:"T" xor:"level" help:"Or, for --score under a model of kind gbm, cir or jacobi, the time of its process."`
	Model   string  `placeholder:"MODEL" help:"The law of the clean points. Without one, it is estimated from the noisy column."`
	Draw    bool    `xor:"task" help:"Give a draw from each row's posterior, not its mean."`
	Score   bool    `xor:"task" help:"Give the score of the noised law at each row."`
	Reverse bool    `xor:"task" help:"Run any solver down from the rows, a deterministic one too. Rising --sigmas invert it."`
	Invert  bool    `xor:"task" help:"Undo --reverse: run an ODE solver up from clean rows to the noise of --sigma."`
	outputFlags
	traceFlags
	jobFlags
	daemon.RuntimeFlags
	dataFlags
}

func (*denoiseCommand) Help() string {
	return `Each row becomes its posterior mean, by Tweedie's formula. With no model this is
Efron's correction for selection bias, and the posterior's standard deviation is
written beside it.

Examples:

  ebb denoise noisy.csv --sigma 0.2 --model ring8
  ebb denoise noisy.npy --sigma 0.2 --model points.safetensors --draw -o clean.npy
  ebb denoise rates.csv --time 0.5 --model cir.yaml --score
  ebb denoise effects.csv --sigma 1`
}

// Validate is called by the parser.
func (d *denoiseCommand) Validate() error {
	switch {
	case d.Sigma == 0 && d.Time == 0 && len(d.Sigmas) == 0:
		return errors.New("give the deviation of the noise with --sigma")
	case !d.modelless():
	case d.task() != solver.Denoise || d.Trace != "":
		return errors.New("--draw, --score, --reverse, --invert and --trace need --model")
	case d.wantsPictures():
		return errors.New("without --model the result is a table of means and deviations, and not a picture: write a format such as csv")
	}
	return nil
}

func (d *denoiseCommand) modelless() bool { return d.Model == "" && len(d.Exec) == 0 }

func (d *denoiseCommand) task() solver.Task {
	switch {
	case d.Draw:
		return solver.Draw
	case d.Score:
		return solver.Score
	case d.Reverse:
		return solver.Reverse
	case d.Invert:
		return solver.Invert
	}
	return solver.Denoise
}

func (d *denoiseCommand) Run(ctx context.Context, c *console) error {
	if d.Seed == nil && !d.Draw && !d.Reverse {
		d.Seed = new(uint64) // nothing is random, so there is no seed to print
	}
	trace, traceErr := d.trace()
	o := ebb.DenoiseOptions{Sigma: d.Sigma, Time: d.Time, Task: d.task(), Seed: d.seed(), Job: d.job(c), Trace: trace}
	read, err := d.options()
	if err := cmp.Or(err, traceErr, o.Validate(), d.Check()); err != nil {
		return err
	}
	in := ebb.Input{Path: d.Rows, Read: read}
	out, err := d.open(ctx, c, d.Rows, d.Model)
	if err != nil {
		return err
	}
	defer out.discard()
	if d.modelless() { // it needs no job
		result, err := c.newEngine().Denoise(ctx, in, &out.Output, o)
		if err == nil && out.name != "" {
			c.note("wrote %d rows to %s: each posterior mean, and its deviation", result.Rows, out.name)
		}
		return err
	}
	e, err := openEngine(ctx, c, d.NATSFlags, &d.RuntimeFlags)
	if err != nil {
		return err
	}
	defer e.close()
	if o.Model, err = e.openModel(ctx, d.Model, ebb.OpenOptions{Read: read}); err != nil {
		return err
	}
	result, err := e.Denoise(ctx, in, &out.Output, o)
	return out.report(c, result, err)
}
