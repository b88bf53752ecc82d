package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/ebb-sampler/ebb/internal/cluster/broker"
	"github.com/ebb-sampler/ebb/pkg/messages"
	"github.com/ebb-sampler/ebb/pkg/table"
)

const (
	// pollEvery is how often a waiting reader looks, in case news was lost.
	pollEvery = 250 * time.Millisecond
	// unreadableAfter is how long a batch may be listed and not be had, before it is made again.
	unreadableAfter = 6 * time.Second
)

// A reader fetches a job's batches one by one, each by its subject. It holds
// nothing on the server, so one that is slow or dead costs the cluster nothing.
type reader struct {
	*Job
	broker *broker.Broker
	id     string
	owner  bool

	next    atomic.Uint64 // the batch that it wants
	nextRow uint64        // the row after the last one yielded, or 0
	starved atomic.Int64  // since when it has waited for rows, in Unix nanoseconds, or 0
	polled  atomic.Int64  // when it last sent a request that has been answered, likewise
	changed atomic.Bool   // the record has changed
	wake    chan struct{}
}

func newReader(j *Job) *reader {
	return &reader{Job: j, broker: j.client.broker, id: messages.NewID(), wake: make(chan struct{}, 1)}
}

// seek puts a watcher at its origin.
func (r *reader) seek(ctx context.Context, from Origin) error {
	stored, err := r.stored(ctx)
	if r.next.Store(r.record.Progress.Delivered); from == Now && len(stored) > 0 {
		r.next.Store(slices.Max(stored) + 1)
	}
	return err
}

func (r *reader) stored(ctx context.Context) ([]uint64, error) {
	batches, err := r.broker.Batches(ctx, broker.SamplesOf(r.record), r.ID())
	if errors.Is(err, broker.ErrAbsent) {
		return nil, nil
	}
	return batches, err
}

func (r *reader) run(ctx context.Context, yield func(Chunk) bool) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	news, err := broker.Subscribe[messages.News](ctx, r.broker, messages.NewsSubject(r.ID()))
	if err != nil {
		return err
	}
	attended := make(chan struct{})
	go func() {
		defer close(attended)
		r.attend(ctx, news)
	}()
	defer func() {
		cancel()
		<-attended
		r.demand(true)
	}()

	for end := r.record.FirstRow + r.record.Length(); r.nextRow < end; {
		r.demand(false)
		data, err := r.await(ctx)
		if data == nil {
			return err
		}
		chunk, err := r.decode(data)
		if err != nil {
			return fmt.Errorf("batch %d of job %s: %w", r.next.Load(), r.ID(), err)
		}
		if !yield(chunk) {
			return nil
		}
		r.next.Add(1)
	}
	if r.owner && !r.record.Detached {
		// If this is not recorded, the job pauses and expires.
		r.delivered.Store(true)
		ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
		defer cancel()
		_ = broker.WhenRoom(ctx, func() error {
			_, err := r.broker.EndKnownJob(ctx, *r.record, messages.Done, "")
			return err
		})
	}
	return nil
}

func (r *reader) decode(data []byte) (Chunk, error) {
	var sample messages.Sample
	body, err := messages.Decode(data, &sample)
	if err != nil {
		return Chunk{}, err
	}
	chunk, expected := Chunk{FirstRow: sample.FirstRow, Tallies: sample.Tallies}, max(r.nextRow, r.record.FirstRow)
	after := sample.FirstRow + uint64(sample.Rows)
	if sample.FirstRow < expected || r.owner && sample.FirstRow != expected || after > r.record.FirstRow+r.record.Length() {
		return Chunk{}, fmt.Errorf("%w: it does not hold the rows that it should", messages.ErrMalformed)
	}
	if r.nextRow > 0 {
		chunk.Missed = sample.FirstRow - expected
	}
	r.nextRow = after
	chunk.Frame, err = table.ParseFrame(r.schema, sample.Rows, body)
	return chunk, err
}

