package broker

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/nats-io/nats.go/jetstream"
)

// PutBatch stores a batch's message, and reports false if the lane has it already.
// The caller must not use data again.
func (b *Broker) PutBatch(ctx context.Context, lane Lane, job string, batch uint64, data []byte) (bool, error) {
	subject, shelf := lane.Subject(job, batch), b.shelfOf(lane)
	if shelf == nil {
		return b.putOnce(ctx, usualPatience, lane.Stream, subject, data)
	}
	ticket := shelf.put(subject, data)
	fresh, err := b.putOnce(ctx, usualPatience, lane.Stream, subject, ticket)
	if !fresh && !b.holds(ctx, lane, subject, ticket) {
		shelf.take(ticket)
	}
	return fresh, err
}

// holds reports whether a subject has a ticket. A publication that was repeated is refused for its own first attempt.
func (b *Broker) holds(ctx context.Context, lane Lane, subject string, ticket []byte) bool {
	stored, err := b.get(ctx, usualPatience, lane.Stream, subject)
	return err == nil && bytes.Equal(stored, ticket)
}

// Batch returns a batch's message from a lane of samples, or ErrAbsent.
func (b *Broker) Batch(ctx context.Context, lane Lane, job string, batch uint64) ([]byte, error) {
	data, err := b.get(ctx, usualPatience, lane.Stream, lane.Subject(job, batch))
	if shelf := b.shelfOf(lane); shelf != nil && err == nil {
		data = shelf.read(data)
		if data == nil {
			return nil, ErrAbsent
		}
	}
	return data, err
}

// Batches returns the numbers of a job's batches in a lane, in no order.
func (b *Broker) Batches(ctx context.Context, lane Lane, job string) ([]uint64, error) {
	held, err := b.subjects(ctx, lane.Stream, lane.Filter(job))
	var batches []uint64
	for subject := range held {
		if _, batch, ok := lane.parse(subject); ok {
			batches = append(batches, batch)
		}
	}
	return batches, err
}

// DeleteBatch removes one batch from a lane.
func (b *Broker) DeleteBatch(ctx context.Context, lane Lane, job string, batch uint64) error {
	return b.purge(ctx, lane.Stream, lane.Subject(job, batch))
}

// sharedLanes hold the batches of every job, in the order in which batches move.
var sharedLanes = []Lane{Noised, Finished, Samples}

// DeleteBatches removes a job's queued batches and its samples, and frees the
// space reserved for them.
func (b *Broker) DeleteBatches(ctx context.Context, job string) error {
	for _, lane := range sharedLanes {
		if err := b.purge(ctx, lane.Stream, lane.filterAllVersions(job)); err != nil {
			return err
		}
	}
	return b.deleteStream(ctx, Kept(job).Stream)
}

func (b *Broker) deleteStream(ctx context.Context, name string) error {
	return b.retry(ctx, func(ctx context.Context) error {
		if err := b.js.DeleteStream(ctx, name); !errors.Is(err, jetstream.ErrStreamNotFound) {
			return err
		}
		return nil
	})
}

// JobsWithBatches returns the ids of the jobs that have batches or space for them.
func (b *Broker) JobsWithBatches(ctx context.Context) (map[string]bool, error) {
	reserved, err := b.reservations(ctx)
	if err != nil {
		return nil, err
	}
	jobs := map[string]bool{}
	for job := range reserved {
		jobs[job] = true
	}
	for _, lane := range sharedLanes {
		held, err := b.subjects(ctx, lane.Stream, lane.Filter("*"))
		if err != nil {
			return nil, err
		}
		for subject := range held {
			if job, _, ok := lane.parse(subject); ok {
				jobs[job] = true
			}
		}
	}
	return jobs, nil
}

// TrimSamples deletes an attached job's samples but for the last, from which a
// watcher learns how many rows it has missed.
func (b *Broker) TrimSamples(ctx context.Context, job string) error {
	batches, err := b.Batches(ctx, Samples, job)
	slices.Sort(batches)
	for i := 0; err == nil && i < len(batches)-1; i++ {
		err = b.DeleteBatch(ctx, Samples, job, batches[i])
	}
	return err
}
