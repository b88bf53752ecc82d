package mlp

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/vector"
)

// A Config says how to train.
type Config struct {
	NewObjective         func() Objective
	Training, Validation []int32 // rows of the dataset
	ValidationRows       int     // the validation set is repeated or cut to this length

	Seed   uint64
	Random *rand.Rand // shuffles the rows

	Updates int // at most: the validation set may stop training sooner
	// LeastUpdates are made before the validation set may stop training, or a fifth of all if that is less.
	LeastUpdates int
	Minibatch    int
	Run          int // if above 1, rows are shuffled in runs of so many, which are quicker to read. Training must be in a random order.
	Shards       int // parts of a minibatch that cores can take at once
	Rate         float64
	Dropout      float32
	// Forgetting sets the running average of the weights to about the last 1/Forgetting of the updates.
	Forgetting float64
	// Finish is how much longer to train from the kept weights, as a share of the updates behind
	// them. Those updates take all rows, the validation set too, with no dropout and at a rate that falls to zero.
	Finish float64
	// Tolerance is the share of its gain that the validation loss may give back and not count as worse.
	Tolerance float64
	// Plateau, if above 0, stops training once twice the updates have lowered the validation loss by less. It is for a
	// loss that cannot be negative: one that is near 0 goes on while it falls by a tenth.
	Plateau float64

	Rotate       bool // runs Adam in the eigenvectors of each layer's gradient moment
	Int16        bool // does the products between hidden layers in 16-bit integers; the weights stay in float32
	SpectralNorm bool // keeps the spectral norm of each matrix at most 1

	// AfterUpdate, if not nil, gets the latest validation loss, and a function that
	// returns the weights as they stand.
	AfterUpdate func(update int, loss float64, weights func() Weights)
}

// A Result is the averaged weights from before the validation loss began to rise.
type Result struct {
	Weights Weights
	Updates int     // behind them
	Loss    float64 // their mean over the validation set
}

// Limits on training.
const (
	minRows      = 2
	maxMinibatch = 1 << 20
	maxUpdates   = 1 << 30
)

// CheckLength refuses too few rows, and a user's number of updates or minibatch that is out of range. Zero passes for both.
func CheckLength(rows, updates, minibatch int) error {
	switch {
	case rows < minRows:
		return fmt.Errorf("training needs at least %d rows, and the data has %d", minRows, rows)
	case updates < 0 || updates > maxUpdates:
		return fmt.Errorf("the number of updates must be between 1 and %d, not %d", maxUpdates, updates)
	case minibatch < 0 || minibatch > maxMinibatch:
		return fmt.Errorf("a minibatch must have between 1 and %d rows, not %d", maxMinibatch, minibatch)
	}
	return nil
}

// Train starts from w, which it changes.
func Train(ctx context.Context, w Weights, c Config) (Result, error) {
	t := newTrainer(w, c)
	v := newValidator(t)
	for step := 1; step <= t.Updates && !v.stop; step++ {
		if err := ctx.Err(); err != nil {
			return Result{}, err
		}
		if err := t.update(step); err != nil {
			return Result{}, err
		}
		if err := v.check(step); err != nil {
			return Result{}, err
		}
		if t.AfterUpdate != nil {
			t.AfterUpdate(step, v.latest, t.averaged)
		}
	}
	return t.finish(ctx, v.kept)
}

// finish goes on from the kept weights, as [Config].Finish says.
func (t *trainer) finish(ctx context.Context, kept Result) (Result, error) {
	c := t.Config
	c.Updates = int(c.Finish * float64(kept.Updates))
	if c.Updates == 0 {
		return kept, nil
	}
	c.Training, c.Seed, c.Dropout = slices.Concat(c.Training, c.Validation), c.Seed+1, 0
	c.Rate *= 0.5 * max(float64(t.Updates-kept.Updates)/float64(t.Updates), 0.2)
	t = newTrainer(kept.Weights, c)
	for step := 1; step <= c.Updates; step++ {
		if err := cmp.Or(ctx.Err(), t.update(step)); err != nil {
			return Result{}, err
		}
	}
	kept.Weights = t.averaged()
	return kept, nil
}

func notFinite(step int) error {
	return fmt.Errorf("training stopped at update %d, as the loss is no longer finite", step)
}

