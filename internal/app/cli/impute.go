package cli

import (
	"cmp"
	"context"

	"github.com/ebb-sampler/ebb"
)

type imputeCommand struct {
	Table  string `arg:"" help:"A table with blanks."`
	Model  string `placeholder:"MODEL" help:"A model of such a table, or a table to train on. The default is to train on this one."`
	Draws  count  `default:"1" placeholder:"N" help:"Fill the table N times. The copies are stacked, with a last column that numbers them."`
	Best   bool   `help:"Fill the likeliest level and the mean, in place of a draw."`
	Output string `short:"o" placeholder:"FILE" help:"File to write; its extension picks the format. The default is standard output."`
	Format string `placeholder:"F" help:"Format, whatever the extension: csv or tsv, or the table's own if that is parquet, arrow or xlsx."`
	jobFlags
	tableFlags
}

func (*imputeCommand) Help() string {
	return `Each blank gets a draw given the rest of its row. No other cell changes.

Examples:

  ebb impute survey.csv -o filled.csv
  ebb impute survey.csv --model survey.safetensors --draws 20 -o draws.csv`
}

func (i *imputeCommand) Run(ctx context.Context, c *console) error {
	o := ebb.ImputeOptions{Draws: i.Draws.int(), Best: i.Best, Seed: i.seed(), Job: i.job(c)}
	read, err := i.options()
	if err := cmp.Or(err, o.Validate()); err != nil {
		return err
	}
	e, err := openEngine(ctx, c, i.NATSFlags, nil)
	if err != nil {
		return err
	}
	defer e.close()
	if i.Model != "" {
		if o.Model, err = e.openModel(ctx, i.Model, ebb.OpenOptions{Read: read}); err != nil {
			return err
		}
	}
	out := newOutput(ctx, c, i.Output, i.Format)
	filled, err := e.Impute(ctx, ebb.Input{Path: i.Table, Read: read}, &out, o)
	if err != nil {
		return err
	}
	c.note("filled %d blanks in %d of %d rows", filled.Blanks, filled.Incomplete, filled.Rows)
	if filled.Belonging > 0 {
		c.note("left %d blanks that belong there by a rule", filled.Belonging)
	}
	return nil
}
