package cli

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/ebb-sampler/ebb/internal/app/daemon"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/efron"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/solver"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
)

type denoiseCommand struct {
	Rows    string  `arg:"" help:"Noisy points, x₀ + σε; or one column of noisy numbers."`
	Sigma   float64 `required:"" placeholder:"S" help:"Deviation of the noise, in the rows' own units."`
	Model   string  `placeholder:"MODEL" help:"The law of the clean points. Without one, it is estimated from the noisy column."`
	Draw    bool    `xor:"task" help:"Give a draw from each row's posterior, not its mean."`
	Score   bool    `xor:"task" help:"Give the score of the noised law at each row."`
	Reverse bool    `xor:"task" help:"Run any solver down from the rows, a deterministic one too."`
	outputFlags
	traceFlags
	jobFlags
	daemon.RuntimeFlags
	tableFlags
}

func (*denoiseCommand) Help() string {
	return `Each row becomes its posterior mean, by Tweedie's formula. With no model this is
Efron's correction for selection bias, and the posterior's standard deviation is
written beside it.

Examples:

  ebb denoise noisy.csv --sigma 0.2 --model ring8
  ebb denoise noisy.npy --sigma 0.2 --model points.safetensors --draw -o clean.npy
  ebb denoise effects.csv --sigma 1`
}

// Validate is called by the parser.
func (d *denoiseCommand) Validate() error {
	if d.modelless() && (d.task() != solver.Denoise || d.Trace != "") {
		return errors.New("--draw, --score, --reverse and --trace need --model")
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
	}
	return solver.Denoise
}

func (d *denoiseCommand) Run(ctx context.Context, c *console) error {
	if d.Seed == nil && !d.Draw && !d.Reverse {
		d.Seed = new(uint64) // nothing is random, so there is no seed to print
	}
	request, err := d.requestFor(d.task(), d.Sigma, 0)
	if err != nil {
		return err
	}
	if d.modelless() {
		return d.correct(ctx, c)
	}
	job := rowsJob{d.Rows, "denoising", d.outputFlags, &d.jobFlags, d.tableFlags, &d.RuntimeFlags}
	return job.run(ctx, c, request, []string{d.Model}, &d.traceFlags, func(e *engine, _ *table.Frame) (model.Model, error) {
		m, _, err := e.openModel(ctx, c, d.Model, d.tableFlags, needPoints)
		return m, err
	})
}

// correct writes the posterior means and deviations of a column, from the column alone.
func (d *denoiseCommand) correct(ctx context.Context, c *console) error {
	out, err := d.open(ctx, c, d.Rows)
	if err != nil {
		return err
	}
	defer out.discard()
	rows, err := d.read(ctx, c, d.Rows)
	if err != nil {
		return err
	}
	in := rows.Schema
	if in.Width() != 1 {
		return fmt.Errorf("%s has %d columns, and without --model only one can be denoised: --drop the others", d.Rows, in.Width())
	}
	mean := table.Column{Name: in.Name(0), Kind: table.Real}
	if !in.IsPoints() {
		if !in.Columns[0].IsNumber() {
			return fmt.Errorf("column %q is read as %s, not as numbers: see --type", mean.Name, in.Columns[0].Kind)
		}
		mean.Blank = in.Columns[0].Blank
	}
	means, deviations, err := efron.Correct(rows.AppendColumn(nil, 0), d.Sigma)
	if err != nil {
		return fmt.Errorf("column %q: %w", mean.Name, err)
	}
	// Five figures of σ, however few the noisy values had.
	mean.Decimals = max(0, 4-int(math.Floor(portable.Log(d.Sigma)/math.Ln10+1e-9)))
	if mean.Decimals > 15 {
		mean.Decimals = table.AllDecimals
	}
	deviation := mean
	deviation.Name += "_sd"
	schema := &table.Schema{Columns: []table.Column{mean, deviation}, Headerless: in.Headerless}
	writer, err := formats.NewSink(out, out.format, schema, int64(rows.Rows))
	if err != nil {
		return err
	}
	if err := writer.Write(ctx, table.NewFrame(schema, [][]float64{means, deviations})); err != nil {
		return err
	}
	if err := writer.Close(ctx); err != nil {
		return err
	}
	if err := out.commit(); err != nil {
		return err
	}
	if out.name != "" {
		c.note("wrote %d rows to %s: each posterior mean, and its deviation", rows.Rows, out.name)
	}
	return nil
}
