package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/ebb-sampler/ebb/internal/app/command"
	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/solver"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
)

const (
	maxTraceRows = 100_000
	// maxNamedDim is the widest row whose trace has a header.
	maxNamedDim = 1000
)

// traceFlags record the path of a job's first rows.
type traceFlags struct {
	Trace     string `placeholder:"FILE" group:"Solver" help:"Record the state and barycentre of the first rows at every step."`
	TraceRows count  `placeholder:"N" default:"8" group:"Solver" help:"How many rows --trace follows."`
}

// A traceOutput is the file of a trace. A nil one records nothing.
type traceOutput struct {
	*output
	rows uint64
}

// create starts the trace's file, if one is asked for, beside the command's own output.
func (f *traceFlags) create(ctx context.Context, c *console, rows outputFlags, inputs ...string) (*traceOutput, error) {
	if f == nil || f.Trace == "" {
		return nil, nil
	}
	tracePath, _ := filepath.Abs(f.Trace)
	rowsPath, _ := filepath.Abs(rows.Output)
	switch {
	case f.TraceRows > maxTraceRows:
		return nil, command.Usage("--trace-rows is above the limit of %d", maxTraceRows)
	case f.Trace == "-" || tracePath == rowsPath:
		return nil, command.Usage("--trace needs a file of its own")
	}
	if _, err := formats.FormatOf(f.Trace); err != nil { // a trace is no image
		return nil, command.Usage("--trace: %w", err)
	}
	out, err := outputFlags{Output: f.Trace}.open(ctx, c, inputs...)
	if err != nil {
		return nil, err
	}
	return &traceOutput{out, uint64(f.TraceRows)}, nil
}

func (t *traceOutput) discard() {
	if t != nil {
		t.output.discard()
	}
}

// after records the trace once the job's rows are written, with that result. A
// reader that has had enough of the rows still gets the trace.
func (t *traceOutput) after(ctx context.Context, written error, job *client.Job, request client.Request) error {
	if written != nil && !errors.Is(written, command.ErrPipeClosed) {
		return written
	}
	return cmp.Or(t.record(ctx, job, request), written)
}

// record writes a line for each step and row of a job that request started.
func (t *traceOutput) record(ctx context.Context, job *client.Job, request client.Request) error {
	if t == nil {
		return nil
	}
	info, rows := request.Model.Info(), int(min(t.rows, request.Rows))
	plan, err := solver.NewPlan(request.Solver, info)
	if err != nil {
		return err
	}
	schema := traceSchema(request.Model.Codec().Schema(), info)
	writer, err := formats.NewSink(t, t.format, schema, int64(rows*plan.Steps()))
	if err != nil {
		return err
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	_, err = job.Trace(ctx, rows, func(s solver.Snapshot) {
		var block []float64
		for i := range rows {
			block = append(block, float64(request.FirstRow+uint64(i)), float64(s.Step), s.Sigma, s.Time)
			block = appendPoint(block, s.State.Row(i), info, s.Alpha)
			block = appendPoint(block, s.Barycentre.Row(i), info, 1)
		}
		if err := writer.Write(ctx, table.NewPoints(schema, block)); err != nil {
			fail(err)
		}
	})
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if err == nil {
		err = writer.Close(ctx)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", t.name, err)
	}
	return t.commit()
}

// appendPoint appends x in the user's units, times a factor.
func appendPoint(block []float64, x []float32, info diffusion.Info, factor float64) []float64 {
	for j, v := range x {
		value := float64(info.Unit() * float64(v))
		if len(info.Shift) > 0 {
			value += info.Shift[j]
		}
		block = append(block, factor*value)
	}
	return block
}

func traceSchema(rows *table.Schema, info diffusion.Info) *table.Schema {
	shape := []int{4 + 2*info.Dim}
	if info.Dim > maxNamedDim {
		return table.PointSchema(table.Float64, shape, nil)
	}
	names, parts := []string{"row", "step", "sigma", "time"}, []string{"state_", "barycentre_"}
	if info.Equation != nil {
		parts[1] = "score_"
	}
	for _, part := range parts {
		for j := range info.Dim {
			name := fmt.Sprint(j + 1)
			if rows.IsPoints() && len(rows.Columns) == info.Dim {
				name = rows.Name(j)
			}
			names = append(names, part+name)
		}
	}
	return table.PointSchema(table.Float64, shape, names)
}
