package stages

import (
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ebb-sampler/ebb/pkg/messages"
)

// A meter counts what a worker does.
type meter struct {
	busy, waiting                              stopwatch
	backlog, batches, rows, retries, duplicate atomic.Int64

	share       atomic.Uint64 // the bits of the last busy share
	sampled     time.Time
	sampledBusy float64
}

func (m *meter) count(batches, rowsEach int) {
	m.batches.Add(int64(batches))
	m.rows.Add(int64(batches) * int64(rowsEach))
}

// sample sets the busy share from the time since the last call.
func (m *meter) sample(slots int) {
	now, busy := time.Now(), m.busy.add(0)
	if !m.sampled.IsZero() {
		m.share.Store(math.Float64bits(min(1, (busy-m.sampledBusy)/now.Sub(m.sampled).Seconds()/float64(slots))))
	}
	m.sampled, m.sampledBusy = now, busy
}

func (m *meter) load() messages.Load {
	return messages.Load{
		BusySeconds: m.busy.add(0), WaitSeconds: m.waiting.add(0), BusyShare: math.Float64frombits(m.share.Load()),
		Backlog: m.backlog.Load(), Batches: m.batches.Load(), Rows: m.rows.Load(),
		Retries: m.retries.Load(), Duplicates: m.duplicate.Load(),
	}
}

// A stopwatch sums the time of activities that overlap, those under way included.
type stopwatch struct {
	mu      sync.Mutex
	active  int
	since   time.Time
	seconds float64
}

// add changes the number of activities under way, and returns the total so far.
func (s *stopwatch) add(n int) (seconds float64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	s.seconds += float64(s.active) * now.Sub(s.since).Seconds()
	s.active, s.since = s.active+n, now
	return s.seconds
}

// time counts f as one activity.
func (s *stopwatch) time(f func() error) error {
	s.add(1)
	defer s.add(-1)
	return f()
}
