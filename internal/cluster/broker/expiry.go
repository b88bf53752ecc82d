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

// RemoveJob deletes a job's record and its batches. Its blobs may serve other jobs.
func (b *Broker) RemoveJob(ctx context.Context, id string) error {
	// A purge needs no room in the store, and leaves no marker as a delete would.
	if err := b.purge(ctx, jobStream, jobSubject(id)); err != nil {
		return err
	}
	return b.afterRemoval(ctx, id)
}

// RemoveJobIf is RemoveJob for a record that meets a condition, and that nobody
// writes again before it is gone.
func (b *Broker) RemoveJobIf(ctx context.Context, id string, condition func(*messages.Job) bool) error {
	job, revision, err := b.jobAndRevision(ctx, id)
	if err == nil && condition(job) {
		err = b.withStream(ctx, jobStream, func(ctx context.Context, stream jetstream.Stream) error {
			return stream.Purge(ctx, jetstream.WithPurgeSubject(jobSubject(id)), jetstream.WithPurgeSequence(revision+1))
		})
	}
	if err == nil {
		_, err = b.Job(ctx, id)
	}
	if errors.Is(err, ErrAbsent) {
		return b.afterRemoval(ctx, id)
	}
	return err
}

func (b *Broker) afterRemoval(ctx context.Context, id string) error {
	b.Tell(messages.NewsSubject(id), &messages.News{Event: messages.Changed})
	return b.DeleteBatches(ctx, id)
}
