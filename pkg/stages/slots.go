package stages

import (
	"context"
	"slices"
	"sync"
)

// slots go to those who wait in the order in which they would finish if all were
// served at once, at equal rates. So small work passes large, and none starves.
type slots struct {
	mu      sync.Mutex
	free    int
	served  float64   // the work that each would have had by now
	waiting []*waiter // by due
}

type waiter struct {
	work, due float64
	granted   chan struct{}
}

// acquire waits for a slot for so much work. Unless it fails, release follows.
func (s *slots) acquire(ctx context.Context, work float64) error {
	s.mu.Lock()
	if s.free > 0 {
		s.free--
		s.mu.Unlock()
		return nil
	}
	w := &waiter{work, s.served + work, make(chan struct{})}
	at := len(s.waiting)
	for at > 0 && s.waiting[at-1].due > w.due {
		at--
	}
	s.waiting = slices.Insert(s.waiting, at, w)
	s.mu.Unlock()

	select {
	case <-w.granted:
		return nil
	case <-ctx.Done():
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.Index(s.waiting, w); i >= 0 {
		s.waiting = slices.Delete(s.waiting, i, i+1)
	} else {
		s.pass() // it was granted meanwhile
	}
	return ctx.Err()
}

func (s *slots) release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pass()
}

// isWanted reports whether the next to be served has far less than so much work.
func (s *slots) isWanted(work float64) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.waiting) > 0 && s.waiting[0].work < work/2
}

// yield gives up a slot, and waits for one again for the next piece of work. That is soon.
func (s *slots) yield(piece float64) {
	s.release()
	_ = s.acquire(context.Background(), piece)
}

// pass gives a slot to the first who waits.
func (s *slots) pass() {
	if len(s.waiting) == 0 {
		s.free, s.served = s.free+1, 0
		return
	}
	s.served += s.waiting[0].work / float64(len(s.waiting))
	close(s.waiting[0].granted)
	s.waiting = slices.Delete(s.waiting, 0, 1)
}
