package network

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// Limits on training.
const (
	MinRows      = 2
	MaxMinibatch = 1 << 20
	MaxUpdates   = 1 << 30
)

// Options are those of [Train]. A size or length of zero is chosen from the data.
type Options struct {
	Width, Depth int // of the hidden layers
	Updates      int // at most: the held-out rows may stop training sooner
	Minibatch    int // rows in an update
	Seed         uint64

	// SpectralNorm keeps the spectral norm of each matrix at most 1, which bounds
	// [Model.ScoreLipschitz] at a cost in accuracy. It is for points only.
	SpectralNorm bool

	// Progress, if not nil, is called after each update.
	Progress func(Progress)
	// Checkpoint, if not nil, is called with the model as it stands after every
	// CheckpointEvery updates. It does not change the result.
	Checkpoint      func(update int, m *Model)
	CheckpointEvery int
}

// Progress says how far training has come.
type Progress struct {
	Update, Updates int
	// Loss is the latest mean loss of a held-out row. Only its changes mean anything.
	Loss float64
}

func (o Options) validate(f *table.Frame) error {
	switch {
	case f.Rows < MinRows:
		return fmt.Errorf("training needs at least %d rows, and the data has %d", MinRows, f.Rows)
	case o.Updates < 0 || o.Updates > MaxUpdates:
		return fmt.Errorf("the number of updates must be between 1 and %d, not %d", MaxUpdates, o.Updates)
	case o.Minibatch < 0 || o.Minibatch > MaxMinibatch:
		return fmt.Errorf("a minibatch must have between 1 and %d rows, not %d", MaxMinibatch, o.Minibatch)
	case o.SpectralNorm && !f.Schema.IsPoints():
		return errors.New("spectral normalisation is for points: read a numeric table with --points")
	}
	return nil
}

// Train fits a network to a table or to points. It holds some rows out, and
// returns the averaged weights from before their loss began to rise.
func Train(ctx context.Context, f *table.Frame, o Options) (*Model, error) {
	if err := o.validate(f); err != nil {
		return nil, err
	}
	c, err := newCourse(f)
	if err != nil {
		return nil, err
	}
	t, err := newTrainer(c, f.Rows, o)
	if err != nil {
		return nil, err
	}
	return t.run(ctx)
}

type trainer struct {
	*course
	recipe
	deck

	student    *student
	optimisers []*optimiser
	workers    []*worker // one for each core
	gradients  []weights // one for each shard, whatever the number of cores
	minibatch  []int32
	crew       *crew
}

func newTrainer(c *course, rows int, o Options) (*trainer, error) {
	r, err := newRecipe(c, rows, o)
	if err != nil {
		return nil, err
	}
	random := rand.New(rand.NewPCG(o.Seed, uint64(kernel.TrainPick)))
	c.split(rows, r.heldOutRows, random)
	t := &trainer{course: c, recipe: r, deck: deck{rows: slices.Clone(c.train), random: random}}
	t.minibatch = make([]int32, r.Minibatch)

	w := r.shape.randomWeights(o.Seed, c.energy, 0)
	for l, layer := range w.layers {
		optimiser := newOptimiser(layer, r.rotate)
		if o.SpectralNorm {
			optimiser.spectral = newSpectralNorm(w.fanIn(l), layer)
		}
		t.optimisers = append(t.optimisers, optimiser)
	}
	t.student = newStudent(w)
	t.student.dropout = newDropout(r.dropout, r.Width, o.Seed)
	for range r.shards {
		t.gradients = append(t.gradients, r.shape.zeroWeights())
	}
	for range min(runtime.GOMAXPROCS(0), r.shards) {
		t.workers = append(t.workers, newWorker(c, r.shape))
	}
	t.crew = newCrew(len(t.workers))
	return t, nil
}

func (t *trainer) run(ctx context.Context) (*Model, error) {
	w := newWatch(t)
	for step := 1; step <= t.Updates && !w.enough; step++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if !t.update(step) || !w.look(step) {
			return nil, fmt.Errorf("training stopped at update %d, as the loss is no longer finite", step)
		}
		if t.Progress != nil {
			t.Progress(Progress{step, t.Updates, w.latest})
		}
		if t.Checkpoint != nil && t.CheckpointEvery > 0 && step%t.CheckpointEvery == 0 {
			t.Checkpoint(step, t.model(t.averaged(), step))
		}
	}
	return t.model(w.kept, w.keptStep), nil
}

func (t *trainer) model(w weights, updates int) *Model {
	history := History{Rows: len(t.train) + len(t.heldOut), HeldOut: len(t.heldOut), Updates: updates, Planned: t.Updates}
	return newModel(t.codec, t.head, w, history)
}

// update takes one step, and reports whether its gradient was finite.
func (t *trainer) update(step int) bool {
	t.deal(t.minibatch)
	key := kernel.Key{Seed: t.Seed, Purpose: kernel.Train, Step: uint32(step)}
	t.crew.run(t.shards, func(core, shard int) {
		sum, worker := t.gradients[shard], t.workers[core]
		for _, layer := range sum.layers {
			clear(layer.Data)
		}
		from, end := shard*t.Minibatch/t.shards, (shard+1)*t.Minibatch/t.shards
		for ; from < end; from += shardRows {
			worker.forward(t.student, t.minibatch[from:min(from+shardRows, end)], key, from)
			worker.backward(t.student, sum)
		}
	})

	var failed atomic.Bool
	adam := t.adam(step)
	t.crew.run(len(t.optimisers), func(_, task int) {
		l := t.largestFirst[task]
		sum := t.gradients[0].layers[l]
		for shards := range slices.Chunk(t.gradients[1:], 4) {
			terms := append(make([]kernel.Term, 0, 5), term(1, sum.Data))
			for _, g := range shards {
				terms = append(terms, term(1, g.layers[l].Data))
			}
			kernel.Combine(sum.Data, terms...)
		}
		if !t.optimisers[l].update(t.student.layers[l], sum, adam) {
			failed.Store(true)
		}
		t.student.repack(l)
	})
	return !failed.Load()
}

// averaged returns a copy of the running average of the weights.
func (t *trainer) averaged() weights {
	w := t.shape.zeroWeights()
	for l, o := range t.optimisers {
		o.averaged(w.layers[l])
	}
	return w
}
