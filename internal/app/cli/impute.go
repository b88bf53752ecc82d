package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/ebb-sampler/ebb/internal/app/daemon"
	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/model/external"
	"github.com/ebb-sampler/ebb/pkg/model/network"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
)

// Imputation holds the values for all blanks of all draws until it copies the file.
const (
	maxDraws  = 10_000
	maxFilled = 250_000_000
)

// givenBytes is the most that the given cells of one job take. Tests lower it.
var givenBytes = 16 << 20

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
	writer, err := gaps.NewSink(out, out.format, int(i.Draws))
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
		if err := i.complete(ctx, c, e, request, file.Frame, gaps.Rows, writer); err != nil {
			return err
		}
	}
	if err := writer.Close(ctx); err != nil {
		return err
	}
	if err := out.commit(); err != nil {
		return err
	}
	c.note("filled %d blanks in %d of %d rows", gaps.Cells, len(gaps.Rows), file.Frame.Rows)
	return nil
}

// inputs opens the table and, if one is named, the model, whose kinds the columns take.
func (i *imputeCommand) inputs(ctx context.Context, c *console) (file *formats.File, m model.Model, err error) {
	o, err := i.options(c)
	if err != nil {
		return nil, nil, err
	}
	if i.Model != "" {
		if _, err := os.Stat(i.Table); err != nil && i.Table != "-" { // before any training
			return nil, nil, err
		}
		if m, _, err = openModel(ctx, c, i.Model, i.tableFlags, nil, external.NotServed); err != nil {
			return nil, nil, err
		}
		o.Like = m.Codec().Schema()
	}
	file, err = formats.Open(ctx, i.Table, o)
	return file, m, err
}

// complete samples some rows of a table with their cells given, once for each draw.
// If they are many, each job takes a part of one draw, which changes no row.
func (i *imputeCommand) complete(ctx context.Context, c *console, e *engine, request client.Request, all *table.Frame, rows []int, w table.Sink) error {
	columns, total := request.Model.Codec(), len(rows)*int(i.Draws)
	// A part has two rows at least, since a grid is fitted to the cells of a single one.
	parts := 1 + (len(rows)-1)/max(4, givenBytes/(4*columns.GivenDim()))
	if i.Seed == nil {
		i.Seed = &request.Seed
		c.note("seed %d", request.Seed)
	}
	bar := c.progress("imputing", "rows")
	defer bar.stop()
	for k, first := 0, 0; first < total; k, first = (k+1)%parts, first+int(request.Rows) {
		part := rows[k*len(rows)/parts : (k+1)*len(rows)/parts]
		turn := len(part) - first%len(part) // row i of a job takes row i mod n of its input
		given, err := columns.GivenRows(all.Pick(slices.Concat(part[turn:], part[:turn])))
		if err != nil {
			return fmt.Errorf("%s: %w", i.Table, err)
		}
		request.Name, request.FirstRow, request.Rows = filepath.Base(i.Table), uint64(first), uint64(len(part))
		if parts == 1 {
			request.Rows = uint64(total)
		}
		request.Input = diffusion.Batch{Rows: len(part), Dim: request.Model.Info().Dim, Given: given}
		prepared, err := i.prepare(ctx, c, request)
		if err != nil {
			return err
		}
		err = e.attached(ctx, c, prepared, func(job *client.Job) error {
			_, err := bar.follow(job, int64(total), job.Rows(ctx), func(chunk client.Chunk) error { return w.Write(ctx, chunk.Frame) })
			if err == nil && parts > 1 {
				_ = e.Remove(ctx, job.ID()) // or its input stays until it expires
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
