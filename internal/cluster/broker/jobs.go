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
	_, err := b.putJob(ctx, job, 0)
	return err
}

// putJob stores a record, and reports false if it is no longer at that revision.
func (b *Broker) putJob(ctx context.Context, job *messages.Job, revision uint64) (bool, error) {
	subject := jobSubject(job.ID)
	if b.options.Domain != "" {
		subject = b.api() + subject // a leaf node keeps $KV to its own domain
	}
	return b.put(ctx, usualPatience, jobStream, subject, messages.Encode(job), revision)
}

func jobSubject(id string) string { return "$KV." + jobBucket + "." + id }

// checkJobLimit reads the records only when there are enough of them to matter,
// and then no sooner than the jobs since submitted could have filled the room.
func (b *Broker) checkJobLimit(ctx context.Context) error {
	info, err := b.jobStreamInfo(ctx)
	if err != nil || info.State.Msgs < MaxJobs || info.State.LastSeq < b.roomUntil.Load() {
		return err
	}
	jobs, err := b.Jobs(ctx)
	if err != nil {
		return err
	}
	open := len(slices.DeleteFunc(jobs, func(job *messages.Job) bool { return job.State.Ended() }))
	if open >= MaxJobs {
		return fmt.Errorf("the cluster has %d unfinished jobs, which is its limit: wait, or cancel some", open)
	}
	b.roomUntil.Store(info.State.LastSeq + uint64(MaxJobs-open))
	return nil
}

// Job returns a job's record, or ErrAbsent.
func (b *Broker) Job(ctx context.Context, id string) (*messages.Job, error) {
	job, _, err := b.jobAndRevision(ctx, id)
	return job, err
}

func (b *Broker) jobAndRevision(ctx context.Context, id string) (job *messages.Job, revision uint64, err error) {
	if err := messages.CheckID(id); err != nil {
		return nil, 0, err
	}
	err = b.retry(ctx, func(ctx context.Context) error {
		entry, err := b.jobs.Get(ctx, id)
		if errors.Is(err, jetstream.ErrKeyNotFound) {
			return fmt.Errorf("job %s is %w", id, ErrAbsent)
		} else if err == nil {
			job, revision = decodeJob(entry), entry.Revision()
		}
		return err
	})
	return job, revision, err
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
	job.Updated = entry.Created()
	return job
}

// UpdateJob applies change to a job's record, again if another write came
// between, and returns the record. Change reports whether it changed anything.
func (b *Broker) UpdateJob(ctx context.Context, id string, change func(*messages.Job) bool) (*messages.Job, error) {
	for {
		job, revision, err := b.jobAndRevision(ctx, id)
		if err != nil {
			return nil, err
		}
		before := job.State
		if !change(job) {
			return job, nil
		}
		stored, err := b.putJob(ctx, job, revision)
		if err == nil && !stored {
			continue
		}
		if err == nil && job.State != before {
			b.Tell(messages.NewsSubject(id), &messages.News{Event: messages.Changed})
		}
		return job, err
	}
}

// EndJob gives a job its last state, unless it has ended already.
func (b *Broker) EndJob(ctx context.Context, id string, state messages.State, cause string) (*messages.Job, error) {
	return b.UpdateJob(ctx, id, func(job *messages.Job) bool {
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
