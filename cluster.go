package ebb

import (
	"cmp"
	"context"
	"crypto/rand"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/pkg/client"
)

// Detach is [Engine.Sample] with no output. The job runs to its end without a
// reader, and keeps its rows for [Engine.Fetch].
func (e *Engine) Detach(ctx context.Context, m *Model, o SampleOptions) (*client.Job, error) {
	if o.Rate != 0 || o.Live {
		return nil, wrongOptions("a detached job has no reader, so it takes no %s or %s", advice.Field("Rate"), advice.Field("Live"))
	}
	if err := o.validateWithoutOutput(); err != nil {
		return nil, err
	}
	if plan, _ := m.plan(ctx); plan != nil && plan.Joined { // an error comes again with the job
		e.note("a detached job draws each row alone, so no subject returns")
	}
	o.Rows = cmp.Or(o.Rows, defaultRows)
	j, err := e.sampleJob(ctx, m, o, nil)
	if err != nil {
		return nil, err
	}
	j.Detached = true
	return e.submit(ctx, j)
}

// Publish is [Engine.Sample] onto a subject of the cluster's NATS server, with
// each row a JSON object: see [client.Job.Publish]. With no number of rows it goes
// on until ctx ends.
func (e *Engine) Publish(ctx context.Context, m *Model, subject string, o SampleOptions) error {
	if e.Cluster == nil {
		return wrongOptions("nobody could subscribe inside this process: publishing needs %s", advice.Field("Cluster"))
	}
	if err := client.CheckSubject(subject); err != nil {
		return wrongOptions("%w", err)
	}
	if err := o.validateWithoutOutput(); err != nil {
		return err
	}
	if rows, err := e.openFeed(ctx, m, o, nil); err != nil {
		return err
	} else if rows != nil {
		progress := e.begin("publishing", "rows", int64(o.Rows))
		defer progress.end()
		return e.Cluster.Publish(ctx, subject, rand.Text(), rows.chunks, func(rows int64) { progress.set(rows, progress.Total) })
	}
	j, err := e.sampleJob(ctx, m, o, nil)
	if err != nil {
		return err
	}
	return e.attached(ctx, j, false, func(running *client.Job) error {
		progress := e.begin("publishing", "rows", int64(o.Rows))
		defer progress.end()
		return running.Publish(ctx, subject, o.Rate, func(rows int64) { progress.set(rows, progress.Total) })
	})
}

func (o SampleOptions) validateWithoutOutput() error {
	if o.Trace.Output != nil {
		return wrongOptions("a job with no output takes no %s", advice.Field("Trace"))
	}
	return o.Validate()
}

// Fetch writes all the rows of a job, from [Engine.Detach] or [client.Client.Job].
// It waits for a job that is still running, and has lost rows made again.
func (e *Engine) Fetch(ctx context.Context, job *client.Job, out *Output) (Result, error) {
	defer out.Discard()
	if err := out.Open(); err != nil {
		return Result{}, err
	}
	job.OnWait = e.waiting
	return e.write(ctx, out, "fetching", job.Schema(), int64(job.Record().Rows), job.Rows(ctx), nil)
}

// Watch writes a job's rows as they finish, until the job ends. It slows nobody:
// if it falls behind a job that is not detached, it skips rows and warns of that.
func (e *Engine) Watch(ctx context.Context, job *client.Job, from client.Origin, out *Output) (Result, error) {
	defer out.Discard()
	if err := out.Open(); err != nil {
		return Result{}, err
	}
	job.OnWait = e.waiting
	return e.write(ctx, out, "watching", job.Schema(), 0, job.Watch(ctx, from), nil)
}
