package client

import (
	"context"
	"time"

	"github.com/ebb-sampler/ebb/internal/cluster/broker"
	"github.com/ebb-sampler/ebb/internal/wait"
	"github.com/ebb-sampler/ebb/pkg/messages"
)

// renewEvery is how often a long upload rewrites its record, which would otherwise expire.
const renewEvery = 10 * time.Minute

// Submit starts a job. To start many with one model, [Prepare] that first.
func (c *Client) Submit(ctx context.Context, r Request) (*Job, error) {
	d, err := r.draft(ctx)
	if err != nil {
		return nil, err
	}
	record := d.record
	record.Created = time.Now()
	most, err := broker.RowsThatFit(&record, d.dim, c.broker.Conn.MaxPayload())
	if err == nil {
		err = broker.CheckBatches(&record, most)
	}
	if err != nil {
		return nil, err
	}
	// The record goes first, so that the blobs never look unused.
	if err := broker.WhenRoom(ctx, func() error { return c.broker.CreateJob(ctx, &record) }); err != nil {
		return nil, err
	}
	var queued *messages.Job
	stop := wait.Every(ctx, renewEvery, func(ctx context.Context) {
		_, _ = c.broker.UpdateJob(ctx, record.ID, func(job *messages.Job) bool { return job.State == messages.Uploading })
	})
	err = broker.WhenRoom(ctx, func() (err error) {
		queued, err = c.upload(ctx, &record, d)
		return err
	})
	stop()
	if err != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		_ = c.Remove(ctx, record.ID) // or it expires
		return nil, err
	}
	c.broker.Wake(record.ID)
	return &Job{Verdict: d.verdict, client: c, record: queued, schema: d.schema}, nil
}

func (c *Client) upload(ctx context.Context, record *messages.Job, d *draft) (*messages.Job, error) {
	if record.Detached {
		// The noiser reserves the space. This refuses at once a job that could never have it.
		if err := c.broker.CouldReserve(ctx, broker.KeptBytes(record, d.dim)); err != nil {
			return nil, err
		}
	}
	if err := c.broker.KeepBlobs(ctx, d.blobs); err != nil {
		return nil, err
	}
	queued, err := c.broker.UpdateJob(ctx, record.ID, func(job *messages.Job) bool {
		if job.State != messages.Uploading {
			return false
		}
		job.State = messages.Queued
		return true
	})
	return queued, named(record.ID, err)
}
