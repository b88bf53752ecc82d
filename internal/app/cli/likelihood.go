package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/ebb-sampler/ebb"
	"github.com/ebb-sampler/ebb/internal/app/command"
	"github.com/ebb-sampler/ebb/internal/app/daemon"
)

type likelihoodCommand struct {
	Model  string `arg:"" help:"A model, or data to train one on. With --exec, leave it out."`
	Rows   string `arg:"" optional:"" help:"The rows to score. By default they are the data itself."`
	Worst  count  `placeholder:"N" help:"Write only the N worst rows, the worst first."`
	Output string `short:"o" placeholder:"FILE" help:"File to write; its extension picks the format. The default is standard output."`
	Format string `group:"Output" placeholder:"F" help:"Format, whatever the extension: csv, tsv, jsonl, parquet, arrow, arrows, xlsx or, for points, npy."`

	Flow      bool    `group:"Points" help:"Follow the probability flow, even where the density has a closed form."`
	Sigma     float64 `group:"Points" placeholder:"S" help:"Give the density of the model with noise of this deviation."`
	Probes    count   `group:"Points" placeholder:"N" help:"Estimate the flow's divergence from N random directions. By default it is exact up to 128 values, and takes 8 beyond."`
	Tolerance float64 `group:"Points" placeholder:"NATS" help:"The error that the flow's steps aim at. The default is 0.01 or, with probes, 0.001 for each value."`
	Seed      uint64  `group:"Points" placeholder:"N" help:"Picks the probes. The default is 0."`

	command.NATSFlags
	daemon.RuntimeFlags
	dataFlags
}

func (*likelihoodCommand) Help() string {
	return `Each row gets its log likelihood. A table's row also gets a surprise, which is high
where a cell is likely to be wrong, with that cell and the reason.

Examples:

  ebb likelihood orders.csv --worst 20
  ebb likelihood orders.safetensors today.csv -o scores.csv
  ebb likelihood ring8 points.npy`
}

// names returns those of the model and of the rows.
func (l *likelihoodCommand) names() (model, rows string, err error) {
	switch {
	case l.Rows != "" && (l.Model != "-" || l.Rows != "-"):
		return l.Model, l.Rows, nil
	case len(l.Exec) > 0:
		return "", l.Model, nil
	case l.Model == "-":
		return "", "", errors.New("data that scores itself is read twice, so it cannot be standard input")
	case ebb.IsModel(l.Model):
		return "", "", errors.New("name the rows to score after the model")
	}
	return l.Model, l.Model, nil
}

// Validate is called by the parser.
func (l *likelihoodCommand) Validate() error {
	_, _, err := l.names()
	return err
}

func (l *likelihoodCommand) Run(ctx context.Context, c *console) error {
	o := ebb.LikelihoodOptions{Worst: l.Worst.int(), Flow: l.Flow, Sigma: l.Sigma, Probes: l.Probes.int(), Tolerance: l.Tolerance, Seed: l.Seed}
	read, err := l.options()
	if err := cmp.Or(err, o.Validate(), l.Check()); err != nil {
		return err
	}
	name, rows, _ := l.names()
	out := &output{Output: newOutput(ctx, c, l.Output, l.Format)}
	out.name = out.Path
	if err := out.Open(name, rows); err != nil {
		return err
	}
	defer out.discard()
	e, err := openEngine(ctx, c, l.NATSFlags, &l.RuntimeFlags)
	if err != nil {
		return err
	}
	defer e.close()
	m, err := e.openModel(ctx, name, ebb.OpenOptions{Read: read})
	if err != nil {
		return err
	}
	result, err := e.Likelihood(ctx, m, ebb.Input{Path: rows, Read: read}, &out.Output, o)
	return out.report(c, result, err)
}
