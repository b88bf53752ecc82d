package network

import (
	"math"

	"github.com/ebb-sampler/ebb/internal/kernel"
)

const (
	firstLook = 10 // and the least number of updates between looks
	patience  = 3  // looks in a row that must be worse, for training to stop
	// tolerance is the share of its gain that the loss may give back and not be worse.
	tolerance = 0.02
)

// A watch measures the loss of the held-out rows as training goes on. Once that
// rises, the network is learning the training rows and no longer their law.
type watch struct {
	*trainer
	exam []int32 // held-out rows, repeated; they get the same noise each time

	next           int // the step of the next look
	first, latest  float64
	best           float64
	kept           weights
	keptStep, late int
	enough         bool
}

func newWatch(t *trainer) *watch {
	w := &watch{trainer: t, exam: make([]int32, t.examRows), kept: t.averaged()}
	for i := range w.exam {
		w.exam[i] = t.heldOut[i%len(t.heldOut)]
	}
	t.random.Shuffle(len(w.exam), func(i, j int) { w.exam[i], w.exam[j] = w.exam[j], w.exam[i] })
	w.first = w.loss(w.kept)
	w.best, w.latest, w.next = w.first, w.first, firstLook
	return w
}

// look measures the averaged weights if it is time to, and reports whether their
// loss is finite.
func (w *watch) look(step int) bool {
	if step < w.next && step < w.Updates {
		return true
	}
	w.next = step + max(firstLook, min(step/4, w.Updates/16))
	average := w.averaged()
	w.latest = w.loss(average)
	w.best = min(w.best, w.latest)
	// Within the noise of the measurement, later weights are the better sampler.
	if w.latest <= w.best+float64(tolerance*(w.first-w.best)) {
		w.kept, w.keptStep, w.late = average, step, 0
	} else {
		w.late++
	}
	// At first the loss has gained too little for a wobble to mean anything.
	w.enough = w.late >= patience && step >= min(w.Updates/5, 1000)
	return !math.IsNaN(w.latest) && !math.IsInf(w.latest, 0)
}

func (w *watch) loss(of weights) float64 {
	s := newStudent(of)
	sums := make([]float64, (len(w.exam)+shardRows-1)/shardRows)
	w.crew.run(len(sums), func(core, block int) {
		from, worker := block*shardRows, w.workers[core]
		rows := w.exam[from:min(from+shardRows, len(w.exam))]
		sums[block] = worker.loss(worker.forward(s, rows, kernel.Key{Seed: w.Seed, Purpose: kernel.Train}, from))
	})
	total := 0.0
	for _, sum := range sums {
		total += sum
	}
	return total / float64(len(w.exam))
}
