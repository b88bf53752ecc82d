package cli

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/ebb-sampler/ebb/internal/app/daemon"
	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// A rowsJob turns each point of a file into one row of output.
type rowsJob struct {
	path, activity string
	output         outputFlags
	job            *jobFlags
	table          tableFlags
	runtime        *daemon.RuntimeFlags
}

// run reads the points, asks open for their model, and runs the request on them.
// Inputs are the command's other files, and trace may be nil.
func (j rowsJob) run(ctx context.Context, c *console, request client.Request, inputs []string, trace *traceFlags, open func(*engine, *table.Frame) (model.Model, error)) error {
	inputs = append(inputs, j.path)
	out, err := j.output.open(ctx, c, inputs...)
	if err != nil {
		return err
	}
	defer out.discard()
	traceOut, err := trace.create(ctx, c, j.output, inputs...)
	if err != nil {
		return err
	}
	defer traceOut.discard()
	e, err := startEngine(ctx, c, j.job.NATSFlags, j.runtime)
	if err != nil {
		return err
	}
	defer e.close()

	j.table.Points = true
	rows, err := j.table.read(ctx, c, j.path)
	if err != nil {
		return err
	}
	if request.Model, err = open(e, rows); err != nil {
		return err
	}
	if request.Input, err = request.Model.Codec().Encode(rows, 0); err != nil {
		return fmt.Errorf("%s: %w", j.path, err)
	}
	if rows.Rows == 0 {
		return fmt.Errorf("%s has no rows", j.path)
	}
	request.Name, request.Rows = filepath.Base(j.path), uint64(rows.Rows)
	prepared, err := j.job.prepare(ctx, c, request)
	if err != nil {
		return err
	}
	return e.attached(ctx, c, prepared, func(job *client.Job) error {
		return traceOut.after(ctx, out.writeJob(ctx, c, j.activity, job), job, request)
	})
}
