package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/ebb-sampler/ebb/internal/app/command"
	"github.com/ebb-sampler/ebb/internal/app/daemon"
	"github.com/ebb-sampler/ebb/internal/app/report"
	"github.com/ebb-sampler/ebb/pkg/codec"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/model/kinds"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/wasserstein"
	"github.com/ebb-sampler/ebb/pkg/wasserstein/bound"
	"github.com/ebb-sampler/ebb/pkg/wasserstein/quality"
)

type boundCommand struct {
	Model string `arg:"" optional:"" help:"ring8, a .yaml or .json spec, a .safetensors model, or a data file to train on first. With --exec it may be left out."`
	Truth string `xor:"target" placeholder:"SPEC" help:"The target, as a mixture whose score is exact. A mixture is its own by default."`
	Data  string `xor:"target" placeholder:"FILE" help:"The target, as rows. Their denoising loss stands in for the score error."`
	Rows  count  `short:"n" placeholder:"N" help:"Rows in each Monte Carlo mean. The default suits the model's cost."`
	reportFlags
	jobFlags
	tableFlags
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

// name is what reports and errors call the model.
func (b *boundCommand) name() string { return cmp.Or(b.Model, "the model of --exec") }

func (b *boundCommand) Run(ctx context.Context, c *console) error {
	request, err := b.request()
	if err != nil {
		return err
	}
	page, err := b.createPage(b.Model, b.Truth, b.Data)
	if err != nil {
		return err
	}
	defer discardPage(page)
	o := bound.Options{Solver: request.Solver, Precision: b.Precision, Rows: int(min(b.Rows, 1<<30)), Seed: request.Seed}
	e, err := openEngine(ctx, c, b.NATSFlags, &b.RuntimeFlags)
	if err != nil {
		return err
	}
	defer e.close()
	m, err := b.open(ctx, c, e, &o)
	if err != nil {
		return err
	}
	if b.URL != "" {
		o.Open = func(options model.Options) (diffusion.Denoiser, error) {
			d, err := e.Denoiser(ctx, m, options)
			return inBatches(d, request.Batch), err
		}
	}
	r, err := computeBound(ctx, c, m, o)
	if errors.Is(err, bound.ErrNoTarget) {
		return b.noTarget()
	} else if err != nil {
		return err
	}
	if b.Seed == nil {
		c.note("seed %d", o.Seed)
	}
	var rows *quality.Report
	if page != nil {
		if rows, err = compareDraws(ctx, m, r); err != nil {
			return err
		}
	}
	return b.present(ctx, c, page, r, report.Bound(r, rows, b.name(), cmp.Or(b.Truth, b.Data, "its exact law")))
}

// computeBound shows the progress of each task, as a dear model takes minutes.
func computeBound(ctx context.Context, c *console, m model.Model, o bound.Options) (*bound.Result, error) {
	bar := c.progress("", "")
	defer func() { bar.stop() }()
	o.Progress = func(task string, done, total int64) {
		if done == 0 {
			bar.stop()
			bar = c.progress(task, "parts")
		}
		bar.set(done, total)
	}
	return bound.Compute(ctx, m, o)
}

// inBatches gives d at most that many rows in a call, or any number for 0.
func inBatches(d diffusion.Denoiser, rows int) diffusion.Denoiser {
	if rows == 0 {
		return d
	}
	return diffusion.DenoiserFunc(func(ctx context.Context, dst, x diffusion.Batch, sigma float64) (err error) {
		for i := 0; i < x.Rows && err == nil; i += rows {
			j := min(i+rows, x.Rows)
			err = d.Denoise(ctx, dst.Slice(i, j), x.Slice(i, j), sigma)
		}
		return err
	})
}

func (b *boundCommand) noTarget() error {
	return command.Usage("the law behind %s is not known exactly: name the target with --truth SPEC or --data FILE", b.name())
}

// open returns the model, and puts the target in o. It finds what is wrong with
// the target before any training.
func (b *boundCommand) open(ctx context.Context, c *console, e *engine, o *bound.Options) (m model.Model, err error) {
	if b.Truth != "" {
		if o.Truth, err = openTruth(b.Truth); err != nil {
			return nil, err
		}
	} else if b.Data == "" && !kinds.IsModel(b.Model) {
		return nil, b.noTarget()
	}
	m, _, err = e.openModel(ctx, c, b.Model, b.tableFlags, func(columns *codec.Codec) (err error) {
		if b.Truth != "" && !columns.IsPoints() {
			return command.Usage("--truth needs a model of points, and %s is of a table: train with --points", b.Model)
		}
		if b.Data != "" {
			flags := b.tableFlags
			flags.Points = columns.IsPoints()
			o.Data, err = flags.readLike(ctx, c, b.Data, columns.Schema())
		}
		return err
	})
	return m, err
}

// compareDraws compares the rows behind a bound, for the sake of their charts.
func compareDraws(ctx context.Context, m model.Model, r *bound.Result) (*quality.Report, error) {
	columns := m.Codec()
	frame := func(values []float64) *table.Frame {
		if columns.IsPoints() {
			schema := *columns.Schema()
			schema.Element = table.Float64
			return table.NewPoints(&schema, values)
		}
		x := diffusion.NewBatch(r.Rows, columns.Dim())
		for i, v := range values {
			x.Data[i] = float32(v)
		}
		return columns.Decode(x)
	}
	return quality.Compare(ctx, frame(r.Target), frame(r.Sample), wasserstein.Options{MaxPoints: 1})
}
