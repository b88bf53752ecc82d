package broker

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/ebb-sampler/ebb/pkg/messages"
	"github.com/ebb-sampler/ebb/pkg/solver"
)

const (
	// AnnounceEvery is how often a worker announces itself.
	AnnounceEvery = time.Second
	// RollCallTime is how long workers get to answer a roll call.
	RollCallTime = 250 * time.Millisecond
	// presumedDead is how long a worker may be silent and still be listed.
	presumedDead = 3 * AnnounceEvery
)

// A Roster lists the live workers of this release's numerics.
type Roster struct {
	stop context.CancelFunc

	mu      sync.Mutex
	workers map[string]messages.Worker
	heard   map[string]time.Time
	others  map[int]time.Time // when a worker of each other numerics version was last heard
	list    []messages.Worker // nil when it must be rebuilt
	changed chan struct{}
}

// Roster starts to follow the workers' announcements, and asks for a round of
// them. The caller closes it.
func (b *Broker) Roster() (*Roster, error) {
	r := &Roster{
		workers: map[string]messages.Worker{}, heard: map[string]time.Time{}, others: map[int]time.Time{},
		changed: make(chan struct{}),
	}
	ctx, cancel := context.WithCancel(context.Background())
	announcements, err := Subscribe[messages.Worker](ctx, b, messages.Workers)
	if err != nil {
		cancel()
		return nil, err
	}
	r.stop = cancel
	go r.follow(ctx, announcements)
	_ = b.Conn.Publish(messages.RollCall, nil)
	return r, nil
}

// Close stops following.
func (r *Roster) Close() { r.stop() }

func (r *Roster) follow(ctx context.Context, announcements <-chan messages.Worker) {
	for ticks := time.Tick(AnnounceEvery / 4); ; {
		select {
		case w := <-announcements:
			r.hear(w)
		case <-ticks:
			r.forgetSilent()
		case <-ctx.Done():
			return
		}
	}
}

// Workers returns the live workers in order of id, which the caller must not
// change, and a channel that closes when one comes or goes.
func (r *Roster) Workers() ([]messages.Worker, <-chan struct{}) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.list == nil {
		r.list = slices.SortedFunc(maps.Values(r.workers), func(a, b messages.Worker) int { return cmp.Compare(a.ID, b.ID) })
	}
	return r.list, r.changed
}

// OtherNumerics returns the numerics versions of the live workers that are not listed.
func (r *Roster) OtherNumerics() []int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Sorted(maps.Keys(r.others))
}

func (r *Roster) hear(w messages.Worker) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if w.Numerics != solver.Numerics {
		r.others[w.Numerics] = time.Now()
	}
	if w.Leaving || w.Numerics != solver.Numerics {
		r.forget(w.ID)
		return
	}
	_, known := r.workers[w.ID]
	r.workers[w.ID], r.heard[w.ID], r.list = w, time.Now(), nil
	if !known {
		r.signal()
	}
}

func (r *Roster) forgetSilent() {
	r.mu.Lock()
	defer r.mu.Unlock()
	maps.DeleteFunc(r.others, func(_ int, heard time.Time) bool { return time.Since(heard) > presumedDead })
	for id, heard := range r.heard {
		if time.Since(heard) > presumedDead {
			r.forget(id)
		}
	}
}

func (r *Roster) forget(id string) {
	if _, known := r.workers[id]; known {
		delete(r.workers, id)
		delete(r.heard, id)
		r.list = nil
		r.signal()
	}
}

func (r *Roster) signal() {
	close(r.changed)
	r.changed = make(chan struct{})
}
