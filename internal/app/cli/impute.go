package cli

import (
	"cmp"
	"context"

	"github.com/ebb-sampler/ebb"
	"github.com/ebb-sampler/ebb/internal/app/daemon"
)

type imputeCommand struct {
	Table  string   `arg:"" help:"A table with blanks, or an array with NaN for its holes."`
	Model  string   `placeholder:"MODEL" help:"A model of such rows, or rows to train on. The default is to train on these, or the model of --exec."`
	Draws  count    `default:"1" placeholder:"N" help:"Fill the table N times. The copies are stacked, and a table's get a last column that numbers them."`
	Best   bool     `help:"Fill the likeliest level and the mean, in place of a draw."`
	Mask   string   `group:"Conditioning" placeholder:"FILE" help:"Further holes of an array: where an .npy file has 1, or a PNG file is white."`
	Points bool     `group:"Conditioning" help:"Read a numeric table as an array of points."`
	Given  []string `group:"Conditioning" sep:"none" placeholder:"class=N" help:"The class of every row, for a network that takes one."`
	conditionFlags
	outputFlags
	jobFlags
	daemon.RuntimeFlags
	tableFlags
}

func (*imputeCommand) Help() string {
	return `Each blank gets a draw given the rest of its row. No other cell changes.
A table is written as csv or tsv, or in its own format if that is parquet, arrow or xlsx.

Examples:

  ebb impute survey.csv -o filled.csv
  ebb impute survey.csv --model survey.safetensors --draws 20 -o draws.csv
  ebb impute images.npy --model unet.yaml --mask hole.png -o sheet.png`
}

func (i *imputeCommand) Run(ctx context.Context, c *console) error {
	mask, err := maskInput(i.Mask)
	if err != nil {
		return err
	}
	o := ebb.ImputeOptions{
		Draws: i.Draws.int(), Best: i.Best, Seed: i.seed(), Job: i.job(c),
		Mask: mask, Particles: i.Particles.int(), Given: i.Given, Condition: ebb.From(i.Condition), Guidance: i.Guidance,
	}
	read, err := i.options()
	read.Points = i.Points
	if err := cmp.Or(err, o.Validate()); err != nil {
		return err
	}
	e, err := openEngine(ctx, c, i.NATSFlags, &i.RuntimeFlags)
	if err != nil {
		return err
	}
	defer e.close()
	if i.Model != "" || len(i.Exec) > 0 {
		if o.Model, err = e.openModel(ctx, i.Model, ebb.OpenOptions{Read: read}); err != nil {
			return err
		}
	}
	out, err := i.open(ctx, c, i.Table, i.Model)
	if err != nil {
		return err
	}
	defer out.discard()
	filled, err := e.Impute(ctx, ebb.Input{Path: i.Table, Read: read}, &out.Output, o)
	if err != nil {
		return err
	}
	c.note("filled %d blanks in %d of %d rows", filled.Blanks, filled.Incomplete, filled.Rows)
	if filled.Belonging > 0 {
		c.note("left %d blanks that belong there by a rule", filled.Belonging)
	}
	out.notePixels(c)
	return nil
}
