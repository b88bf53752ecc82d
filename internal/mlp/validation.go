package mlp

import (
	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/portable"
)

const (
	firstCheck = 10 // and the least number of updates between checks
	patience   = 3  // checks in a row that must be worse, for training to stop
)

// A validator measures the loss of the validation set as training goes on. Once that
// rises, the network is learning the training rows and no longer their law.
type validator struct {
	*trainer
	rows []int32 // the validation set, repeated; it gets the same noise each time

	next          int // the step of the next check
	first, latest float64
	best          float64
	kept          Result
	worse         int
	stop          bool
	checks        []measurement
}

type measurement struct {
	step int
	loss float64
}

func newValidator(t *trainer) *validator {
	v := &validator{trainer: t, rows: make([]int32, t.ValidationRows), kept: Result{Weights: t.averaged()}}
	for i := range v.rows {
		v.rows[i] = t.Validation[i%len(t.Validation)]
	}
	t.Random.Shuffle(len(v.rows), func(i, j int) { v.rows[i], v.rows[j] = v.rows[j], v.rows[i] })
	v.first = v.loss(v.kept.Weights)
	v.best, v.latest, v.kept.Loss, v.next = v.first, v.first, v.first, firstCheck
	return v
}

// check measures the averaged weights if it is time to.
func (v *validator) check(step int) error {
	if step < v.next && step < v.Updates {
		return nil
	}
	v.next = step + max(firstCheck, min(step/4, v.Updates/16))
	average := v.averaged()
	v.latest = v.loss(average)
	v.best = min(v.best, v.latest)
	// Within the noise of the measurement, later weights are the better sampler.
	if v.latest <= v.best+float64(v.Tolerance*(v.first-v.best)) {
		v.kept, v.worse = Result{average, step, v.latest}, 0
	} else {
		v.worse++
	}
	// At first the loss has gained too little for a wobble to mean anything.
	v.checks = append(v.checks, measurement{step, v.latest})
	v.stop = (v.worse >= patience || v.onPlateau(step)) && step >= min(v.Updates/5, v.LeastUpdates)
	if !portable.Finite(v.latest) {
		return notFinite(step)
	}
	return nil
}

// onPlateau reports whether the later half of the updates has gained too little, while the loss did not rise either.
func (v *validator) onPlateau(step int) bool {
	const leastUpdates = 400
	if v.Plateau == 0 || step < leastUpdates {
		return false
	}
	before := v.first
	for _, check := range v.checks {
		if 2*check.step <= step {
			before = min(before, check.loss)
		}
	}
	return v.worse == 0 && before-v.best < min(v.Plateau, max(v.best/10, v.Plateau/20))
}

func (v *validator) loss(of Weights) float64 {
	net := newTrainable(of, v.Int16)
	sums := make([]float64, (len(v.rows)+BlockRows-1)/BlockRows)
	v.pool.run(len(sums), func(core, block int) {
		from, worker := block*BlockRows, v.workers[core]
		rows := v.rows[from:min(from+BlockRows, len(v.rows))]
		sums[block] = worker.Loss(worker.forward(net, rows, kernel.Key{Seed: v.Seed, Purpose: kernel.Train}, from))
	})
	total := 0.0
	for _, sum := range sums {
		total += sum
	}
	return total / float64(len(v.rows))
}
