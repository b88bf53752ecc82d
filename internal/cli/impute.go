package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/ebb-sampler/ebb/internal/daemon"
	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/model/network"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// Imputation holds the values for all blanks of all draws until it copies the file.
const (
	maxDraws  = 10_000
	maxFilled = 250_000_000
)

type imputeCommand struct {
	Table string `arg:"" help:"A table with blanks."`
	Model string `placeholder:"MODEL" help:"A model of such a table, or a table to train on. The default is to train on this one."`
	Draws count  `default:"1" placeholder:"N" help:"Fill the table N times. The copies are stacked, with a last column that numbers them."`
	outputFlags
	jobFlags
	tableFlags
}

func (*imputeCommand) Help() string {
	return `Each blank gets a draw given the rest of its row. No other cell changes.

Examples:

  ebb impute survey.csv -o filled.csv
  ebb impute survey.csv --model survey.safetensors --draws 20 -o draws.csv`
}

// Validate is called by the parser.
func (i *imputeCommand) Validate() error {
	switch {
	case i.Points:
		return errors.New("points have no blanks, so impute takes no --points")
	case i.Draws > maxDraws:
		return fmt.Errorf("--draws is above the limit of %d", maxDraws)
	}
	return nil
}

func (i *imputeCommand) Run(ctx context.Context, c *console) error {
	request, err := i.request()
	if err != nil {
		return err
	}
	out, err := i.open(ctx, c, i.Table, i.Model)
	if err != nil {
		return err
	}
	defer out.discard()
	e, err := startEngine(ctx, c, i.NATSFlags, &daemon.RuntimeFlags{})
	if err != nil {
		return err
	}
	defer e.close()
	file, m, err := i.inputs(ctx, c)
	if err != nil {
		return err
	}
	defer file.Close()

	schema := file.Frame.Schema // which a model trained on the table shares
	if m != nil {
		schema = m.Codec().Schema()
	}
	gaps, err := file.Gaps(schema)
	if err != nil {
		return err
	}
	if gaps.Cells*int(i.Draws) > maxFilled {
		return fmt.Errorf("%d draws of %d blanks are more than the limit of %d cells", i.Draws, gaps.Cells, maxFilled)
	}
	writer, err := gaps.NewWriter(out, out.format, int(i.Draws))
	if err != nil {
		return err
	}
	if len(gaps.Left) > 0 {
		c.note("blanks stay in %s: identifiers, or columns of which the model knows no value", quoteAll(gaps.Left))
	}
	if gaps.Cells > 0 {
		if request.Model = m; m == nil {
			if request.Model, err = train(ctx, c, file.Frame, network.Options{}); err != nil {
				return err
			}
		}
		if err := i.complete(ctx, c, e, request, gaps.Rows, writer); err != nil {
			return err
		}
	}
	if err := writer.Close(); err != nil {
		return err
	}
	if err := out.commit(); err != nil {
		return err
	}
	c.note("filled %d blanks in %d of %d rows", gaps.Cells, gaps.Rows.Rows, file.Frame.Rows)
	return nil
}

// inputs opens the table and, if one is named, the model, whose kinds the columns take.
func (i *imputeCommand) inputs(ctx context.Context, c *console) (file *table.File, m model.Model, err error) {
	o, err := i.options(c)
	if err != nil {
		return nil, nil, err
	}
	if i.Model != "" {
		if _, err := os.Stat(i.Table); err != nil && i.Table != "-" { // before any training
			return nil, nil, err
		}
		if m, _, err = openModel(ctx, c, i.Model, i.tableFlags, nil); err != nil {
			return nil, nil, err
		}
		o.Like = m.Codec().Schema()
	}
	file, err = interruptible(ctx, func() (*table.File, error) { return table.Open(i.Table, o) })
	return file, m, err
}

// complete samples rows with their cells given, once for each draw.
func (i *imputeCommand) complete(ctx context.Context, c *console, e *engine, request client.Request, rows *table.Frame, w table.Writer) error {
	given, err := request.Model.Codec().GivenRows(rows)
	if err != nil {
		return fmt.Errorf("%s: %w", i.Table, err)
	}
	request.Name, request.Rows = filepath.Base(i.Table), uint64(rows.Rows)*uint64(i.Draws)
	request.Input = diffusion.Batch{Rows: rows.Rows, Dim: request.Model.Info().Dim, Given: given}
	prepared, err := i.prepare(ctx, c, request)
	if err != nil {
		return err
	}
	return e.attached(ctx, c, prepared, func(job *client.Job) error {
		bar := c.progress("imputing", "rows")
		defer bar.stop()
		_, err := bar.follow(job, int64(request.Rows), job.Rows(ctx), func(chunk client.Chunk) error { return w.Write(chunk.Frame) })
		return err
	})
}
