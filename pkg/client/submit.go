package client

import (
	"context"
	"time"

	"github.com/ebb-sampler/ebb/internal/cluster/broker"
	"github.com/ebb-sampler/ebb/internal/wait"
	"github.com/ebb-sampler/ebb/pkg/messages"
)

const (
	// renewEvery is how often a long upload rewrites its record, which would otherwise expire.
	renewEvery = 10 * time.Minute
	// briefUpload is the most bytes of input that take no time to speak of.
	briefUpload = 64 << 10
)

// Submit starts a job. To start many with one model, [Prepare] that first.
// It waits while many of the client's small jobs are waiting for their first rows.
func (c *Client) Submit(ctx context.Context, r Request) (*Job, error) {
	d, err := r.draft(ctx)
	if err == nil {
		err = d.size(c.broker.Conn.MaxPayload())
	}
	if err != nil {
		return nil, err
	}
	record := &d.record
	var admitted place
	if record.Small {
		if admitted, err = c.admit(ctx); err != nil {
			return nil, err
		}
		defer admitted.keep(placeUnread)
	}
	record.Created = time.Now()
	if record.Small && c.hasBlobs(d) {
		record.State = messages.Queued // it makes no batch until it is read
	}
	// The record goes first, so that the blobs never look unused.
	if err := broker.WhenRoom(ctx, func() error { return c.broker.CreateJob(ctx, record) }); err != nil {
		return nil, err
	}
	var queued *messages.Job
	stop := wait.Every(ctx, renewEvery, func(ctx context.Context) {
		_, _ = c.broker.UpdateJob(ctx, record.ID, func(job *messages.Job) bool { return job.State == messages.Uploading })
	})
	err = broker.WhenRoom(ctx, func() (err error) {
		queued, err = c.upload(ctx, d)
		return err
	})
	stop()
	if err != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		_ = c.Remove(ctx, record.ID) // or it expires
		return nil, err
	}
	if !record.Small { // or its first reader wakes a noiser
		c.broker.Wake(record.ID)
	}
	job := &Job{Verdict: d.fit.verdict, client: c, record: queued, schema: d.fit.schema, place: admitted}
	job.unread.Store(!record.Detached)
	return job, nil
}

// size refuses a job that a server cannot carry. It freezes the plan of a small
// job, whose batches do not depend on the workers.
func (d *draft) size(maxPayload int64) error {
	record := &d.record
	rows, err := broker.BatchRows(record, d.info, d.fit.evaluations, broker.Capacity{MaxPayload: maxPayload})
	if err == nil && broker.IsSmall(record, d.info, d.fit.evaluations) {
		record.Small, record.Plan, record.BatchRows = true, d.fit.planBlob, rows
		d.blobs[record.Plan] = d.fit.plan
	}
	return err
}

// hasBlobs reports whether a job has next to nothing to upload.
func (c *Client) hasBlobs(d *draft) bool {
	for blob := range d.blobs {
		brief := blob == d.record.Input.Blob && blob.Size <= briefUpload
		if !brief && !c.broker.HasSeen(blob) {
			return false
		}
	}
	return true
}

// upload stores a job's blobs, and returns its record once that is queued.
func (c *Client) upload(ctx context.Context, d *draft) (*messages.Job, error) {
	record := d.record
	if record.Detached {
		// The noiser reserves the space. This refuses at once a job that could never have it.
		if err := c.broker.CouldReserve(ctx, broker.KeptBytes(&record, d.info.Dim)); err != nil {
			return nil, err
		}
	}
	if err := c.broker.KeepBlobs(ctx, d.blobs); err != nil || record.State == messages.Queued {
		return &record, err
	}
	queued, err := c.broker.UpdateKnownJob(ctx, record, func(job *messages.Job) bool {
		if job.State != messages.Uploading {
			return false
		}
		job.State = messages.Queued
		return true
	})
	return queued, named(record.ID, err)
}
