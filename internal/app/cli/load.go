package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/ebb-sampler/ebb"
	"github.com/ebb-sampler/ebb/internal/app/load"
	"github.com/ebb-sampler/ebb/internal/cluster/broker"
	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/messages"
	"github.com/ebb-sampler/ebb/pkg/model"
)

type loadCommand struct {
	Model       string        `arg:"" help:"The model that every job samples."`
	Rows        count         `short:"n" default:"1000" placeholder:"N" help:"Rows in a job (default ${default})."`
	Rate        float64       `xor:"pattern" placeholder:"N" help:"Start this many jobs a second, however many are unfinished."`
	Concurrency count         `xor:"pattern" placeholder:"N" help:"Keep this many jobs running. The default is 4."`
	Sweep       bool          `xor:"pattern" help:"Double the concurrency until throughput stops rising."`
	Duration    time.Duration `default:"10s" help:"How long to start jobs for; in a sweep, at each level."`
	Timeout     time.Duration `default:"1m" help:"A job that takes longer is cancelled, and counts as an error."`
	JSON        bool          `help:"Print one JSON object; for a sweep, a list of them."`
	jobFlags
}

func (*loadCommand) Help() string {
	return `Times count from when a job was due to start. The exit status is 1 if any job failed.

Examples:

  ebb load ring8 --rate 50 --duration 1m
  ebb load orders.safetensors -n 10000 --sweep --json`
}

// Validate is called by the parser.
func (l *loadCommand) Validate() error {
	switch {
	case !(l.Rate >= 0 && l.Rate <= 10_000):
		return errors.New("--rate must be above 0 and at most 10000")
	case l.Concurrency > broker.MaxJobs:
		return fmt.Errorf("--concurrency must be at most %d, a cluster's limit of jobs", broker.MaxJobs)
	case l.Duration <= 0 || l.Timeout <= 0:
		return errors.New("--duration and --timeout must be above 0")
	}
	return nil
}

func (l *loadCommand) Run(ctx context.Context, c *console) error {
	o := l.job(c)
	if err := o.Validate(); err != nil {
		return err
	}
	l.URL = l.Address().URL
	e, err := openEngine(ctx, c, l.NATSFlags, nil)
	if err != nil {
		return err
	}
	defer e.close()
	m, err := resolve(ctx, e.Engine, l.Model)
	if err != nil {
		return err
	}
	test := load.Test{Client: e.Cluster, Duration: l.Duration, Timeout: l.Timeout, Job: client.Request{
		Model: client.Prepare(m), Name: filepath.Base(l.Model), Rows: uint64(l.Rows), Seed: l.seed(),
		Options: model.Options{Precision: o.Precision}, Solver: o.Solver, Batch: o.Batch, Grids: e.Grids,
	}}
	if err := test.Job.Check(ctx); err != nil {
		return err
	}

	results, err := l.measure(ctx, c, test)
	if err != nil {
		return err
	}
	switch out := (pipe{ctx, c.stdout}); {
	case l.JSON && l.Sweep:
		err = printJSON(out, results)
	case l.JSON:
		err = printJSON(out, results[0])
	default:
		err = printLoad(out, results)
	}
	if failed := results[len(results)-1].Errors; failed > 0 { // whether or not anyone reads the report
		return fmt.Errorf("%d jobs failed", failed)
	}
	return err
}

func (l *loadCommand) measure(ctx context.Context, c *console, test load.Test) (results []load.Result, err error) {
	if l.Sweep {
		err = test.Sweep(ctx, func(r load.Result) {
			c.note("%d at once: %.0f samples/s", r.Concurrency, r.SamplesPerSecond)
			results = append(results, r)
		})
		return results, err
	}
	pattern := load.Pattern{Rate: l.Rate, Concurrency: int(l.Concurrency)}
	if pattern == (load.Pattern{}) {
		pattern.Concurrency = 4
	}
	c.note("starting jobs for %v", l.Duration)
	result, err := test.Run(ctx, pattern)
	return []load.Result{result}, err
}

func printLoad(w io.Writer, results []load.Result) error {
	quantiles := func(l load.Latency) string {
		return fmt.Sprintf("%.0f / %.0f / %.0f", 1e3*l.P50, 1e3*l.P95, 1e3*l.P99)
	}
	rows := [][]string{{"LOAD", "JOBS", "ERRORS", "SAMPLES/S", "FIRST ROW p50/95/99 ms", "COMPLETION p50/95/99 ms", "BOTTLENECK"}}
	for _, r := range results {
		name := fmt.Sprintf("%d at once", r.Concurrency)
		if r.Rate > 0 {
			name = fmt.Sprintf("%g a second", r.Rate)
		}
		rows = append(rows, []string{
			name, fmt.Sprint(r.Jobs), fmt.Sprint(r.Errors), fmt.Sprintf("%.0f", r.SamplesPerSecond),
			quantiles(r.FirstRow), quantiles(r.Completion), r.Bottleneck,
		})
	}
	last := results[len(results)-1]
	rows = append(rows, nil, []string{"STAGE", "BUSY"})
	for _, stage := range messages.Stages {
		rows = append(rows, []string{string(stage), fmt.Sprintf("%.0f%%", 100*last.Busy[stage])})
	}
	if last.Errors > 0 {
		rows = append(rows, nil, []string{"ERRORS", "CAUSE"})
	}
	for _, cause := range slices.Sorted(maps.Keys(last.Causes)) {
		rows = append(rows, []string{fmt.Sprint(last.Causes[cause]), cause})
	}
	return printColumns(w, rows)
}

// resolve returns the model behind a name, trained if that is a data file's.
func resolve(ctx context.Context, e *ebb.Engine, name string) (model.Model, error) {
	m, err := e.Open(ctx, name, ebb.OpenOptions{})
	if err != nil {
		return nil, err
	}
	return m.Resolve(ctx)
}
