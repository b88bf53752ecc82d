package broker

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/ebb-sampler/ebb/pkg/messages"
	"github.com/ebb-sampler/ebb/pkg/solver"
)

// CreateJob stores a new record, unless the cluster has its limit of jobs.
func (b *Broker) CreateJob(ctx context.Context, job *messages.Job) error {
	if err := b.checkJobLimit(ctx); err != nil {
		return err
	}
	job.Revision = 0
	_, err := b.putJob(ctx, job)
	b.room.note(job.Revision)
	return err
}

// putJob stores a record and gives it its new revision. It reports false if the
// stored record is no longer at the old one.
func (b *Broker) putJob(ctx context.Context, job *messages.Job) (stored bool, err error) {
	subject := jobSubject(job.ID)
	if b.options.Domain != "" {
		subject = b.api() + subject // a leaf node keeps $KV to its own domain
	}
	job.Revision, err = b.put(ctx, usualPatience, jobStream, subject, messages.Encode(job), job.Revision)
	return job.Revision > 0, err
}

func jobSubject(id string) string { return "$KV." + jobBucket + "." + id }

// Job returns a job's record, or ErrAbsent.
func (b *Broker) Job(ctx context.Context, id string) (job *messages.Job, err error) {
	if err := messages.CheckID(id); err != nil {
		return nil, err
	}
	err = b.retry(ctx, func(ctx context.Context) error {
		entry, err := b.jobs.Get(ctx, id)
		if errors.Is(err, jetstream.ErrKeyNotFound) {
			return fmt.Errorf("job %s is %w", id, ErrAbsent)
		} else if err == nil {
			job = decodeJob(entry)
		}
		return err
	})
	return job, err
}

// decodeJob turns a record that cannot be read into a failed job, so that it can
// be listed and removed like any other. One of a later release is not ours to expire.
func decodeJob(entry jetstream.KeyValueEntry) *messages.Job {
	job := &messages.Job{}
	_, err := messages.Decode(entry.Value(), job)
	if err == nil && job.ID != entry.Key() {
		err = errors.New("it has the id of another job")
	}
	if err != nil {
		job = &messages.Job{
			ID: entry.Key(), State: messages.Failed, Created: entry.Created(), Keep: time.Hour,
			Cause: messages.Clip("its record cannot be read: " + err.Error()),
		}
		if !errors.Is(err, messages.ErrVersion) {
			job.Numerics = solver.Numerics
		}
	}
	job.Updated, job.Revision = entry.Created(), entry.Revision()
	return job
}

// UpdateJob applies change to a job's record, again if another write came
// between, and returns the record. Change reports whether it changed anything.
func (b *Broker) UpdateJob(ctx context.Context, id string, change func(*messages.Job) bool) (*messages.Job, error) {
	for {
		job, err := b.Job(ctx, id)
		if err != nil {
			return nil, err
		}
		before := job.State
		if !change(job) {
			return job, nil
		}
		stored, err := b.replaceJob(ctx, job, before)
		if stored || err != nil {
			return job, err
		}
	}
}

// UpdateKnownJob is UpdateJob for a record that the caller has read or written.
// It saves a round trip unless another write has come since.
func (b *Broker) UpdateKnownJob(ctx context.Context, known messages.Job, change func(*messages.Job) bool) (*messages.Job, error) {
	before := known.State
	if known.Revision > 0 && change(&known) {
		stored, err := b.replaceJob(ctx, &known, before)
		if stored || err != nil {
			return &known, err
		}
	}
	return b.UpdateJob(ctx, known.ID, change)
}

// replaceJob is putJob, and tells the job's followers of a new state. An upload has none.
func (b *Broker) replaceJob(ctx context.Context, job *messages.Job, before messages.State) (stored bool, err error) {
	stored, err = b.putJob(ctx, job)
	if stored && job.State != before && before != messages.Uploading {
		b.TellState(job)
	}
	return stored, err
}

// TellState gives a job's state to its followers. Its readers answer with their demands.
func (b *Broker) TellState(job *messages.Job) {
	b.Tell(messages.NewsSubject(job.ID), &messages.News{Event: messages.Changed, State: job.State})
}

// EndJob gives a job its last state, unless it has ended already.
func (b *Broker) EndJob(ctx context.Context, id string, state messages.State, cause string) (*messages.Job, error) {
	return b.EndKnownJob(ctx, messages.Job{ID: id}, state, cause)
}

// EndKnownJob is to EndJob as [Broker.UpdateKnownJob] is to [Broker.UpdateJob].
func (b *Broker) EndKnownJob(ctx context.Context, known messages.Job, state messages.State, cause string) (*messages.Job, error) {
	return b.UpdateKnownJob(ctx, known, func(job *messages.Job) bool {
		if job.State.Ended() {
			return false
		}
		job.State, job.Cause, job.Progress.Waiting = state, messages.Clip(cause), ""
		if state == messages.Done {
			job.Progress.Rows = job.Rows
		}
		return true
	})
}

// Wake asks for a noiser to lead a job now, and not at its next look.
func (b *Broker) Wake(id string) { _ = b.Conn.Publish(messages.Wake, []byte(id)) }

// Jobs returns every record, oldest first.
func (b *Broker) Jobs(ctx context.Context) ([]*messages.Job, error) {
	var found map[string]*messages.Job
	err := b.retry(ctx, func(ctx context.Context) error {
		found = map[string]*messages.Job{}
		watcher, err := b.jobs.WatchAll(ctx)
		if err != nil && errorCode(err) == 0 && ctx.Err() == nil {
			return passing{err} // the older API names few of the errors of a restart
		} else if err != nil {
			return err
		}
		defer func() {
			_ = watcher.Stop()
			for range watcher.Updates() { // the watcher blocks on a full channel
			}
		}()
		// The watcher's own mark of the end counts entries, so a record that is
		// rewritten meanwhile can come after it. Wait until none is pending.
		for pending := uint64(0); ; {
			entry, open := <-watcher.Updates()
			switch {
			case !open:
				return context.DeadlineExceeded
			case entry == nil && pending == 0:
				return nil
			case entry == nil:
				continue
			case entry.Operation() != jetstream.KeyValuePut:
				delete(found, entry.Key())
			case messages.CheckID(entry.Key()) == nil:
				found[entry.Key()] = decodeJob(entry)
			}
			pending = entry.Delta()
			if pending == 0 {
				return nil
			}
		}
	})
	return slices.SortedFunc(maps.Values(found), func(a, b *messages.Job) int { return a.Created.Compare(b.Created) }), err
}
