package broker

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/ebb-sampler/ebb/pkg/messages"
)

// Now returns the time on the clock that dates the records, which is the server's.
func (b *Broker) Now(ctx context.Context) (time.Time, error) {
	info, err := b.jobStreamInfo(ctx)
	if err != nil {
		return time.Time{}, err
	}
	return info.TimeStamp, nil
}

func (b *Broker) jobStreamInfo(ctx context.Context) (info *jetstream.StreamInfo, err error) {
	err = b.withStream(ctx, jobStream, func(ctx context.Context, stream jetstream.Stream) (err error) {
		info, err = stream.Info(ctx)
		return err
	})
	return info, err
}

// RemoveJob deletes a job's record, its batches and its own input. Its other blobs
// may serve other jobs.
func (b *Broker) RemoveJob(ctx context.Context, job *messages.Job) error {
	// A purge needs no room in the store, and leaves no marker as a delete would.
	if err := b.purge(ctx, jobStream, jobSubject(job.ID)); err != nil {
		return err
	}
	return b.afterRemoval(ctx, job)
}

// ExpireJob is RemoveJob, unless the record has been written again since it was read.
func (b *Broker) ExpireJob(ctx context.Context, job *messages.Job) error {
	purged, err := b.purgeUpTo(ctx, jobStream, jobSubject(job.ID), job.Revision)
	if err == nil && purged == 0 { // the answer to an earlier try may have been lost
		_, err = b.Job(ctx, job.ID)
	}
	if purged > 0 || errors.Is(err, ErrAbsent) {
		return b.afterRemoval(ctx, job)
	}
	return err
}

func (b *Broker) afterRemoval(ctx context.Context, job *messages.Job) error {
	b.Tell(messages.NewsSubject(job.ID), &messages.News{Event: messages.Changed})
	if input := job.Input.Blob; input == messages.OwnBlob(job.ID, input.Size) {
		if err := b.purge(ctx, BlobStream, allChunks(input)); err != nil {
			return err
		}
	}
	if job.Delivered() { // a worker drops any stray batch that it gets
		return b.purge(ctx, Samples.Stream, Samples.Filter(job.ID))
	}
	return b.DeleteBatches(ctx, job.ID)
}