// await returns the next batch's message, or nil if a watcher has seen the last.
func (r *reader) await(ctx context.Context) ([]byte, error) {
	r.starved.Store(time.Now().UnixNano())
	defer r.starved.Store(0)
	if r.owner && r.unread.Swap(false) {
		r.place.keep(placeStarved)
		defer r.place.keep(0)
		if r.record.Small {
			r.broker.Tell(messages.Starts, &messages.Start{Job: *r.record, Reader: r.id})
		}
		if err := r.pause(ctx); err != nil {
			return nil, err
		}
	}
	for checked, listed := time.Now(), time.Now(); ; {
		asked := time.Now()
		data, err := r.broker.Batch(ctx, broker.SamplesOf(r.record), r.ID(), r.next.Load())
		if !errors.Is(err, broker.ErrAbsent) {
			return data, err
		}
		r.polled.Store(asked.UnixNano())
		if r.owner && time.Since(listed) > unreadableAfter {
			listed = time.Now()
			if err := r.dropUnreadable(ctx); err != nil {
				return nil, err
			}
		}
		if r.changed.Swap(false) || time.Since(checked) > pollEvery || !r.owner && r.next.Load() < r.record.Progress.Delivered {
			checked = time.Now()
			before := r.next.Load()
			if over, err := r.check(ctx); over || err != nil {
				return nil, err
			} else if r.next.Load() != before {
				continue
			}
		}
		if err := r.pause(ctx); err != nil {
			return nil, err
		}
	}
}

// pause waits for news of the next batch or of the job's end, but not for long.
func (r *reader) pause(ctx context.Context) error {
	select {
	case <-r.wake:
	case <-time.After(pollEvery):
	case <-ctx.Done():
		return ctx.Err()
	}
	return nil
}

// dropUnreadable deletes the next batch if its stream lists it and cannot give it,
// as after damage to the store. The noiser goes by the list, and then makes it again.
func (r *reader) dropUnreadable(ctx context.Context) error {
	lane, next := broker.SamplesOf(r.record), r.next.Load()
	stored, err := r.stored(ctx)
	if err != nil || !slices.Contains(stored, next) {
		return err
	}
	if _, err := r.broker.Batch(ctx, lane, r.ID(), next); !errors.Is(err, broker.ErrAbsent) {
		return err
	}
	if err := r.broker.DeleteBatch(ctx, lane, r.ID(), next); !errors.Is(err, broker.ErrAbsent) {
		return err
	}
	return nil
}

// check finds out from the record why the next batch is missing, and does what
// that calls for. It reports whether there is nothing more to read.
func (r *reader) check(ctx context.Context) (over bool, err error) {
	record, err := r.broker.Job(ctx, r.ID())
	if err := cmp.Or(err, r.broker.Denied()); err != nil {
		return false, err
	}
	next := r.next.Load()
	if record.State.Ended() || !r.owner && next < record.Progress.Delivered {
		// The listing comes from the stream's leader, so it settles what is stored.
		stored, err := r.stored(ctx)
		stored = slices.DeleteFunc(stored, func(batch uint64) bool { return batch < next })
		switch {
		case err != nil || slices.Contains(stored, next):
			return false, err
		case !r.owner && len(stored) > 0:
			r.next.Store(slices.Min(stored))
			return false, nil
		}
	}
	switch {
	case record.State == messages.Failed:
		return true, fmt.Errorf("%w: %s", ErrFailed, record.Cause)
	case record.State == messages.Cancelled:
		return true, ErrCancelled
	case record.State == messages.Done && r.owner:
		return false, broker.WhenRoom(ctx, func() error { return r.reopen(ctx) })
	}
	return record.State == messages.Done, nil
}

// reopen has a finished job's missing rows made again.
func (r *reader) reopen(ctx context.Context) error {
	_, err := r.broker.UpdateJob(ctx, r.ID(), func(job *messages.Job) bool {
		if job.State != messages.Done {
			return false
		}
		job.State = messages.Queued
		return true
	})
	r.broker.Wake(r.ID())
	return err
}

func (r *reader) demand(gone bool) {
	if r.owner && !r.record.Detached {
		r.broker.Tell(messages.DemandSubject(r.ID()), &messages.Demand{Reader: r.id, Next: r.next.Load(), Gone: gone})
	}
}
