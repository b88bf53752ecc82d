package ebb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/codec"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/solver"
	"github.com/ebb-sampler/ebb/pkg/table"
)

const (
	defaultTraceRows = 8
	maxTraceRows     = 100_000
	// maxNamedDim is the widest row whose trace has a header.
	maxNamedDim = 1000
)

// A Trace records the state and barycentre of a job's first rows at every step.
// It changes no row. The zero value records nothing.
type Trace struct {
	Output *Output
	Rows   int // how many rows it follows: 8 by default, and 100,000 at most
}

func (t Trace) validate() error {
	if t.Rows < 0 || t.Rows > maxTraceRows {
		return wrongOptions("a trace follows from 1 to the limit of %d rows, not %d", maxTraceRows, t.Rows)
	}
	return nil
}

// open starts the trace's output, if it has one, beside that of the rows.
func (t Trace) open(rows *Output, inputs ...string) error {
	if t.Output == nil || rows == nil {
		return nil
	}
	tracePath, _ := filepath.Abs(t.Output.Path)
	rowsPath, _ := filepath.Abs(rows.Path)
	if t.Output == rows || t.Output.Path != "" && tracePath == rowsPath {
		return wrongOptions("%s needs a file of its own", advice.Field("Trace"))
	}
	if err := t.Output.Open(inputs...); err != nil {
		return advice.Errorf("%s: %w", advice.Field("Trace"), err)
	}
	return nil
}

// after records the trace once the job's rows are written, with that result. A
// reader that has had enough of the rows still gets the trace.
func (t Trace) after(ctx context.Context, written error, job *client.Job, request client.Request) error {
	if written != nil && !errors.Is(written, ErrEnough) {
		return written
	}
	return cmp.Or(t.record(ctx, job, request), written)
}

// record writes a line for each step and row of a job that request started.
func (t Trace) record(ctx context.Context, job *client.Job, request client.Request) error {
	if t.Output == nil {
		return nil
	}
	info, rows := request.Model.Info(), int(min(uint64(cmp.Or(t.Rows, defaultTraceRows)), request.Rows))
	plan, err := solver.NewPlan(request.Solver, info)
	if err != nil {
		return err
	}
	view := newTraceView(request.Model.Codec(), info)
	schema := traceSchema(view.names, plan.Answer())
	sink, err := t.Output.newSink(t.Output.writer(ctx), schema, int64(rows*plan.Steps()))
	if err != nil {
		return err
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	_, err = job.Trace(ctx, rows, func(s solver.Snapshot) {
		var block []float64
		for i := range rows {
			block = append(block, float64(request.FirstRow+uint64(i)), float64(s.Step), s.Sigma, s.Time)
			block = view.appendRow(block, s.State.Slice(i, i+1), s.Alpha)
			block = view.appendRow(block, s.Barycentre.Slice(i, i+1), 1)
		}
		if err := sink.Write(ctx, table.NewPoints(schema, block)); err != nil {
			fail(err)
		}
	})
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if err == nil {
		err = t.Output.finish(ctx, sink)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", cmp.Or(t.Output.Path, "the trace"), err)
	}
	return nil
}

// A traceView says how a trace shows a row.
type traceView struct {
	names []string
	// appendRow appends the one row of x, times a factor.
	appendRow func(block []float64, x diffusion.Batch, factor float64) []float64
}

// newTraceView shows coordinates in the user's units, and the cells of a table as numbers.
func newTraceView(columns *codec.Codec, info diffusion.Info) traceView {
	schema := columns.Schema()
	if info.Cells > 0 {
		return traceView{schema.Names(), func(block []float64, x diffusion.Batch, _ float64) []float64 {
			row := columns.Decode(x)
			for j := range schema.Width() {
				block = row.AppendColumn(block, j)
			}
			return block
		}}
	}
	view := traceView{names: make([]string, info.Dim)}
	for j := range view.names {
		view.names[j] = strconv.Itoa(j + 1)
		if columns.IsPoints() && len(schema.Columns) == info.Dim {
			view.names[j] = schema.Name(j)
		}
	}
	view.appendRow = func(block []float64, x diffusion.Batch, factor float64) []float64 {
		for j, v := range x.Data {
			value := float64(info.Unit() * float64(v))
			if len(info.Shift) > 0 {
				value += info.Shift[j]
			}
			block = append(block, factor*value)
		}
		return block
	}
	return view
}

func traceSchema(columns []string, answer solver.Answer) *table.Schema {
	shape := []int{4 + 2*len(columns)}
	if len(columns) > maxNamedDim {
		return table.PointSchema(table.Float64, shape, nil)
	}
	names := []string{"row", "step", "sigma", "time"}
	for _, part := range []string{"state_", string(answer) + "_"} {
		for _, name := range columns {
			names = append(names, part+name)
		}
	}
	return table.PointSchema(table.Float64, shape, names)
}
