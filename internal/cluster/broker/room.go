package broker

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/ebb-sampler/ebb/pkg/messages"
)

// currentFor is how long a revision of the job bucket passes for its latest.
const currentFor = 100 * time.Millisecond

// jobRoom is what a broker knows of the room for new jobs. Each new job takes a
// revision of the job bucket, so room for n jobs lasts for n revisions at least.
type jobRoom struct {
	asking chan struct{} // has an element while somebody asks the server
	// full is why the last of them found no room, and fullAt is when. Asking guards both.
	full   error
	fullAt time.Time

	mu     sync.Mutex
	until  uint64 // below this revision there is room
	latest uint64
	noted  time.Time
}

// note takes in a revision that the bucket has just reached.
func (r *jobRoom) note(revision uint64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if revision > 0 {
		r.latest, r.noted = max(r.latest, revision), time.Now()
	}
}

// measure takes in how many jobs there were at most, at some revision.
func (r *jobRoom) measure(revision, jobs uint64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.until = max(r.until, revision+MaxJobs-min(jobs, MaxJobs))
	r.latest, r.noted = max(r.latest, revision), time.Now()
}

func (r *jobRoom) isKnown() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.latest < r.until && time.Since(r.noted) < currentFor
}

// checkJobLimit reads the records only when there are enough of them to matter,
// and then no sooner than the jobs since submitted could have filled the room.
func (b *Broker) checkJobLimit(ctx context.Context) error {
	if b.room.isKnown() {
		return nil
	}
	began := time.Now()
	select {
	case b.room.asking <- struct{}{}:
		defer func() { <-b.room.asking }()
	case <-ctx.Done():
		return ctx.Err()
	}
	// The caller before may have found the answer.
	if b.room.isKnown() {
		return nil
	} else if b.room.fullAt.After(began) {
		return b.room.full
	}
	info, err := b.jobStreamInfo(ctx)
	if err != nil {
		return err
	}
	b.room.measure(info.State.LastSeq, info.State.Msgs)
	if info.State.Msgs < MaxJobs || b.room.isKnown() {
		return nil
	}
	jobs, err := b.Jobs(ctx)
	if err != nil {
		return err
	}
	open := len(slices.DeleteFunc(jobs, func(job *messages.Job) bool { return job.State.Ended() }))
	if open >= MaxJobs {
		b.room.full = fmt.Errorf("the cluster has %d unfinished jobs, which is its limit: wait, or cancel some", open)
		b.room.fullAt = time.Now()
		return b.room.full
	}
	b.room.measure(info.State.LastSeq, uint64(open))
	return nil
}
