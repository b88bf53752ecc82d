package stages

import (
	"math"
	"slices"
	"time"

	"github.com/ebb-sampler/ebb/internal/cluster/broker"
	"github.com/ebb-sampler/ebb/pkg/messages"
)

const (
	// windowBytes caps the batches that one job has in the making.
	windowBytes = 128 << 20
	// trailing is how many delivered batches are kept, for watchers a moment behind.
	trailing = 8
	// noScorer starts the status of a job whose model nobody serves.
	noScorer = "no scorer serves "
	// plenty is a window's spare when the store has not been full for a while.
	plenty = 1 << 20
	// readerTimeout is how long a reader may be silent before it is forgotten.
	readerTimeout = 3 * time.Second
)

// A window decides which of a job's batches to make and which to delete. All
// that it knows comes from the streams and the readers, so a new noiser can
// take over with an empty one.
type window struct {
	batches  uint64
	detached bool
	widest   int // the most batches in the making that windowBytes allows
	width    int // the most batches in the making now
	spare    int // what it may hold beyond the least, which is 0 while the store is full

	making  map[uint64]bool // in a work queue or a worker's hands
	stored  map[uint64]bool
	readers map[string]reader
	next    uint64 // of a detached job: every batch below it is stored or in the making
}

type reader struct {
	next  uint64
	heard time.Time
}

func newWindow(job *messages.Job, dim int) *window {
	return &window{
		batches: job.Batches(), detached: job.Detached,
		widest: max(2, windowBytes/(job.BatchRows*broker.BytesPerRow(job, dim))),
		spare:  plenty,
		making: map[uint64]bool{}, stored: map[uint64]bool{}, readers: map[string]reader{},
	}
}

// reset replaces what the window believes with what the streams hold.
func (w *window) reset(making, stored []uint64) {
	clear(w.making)
	clear(w.stored)
	w.next = 0
	for _, batch := range making {
		w.making[batch] = true
	}
	for _, batch := range stored {
		w.finish(batch)
	}
}

func (w *window) finish(batch uint64) {
	delete(w.making, batch)
	if batch < w.batches {
		w.stored[batch] = true
	}
}

func (w *window) onDemand(d messages.Demand, now time.Time) {
	if w.readers[d.Reader] = (reader{next: d.Next, heard: now}); d.Gone {
		delete(w.readers, d.Reader)
	}
}

func (w *window) expireReaders(now time.Time) {
	for id, r := range w.readers {
		if now.Sub(r.heard) > readerTimeout {
			delete(w.readers, id)
		}
	}
}

// pressure is called once a second. A full store shrinks the window to a batch in
// the making, the one being read and the one before it. It then doubles its way back.
func (w *window) pressure(full bool) {
	w.spare = min(2*w.spare+1, plenty)
	if full {
		w.spare = 0
	}
}

// behind returns how many delivered batches are kept.
func (w *window) behind() uint64 { return uint64(min(trailing, 1+w.spare/4)) }

// admit returns the batches to make now, and counts them as in the making.
// An attached job runs at most twice its width ahead of a reader, so that one
// slow batch does not idle the workers at once.
func (w *window) admit() (batches []uint64) {
	width := min(w.width, 1+w.spare)
	fill := func(from, to uint64) uint64 {
		for ; from < min(to, w.batches) && len(w.making) < width; from++ {
			if !w.making[from] && !w.stored[from] {
				w.making[from] = true
				batches = append(batches, from)
			}
		}
		return from
	}
	if w.detached {
		w.next = fill(w.next, w.batches)
	}
	for _, r := range w.readers {
		fill(r.next, r.next+uint64(min(2*width, 1+w.spare)))
	}
	return batches
}

// evict returns the stored batches that no reader is near, and forgets them.
// With no reader nothing goes unless the store is full, as the owner may yet come back.
func (w *window) evict() (batches []uint64) {
	if w.detached || len(w.readers) == 0 && w.spare > 0 {
		return nil
	}
	ahead := 2 * uint64(w.widest)
	if w.spare == 0 {
		ahead = 1
	}
	for batch := range w.stored {
		near := false
		for _, r := range w.readers {
			near = near || r.next <= batch+w.behind() && batch < r.next+ahead
		}
		if !near {
			delete(w.stored, batch)
			batches = append(batches, batch)
		}
	}
	return batches
}

// advance updates a job's progress.
func (w *window) advance(p *messages.Progress, job *messages.Job) {
	done := uint64(len(w.stored))
	if !w.detached {
		if len(w.readers) == 0 {
			return
		}
		done, p.Delivered = 0, math.MaxUint64
		for _, r := range w.readers {
			done, p.Delivered = max(done, r.next), min(p.Delivered, r.next-min(r.next, w.behind()))
		}
	}
	p.Rows = min(min(done, w.batches)*uint64(job.BatchRows), job.Length())
}

// share returns how many batches a job should have in the making, or why none.
// That is two or three times its part of the slots that can serve it, where each
// scorer's slots are split equally among the jobs that it serves. A job with no
// service needs no scorer.
func share(workers []messages.Worker, jobs map[string]int, service string) (width int, missing string) {
	present := map[messages.Stage]int{}
	batches := 0.0
	for _, w := range workers {
		present[w.Stage] += w.Slots
		if slices.Contains(w.Serves, service) {
			rivals := 0
			for _, served := range w.Serves {
				rivals += jobs[served]
			}
			perSlot := 2
			if !w.Paired {
				perSlot++ // one more is on its way there or back
			}
			batches += float64(perSlot*w.Slots) / float64(max(1, rivals))
		}
	}
	if service == "" {
		batches = float64(2 * present[messages.Integrator])
	}
	switch {
	case present[messages.Integrator] == 0:
		return 0, "no integrator is running"
	case batches == 0:
		return 0, noScorer + service
	case present[messages.Collector] == 0:
		return 0, "no collector is running"
	}
	return int(math.Ceil(batches)), ""
}
