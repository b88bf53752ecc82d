package client

import (
	"context"
	"fmt"
	"iter"
	"sync/atomic"

	"github.com/ebb-sampler/ebb/pkg/messages"
	"github.com/ebb-sampler/ebb/pkg/solver"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// A Job is a handle on one job of a cluster.
type Job struct {
	// OnWait, if set, is told what holds the job up when its reader has had no
	// rows, or no answer from NATS, for a while, and is told "" when that has
	// passed. It must not block.
	OnWait func(reason string)
	// Verdict is what the fit of the grid found wrong. Only Submit sets it.
	Verdict solver.Verdict

	client *Client
	record *messages.Job
	schema *table.Schema
	place  place

	unread    atomic.Bool // it is attached and new, so it has no rows until somebody asks
	delivered atomic.Bool // a reader of this handle has had every row
}

// Job returns the job that has an id.
func (c *Client) Job(ctx context.Context, id string) (*Job, error) {
	record, err := c.broker.Job(ctx, id)
	if err != nil {
		return nil, named(id, err)
	}
	if record.State == messages.Uploading {
		return nil, fmt.Errorf("job %s is still being submitted", id)
	}
	if record.Schema == (messages.Blob{}) {
		return nil, fmt.Errorf("%w: %s", ErrFailed, record.Cause)
	}
	job := &Job{client: c, record: record, schema: &table.Schema{}}
	if err := c.broker.DecodeJSONBlob(ctx, record.Schema, job.schema); err != nil {
		return nil, fmt.Errorf("the schema of job %s: %w", id, err)
	}
	return job, nil
}

// ID returns the job's id.
func (j *Job) ID() string { return j.record.ID }

// Record returns the job's record as it was when the handle was made.
func (j *Job) Record() messages.Job { return *j.record }

// Schema describes the job's rows.
func (j *Job) Schema() *table.Schema { return j.schema }

// Discard ends the job and deletes it, with its rows and its input. Unlike
// [Client.Remove] it leaves the model to expire, so it suits a chain of jobs.
func (j *Job) Discard(ctx context.Context) error {
	record := *j.record
	if j.delivered.Load() {
		record.State = messages.Done
	}
	return j.client.broker.RemoveJob(ctx, &record)
}

// A Chunk is a run of consecutive rows.
type Chunk struct {
	*table.Frame
	FirstRow uint64
	// Missed counts the rows before these that were deleted before a watcher
	// could read them. It is 0 in what [Job.Rows] yields.
	Missed uint64
	// Tallies sums what the plan says of each of these rows: see [solver.Plan].
	Tallies []float64
}

// Rows yields each of the job's rows once, in order, from the first. It drives
// an attached job, and has any rows made again that are no longer stored. An
// error is the last thing that it yields.
func (j *Job) Rows(ctx context.Context) iter.Seq2[Chunk, error] {
	return j.read(ctx, func(r *reader) error {
		r.owner = true
		return nil
	})
}

// An Origin is where a watcher starts.
type Origin int

// The origins of a watcher.
const (
	Oldest Origin = iota // the oldest row kept
	Now                  // the first row after those that are finished
)

// Watch yields the job's rows in order as they finish, until the job ends. It
// slows nobody: if it falls behind an attached job's owner, it skips rows and
// says so in [Chunk].Missed.
func (j *Job) Watch(ctx context.Context, from Origin) iter.Seq2[Chunk, error] {
	return j.read(ctx, func(r *reader) error { return r.seek(ctx, from) })
}

func (j *Job) read(ctx context.Context, setUp func(*reader) error) iter.Seq2[Chunk, error] {
	return func(yield func(Chunk, error) bool) {
		r := newReader(j)
		err := setUp(r)
		if err == nil {
			err = r.run(ctx, func(chunk Chunk) bool { return yield(chunk, nil) })
		}
		if err != nil {
			yield(Chunk{}, named(j.ID(), err))
		}
	}
}
