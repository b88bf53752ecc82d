package ebb

import (
	"context"
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/likelihood"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// scorePoints returns the lines of [Engine.Likelihood] for points, and their summary.
func (e *Engine) scorePoints(ctx context.Context, m model.Model, rows *table.Frame, o LikelihoodOptions) (*table.Frame, string, error) {
	x, err := inModelOrder(rows, m.Codec().Schema())
	if err != nil {
		return nil, "", err
	}
	logs, dim := make([]float64, rows.Rows), m.Info().Dim
	var errs []float64
	if exact, ok := m.(model.LogDensity); ok && !o.asksForFlow() {
		err = e.inParts(ctx, rows.Rows, 4096, func(ctx context.Context, i, j int) error { return exact.LogDensity(ctx, logs[i:j], x[i*dim:j*dim]) })
	} else {
		errs, err = e.followFlow(ctx, m, logs, x, o)
	}
	if err != nil {
		return nil, "", err
	}
	summary := fmt.Sprintf("the mean log density is %.6g", meanOf(logs))
	lost := 0
	for i, log := range logs {
		if !portable.Finite(log) {
			logs[i], lost = math.NaN(), lost+1
		}
	}
	if lost > 0 {
		e.note("%d of the rows have no density, or one too small for the arithmetic, and are left blank", lost)
	}
	order := worstFirst(rows.Rows, o.Worst, func(i int) float64 {
		if math.IsNaN(logs[i]) {
			return math.Inf(1)
		}
		return -logs[i]
	})
	schema := scoreSchema(true)
	columns := [][]float64{cellsOf(order, rowNumber), cellsOf(order, func(i int) float64 { return logs[i] })}
	if errs != nil {
		schema.Columns = append(schema.Columns, table.Column{Name: "error", Kind: table.Real, Decimals: 6})
		columns = append(columns, cellsOf(order, func(i int) float64 { return errs[i] }))
	}
	return table.NewFrame(schema, columns), summary, nil
}

// inModelOrder returns a copy of points, row-major, with their coordinates in the order of a model's.
func inModelOrder(rows *table.Frame, columns *table.Schema) ([]float64, error) {
	values, dim, err := rows.Points()
	if err != nil {
		return nil, err
	}
	from, err := rows.Schema.Locate(columns)
	x := make([]float64, 0, len(values))
	for row := range slices.Chunk(values, dim) {
		for _, j := range from {
			x = append(x, row[j])
		}
	}
	return x, err
}

// followFlow stores the log densities of the rows x, which it overwrites. It returns their errors if probes estimate them.
func (e *Engine) followFlow(ctx context.Context, m model.Model, logs, x []float64, o LikelihoodOptions) (errs []float64, err error) {
	d, err := e.denoiser(ctx, m)
	if err != nil {
		return nil, err
	}
	if closer, ok := d.(io.Closer); ok {
		defer closer.Close()
	}
	info := m.Info()
	flow, err := likelihood.NewFlow(info, inBatches(d, info.Batch), o.flow())
	if err != nil {
		return nil, err
	}
	for i := range x {
		if len(info.Shift) > 0 {
			x[i] -= info.Shift[i%info.Dim]
		}
		x[i] /= info.Unit()
	}
	errs = make([]float64, len(logs))
	err = e.inParts(ctx, len(logs), flow.Rows(), func(ctx context.Context, i, j int) error {
		return flow.LogDensity(ctx, logs[i:j], errs[i:j], x[i*info.Dim:j*info.Dim], uint64(i))
	})
	if flow.Probes == 0 {
		return nil, err
	}
	return errs, err
}

// inParts scores runs of so many rows at once, and reports their progress.
func (e *Engine) inParts(ctx context.Context, rows, size int, score func(ctx context.Context, first, end int) error) error {
	const remoteParts = 64 // they mostly wait for scorers
	progress := e.begin("scoring", "rows", int64(rows))
	defer progress.end()
	group, running := errgroup.WithContext(ctx)
	if e.Cluster != nil {
		group.SetLimit(remoteParts)
	} else {
		group.SetLimit(runtime.GOMAXPROCS(0))
	}
	var mu sync.Mutex
	for first := 0; first < rows && running.Err() == nil; first += size {
		group.Go(func() error {
			end := min(first+size, rows)
			err := score(running, first, end)
			mu.Lock()
			defer mu.Unlock()
			progress.set(progress.Done+int64(end-first), progress.Total)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}
