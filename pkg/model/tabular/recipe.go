package tabular

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/mlp"
)

// A recipe is the options with every default chosen. Each follows from the data's size
// and columns, and none from the clock or the number of cores.
type recipe struct {
	Options
	data         *dataset
	octaves      int // of the waves along a number's rank
	width        int // of most networks
	leastUpdates int
	maxInputs    int // features that one network reads
}

// A table is wide beyond so many columns. Its memory and time then grow with them, not with their square.
const wideColumns = 64

// Fewer held-out rows than this cannot tell a plateau, or a small gain, from their noise.
const ampleValidation = 600

func newRecipe(d *dataset, o Options) *recipe {
	r := &recipe{Options: o, data: d, octaves: 3, width: 32, maxInputs: 640, leastUpdates: 900}
	switch {
	case d.rows < 3000:
		r.octaves = 1
	case d.rows < 15000:
		r.octaves = 2
	}
	if d.columns > wideColumns {
		r.octaves, r.maxInputs, r.leastUpdates = min(r.octaves, d.rows/10000), min(max(d.rows/4, 48), 128), 150
		if d.rows < 3000 {
			r.width = 16
		}
	}
	r.Depth = cmp.Or(o.Depth, 3)
	r.Minibatch = cmp.Or(o.Minibatch, min(max(d.rows/4, mlp.BlockRows/4), mlp.BlockRows))
	return r
}

// newNetwork returns an untrained network for a column, which reads the first of some others. Unless its
// size was asked for, it shrinks until it has no more than its share of the weights that a model may have.
func (r *recipe) newNetwork(l *layout, column int, others []int, anchors []anchor) *network {
	s := spec{Anchors: anchors, Width: cmp.Or(r.Width, r.width), Depth: r.Depth}
	for room := r.maxInputs; ; room, s.Width = room*3/4, max(s.Width*3/4, 4) {
		s.Reads = l.fitting(others, room)
		if len(s.Reads) == 0 {
			return newNetwork(l, column, spec{})
		}
		slices.SortFunc(s.Reads, func(a, b int) int { return r.data.place[a] - r.data.place[b] })
		n := newNetwork(l, column, s)
		if r.Width == 0 && r.isRich(n) {
			n.Width *= 2
		}
		if r.Width != 0 || r.Depth > 3 || n.shape().Count() <= mlp.MaxWeights/(2*r.data.columns) {
			return n
		}
	}
}

// isRich reports whether a network has so many rows for each input that only its size and the length of
// its training limit it, as with a latitude that follows from a longitude. Others soon memorise their rows.
func (r *recipe) isRich(n *network) bool {
	return n.Rest != nil && r.data.rows >= 3000 && r.data.rows >= 500*n.inputs
}

// newJob returns the training of a network for a column, which may read some others.
func (r *recipe) newJob(l *layout, column int, others []int, anchors []anchor, anyOrder bool) *job {
	d := r.data
	if column < d.table.Context || !varies(l.marginals[column]) || !d.learnsAny(d.training, column) || !d.learnsAny(d.validation, column) {
		others = nil
	}
	n, seed := r.newNetwork(l, column, others, anchors), r.Seed+uint64(2*column+1)*0x9e3779b97f4a7c15
	c := mlp.Config{
		Seed: seed, Random: rand.New(rand.NewPCG(seed, uint64(kernel.TrainPick))),
		Minibatch: r.Minibatch, Shards: 1, Rate: 0.008,
		Tolerance: 0.005, Forgetting: 4, Finish: 0.4, LeastUpdates: 100,
	}
	if d.rows < 3000 && d.columns <= wideColumns { // a small table is soon learnt, and keeps finer detail at a lower rate
		c.Rate, c.Finish = c.Rate/2, 0.5
	}
	if d.rows < 4*mlp.BlockRows { // no held-out row checks the finish, in which so few rows would be memorised
		c.Finish = 0.1
	}
	if len(d.validation) >= ampleValidation {
		c.Plateau = 0.001
	}
	// With many rows for each input, a network is limited by how exactly it can be fitted. With few, by what it
	// memorises. A level tells far less than a number does, so its rows are always few.
	switch rows := len(d.rowsOf(d.training, column)); {
	case n.Rest == nil || rows < 100*n.inputs:
		c.Dropout, c.Rotate = 0.1, d.rows >= 3000 && d.columns <= wideColumns && n.inputs <= 160 // rotating more would cost more than it saves
	case rows < 200*n.inputs && n.inputs >= 100: // it would begin to memorise before it had learnt the finer detail
		c.Dropout, c.Rotate = 0.05, true
	case rows >= 200*n.inputs && !r.isRich(n):
		c.Rotate, c.Rate = true, 2*c.Rate
	default:
		c.Rotate = true
	}
	if d.rows >= 3000 { // fewer rows stay in cache
		c.Run = 16
	}
	return &job{data: d, layout: l, column: column, anyOrder: anyOrder, net: n, config: c}
}

// rowCost returns about the multiply-adds, a third of them forwards, in the time that a row takes to learn from.
func rowCost(s mlp.Shape) float64 { return float64(3*s.Count() + 300*s.Outputs + 50*s.Inputs) }

// updates returns the length of a job whose work is not capped.
func (r *recipe) updates(j *job) int {
	const passes, leastPasses, enough = 24, 8, 3200
	pass := float64(r.data.rows) / mlp.BlockRows
	updates := passes * pass
	if j.config.Dropout == 0 { // nothing but its length limits such a network
		updates *= min(max(float64(r.data.rows)/float64(100*j.net.inputs), 1), 3)
	}
	updates = min(updates, max(enough, leastPasses*pass))
	if r.isRich(j.net) {
		updates *= 2.5
	}
	if j.anyOrder {
		updates /= 2
	}
	return max(int(updates), r.leastUpdates)
}

// setLengths gives the networks in order, or those in any order, their updates within a budget of work.
func (r *recipe) setLengths(jobs []*job) error {
	const budget = 1.2e12 // multiply-adds: ten seconds of two fast cores, if no network stops early
	work, weights := 0.0, 0
	for _, j := range jobs {
		if j.net.Width == 0 {
			continue
		}
		if err := j.net.shape().Validate(); err != nil {
			return err
		}
		j.config.Updates = r.updates(j)
		work, weights = work+j.work(), weights+j.net.shape().Count()
	}
	if weights > mlp.MaxWeights/2 {
		return fmt.Errorf("networks of about %d weights in all are over the limit of %d: lower the width or depth, or drop columns", 2*weights, mlp.MaxWeights)
	}
	for _, j := range jobs {
		j.config.Updates = cmp.Or(r.Updates, max(int(float64(j.config.Updates)*min(1, budget/work)), 40))
	}
	return nil
}
