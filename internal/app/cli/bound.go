package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/ebb-sampler/ebb"
	"github.com/ebb-sampler/ebb/internal/app/daemon"
	"github.com/ebb-sampler/ebb/pkg/report"
)

type boundCommand struct {
	Model string `arg:"" optional:"" help:"ring8, a .yaml or .json spec, a .safetensors model, or a data file to train on first. With --exec it may be left out."`
	Truth string `xor:"target" placeholder:"SPEC" help:"The target, as a mixture whose score is exact. A mixture is its own by default."`
	Data  string `xor:"target" placeholder:"FILE" help:"The target, as rows. Their denoising loss stands in for the score error."`
	Rows  count  `short:"n" placeholder:"N" help:"Rows in each Monte Carlo mean. The default suits the model's cost."`
	reportFlags
	jobFlags
	dataFlags
	daemon.RuntimeFlags
}

func (*boundCommand) Help() string {
	return `Examples:

  ebb bound ring8 --steps 16
  ebb bound model.safetensors --truth mixture.yaml --html report.html
  ebb bound model.safetensors --data held-out.npy --json
  ebb bound --exec 'python my_model.py' --data held-out.npy`
}

// Validate is called by the parser.
func (b *boundCommand) Validate() error {
	if b.Model == "" && len(b.Exec) == 0 {
		return errors.New(`expected "<model>"`)
	}
	return nil
}

func (b *boundCommand) Run(ctx context.Context, c *console) error {
	o := ebb.BoundOptions{Rows: b.Rows.int(), Seed: b.seed(), Job: b.job(c), Compare: b.HTML != ""}
	read, err := b.optionsFor(cmp.Or(b.Data, b.Model))
	if err := cmp.Or(err, o.Job.Validate()); err != nil {
		return err
	}
	o.Data = ebb.Input{Path: b.Data, Read: read}
	page, err := b.createPage(b.Model, b.Truth, b.Data)
	if err != nil {
		return err
	}
	defer discardPage(page)
	e, err := openEngine(ctx, c, b.NATSFlags, &b.RuntimeFlags)
	if err != nil {
		return err
	}
	defer e.close()
	if b.Truth != "" {
		if o.Truth, err = e.Open(ctx, b.Truth, ebb.OpenOptions{}); err != nil {
			return err
		}
	}
	m, err := e.openModel(ctx, b.Model, ebb.OpenOptions{Read: read})
	if err != nil {
		return err
	}
	r, err := e.Bound(ctx, m, o)
	if err != nil {
		return err
	}
	b.noteSeed(c)
	return b.present(ctx, c, page, r, report.Bound(r.Result, r.Draws, m.Name, cmp.Or(b.Truth, b.Data, "its exact law")))
}