type trainer struct {
	Config
	net          *trainable
	optimisers   []*optimiser
	largestFirst []int     // the layers
	workers      []*worker // one for each core
	gradients    []Weights // one for each shard, whatever the number of cores
	pool         *pool

	shuffled, minibatch []int32
	next                int // in shuffled
}

func newTrainer(w Weights, c Config) *trainer {
	t := &trainer{Config: c, shuffled: slices.Clone(c.Training), minibatch: make([]int32, c.Minibatch)}
	for l, layer := range w.Layers {
		optimiser := newOptimiser(layer, c.Rotate)
		if c.SpectralNorm {
			optimiser.spectral = newSpectralNorm(w.FanIn(l), layer)
		}
		t.optimisers, t.largestFirst = append(t.optimisers, optimiser), append(t.largestFirst, l)
	}
	slices.SortStableFunc(t.largestFirst, func(a, b int) int { return len(w.Layers[b].Data) - len(w.Layers[a].Data) })
	t.net = newTrainable(w, c.Int16)
	t.net.dropout = newDropout(c.Dropout, w.Width, max(c.Updates, 1), c.Seed)
	for range c.Shards {
		t.gradients = append(t.gradients, w.Zero())
	}
	for range min(runtime.GOMAXPROCS(0), c.Shards) {
		t.workers = append(t.workers, newWorker(c.NewObjective(), w.Shape))
	}
	t.pool = newPool(len(t.workers))
	return t
}

// nextMinibatch takes rows in a new random order on each pass over them.
func (t *trainer) nextMinibatch() {
	if t.Run > 1 {
		t.nextRuns()
		return
	}
	for i := range t.minibatch {
		rest := t.shuffled[t.next:]
		k := t.Random.IntN(len(rest))
		rest[0], rest[k] = rest[k], rest[0]
		t.minibatch[i], t.next = rest[0], (t.next+1)%len(t.shuffled)
	}
}

// update takes one step.
func (t *trainer) update(step int) error {
	t.nextMinibatch()
	key := kernel.Key{Seed: t.Seed, Purpose: kernel.Train, Step: uint32(step)}
	t.pool.run(t.Shards, func(core, shard int) {
		sum, worker := t.gradients[shard], t.workers[core]
		for _, layer := range sum.Layers {
			clear(layer.Data)
		}
		from, end := shard*t.Minibatch/t.Shards, (shard+1)*t.Minibatch/t.Shards
		for ; from < end; from += BlockRows {
			worker.forward(t.net, t.minibatch[from:min(from+BlockRows, end)], key, from)
			worker.backward(t.net, sum)
		}
	})
	var failed atomic.Bool
	adam := t.adam(step)
	t.pool.run(len(t.optimisers), func(_, task int) {
		l := t.largestFirst[task]
		sum := t.gradients[0].Layers[l]
		for shards := range slices.Chunk(t.gradients[1:], 4) {
			terms := append(make([]kernel.Term, 0, 5), vector.Term(1, sum.Data))
			for _, g := range shards {
				terms = append(terms, vector.Term(1, g.Layers[l].Data))
			}
			kernel.Combine(sum.Data, terms...)
		}
		finite := t.optimisers[l].update(t.net.Layers[l], sum, adam)
		failed.CompareAndSwap(false, !finite)
		t.net.repack(l)
	})
	if failed.Load() {
		return notFinite(step)
	}
	return nil
}

// adam returns the settings of an update. The rate rises, then falls to zero.
func (c *Config) adam(step int) kernel.Adam {
	warm := min(float64(step)/float64(min(c.Updates/10+1, 100)), 1)
	left := float64(c.Updates+1-step) / float64(c.Updates)
	return kernel.Adam{
		Step: step, Rate: c.Rate * warm * left * math.Sqrt(left),
		Beta1: 0.95, Beta2: 0.99, Epsilon: 1e-8,
		GradientScale: 1 / float64(c.Minibatch), Averaging: c.Forgetting / (float64(step-1) + c.Forgetting),
	}
}

// averaged returns a copy of the running average of the weights.
func (t *trainer) averaged() Weights {
	w := t.net.Zero()
	for l, o := range t.optimisers {
		o.averaged(w.Layers[l])
	}
	return w
}
