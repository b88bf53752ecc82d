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
	leastUpdates int
	maxInputs    int // features that one network reads
}

func newRecipe(d *dataset, o Options) *recipe {
	r := &recipe{Options: o, data: d}
	var width int
	switch {
	case d.rows < 3000:
		width, r.octaves = 32, 1
	case d.rows < 15000:
		width, r.octaves = 64, 2
	default:
		width, r.octaves = 64, 3
	}
	r.maxInputs, r.leastUpdates = 640, 900
	if d.columns > 64 { // a wide table's memory and time grow with its columns, not with their square
		r.octaves, r.maxInputs, r.leastUpdates, width = min(r.octaves, d.rows/10000), 128, 200, width/2
	}
	r.Width, r.Depth = cmp.Or(o.Width, width), cmp.Or(o.Depth, 3)
	r.Minibatch = cmp.Or(o.Minibatch, min(max(d.rows/4, mlp.BlockRows/4), mlp.BlockRows))
	return r
}

// newJob returns the training of a network for a column, which may read some others.
func (r *recipe) newJob(l *layout, column int, others []int, anchors []anchor, anyOrder bool) *job {
	d := r.data
	s, room := spec{Anchors: anchors, Width: r.Width, Depth: r.Depth}, r.maxInputs
	for _, j := range others {
		size := 0
		for _, k := range l.needing[j] {
			if l.blocks[k].column == j {
				size += l.blocks[k].size
			}
		}
		if size <= room {
			s.Reads, room = append(s.Reads, j), room-size
		}
	}
	slices.SortFunc(s.Reads, func(a, b int) int { return d.place[a] - d.place[b] })
	seed := r.Seed + uint64(2*column+1)*0x9e3779b97f4a7c15
	c := mlp.Config{
		Training: d.rowsOf(d.training, column), Validation: d.rowsOf(d.validation, column),
		Seed: seed, Random: rand.New(rand.NewPCG(seed, uint64(kernel.TrainPick))),
		Minibatch: r.Minibatch, Shards: 1, Rate: 0.004,
		Tolerance: 0.005, Forgetting: 4, Finish: 0.5, LeastUpdates: 100,
	}
	if d.rows < 4*mlp.BlockRows { // no held-out row checks the finish, in which so few rows would be memorised
		c.Finish = 0.1
	}
	if d.rows >= 3000 { // fewer rows stay in cache
		c.Run = 16
	}
	c.ValidationRows = len(c.Validation)
	if anyOrder {
		c.ValidationRows = max(c.ValidationRows, min(4*c.ValidationRows, 1536))
	}
	unused := column < d.table.Context || anyOrder && d.table.Chained
	if unused || len(s.Reads) == 0 || !varies(l.marginals[column]) || len(c.Training) == 0 || len(c.Validation) == 0 {
		s = spec{}
	}
	n := newNetwork(l, column, s)
	// With many rows for each input, a network is limited by how exactly it can be fitted. With few, by what it
	// memorises. A level tells far less than a number does, so its rows are always few.
	c.Rotate = n.Rest != nil && len(c.Training) >= 100*n.inputs
	if !c.Rotate {
		c.Dropout = 0.1
	} else if len(c.Training) >= 200*n.inputs {
		c.Rate *= 2
	}
	return &job{data: d, layout: l, column: column, anyOrder: anyOrder, net: n, config: c}
}

// rowCost returns about the multiply-adds, a third of them forwards, in the time that a row takes to learn from.
func rowCost(s mlp.Shape) float64 { return float64(3*s.Count() + 300*s.Outputs + 50*s.Inputs) }

// updates returns the length of a job whose work is not capped.
func (r *recipe) updates(j *job) int {
	const passes, leastPasses, enough = 60, 20, 8000
	pass := float64(r.data.rows) / mlp.BlockRows
	updates := passes * pass
	if j.config.Rotate { // nothing but its length limits such a network
		updates *= min(max(float64(r.data.rows)/float64(100*j.net.inputs), 1), 3)
	}
	updates = min(updates, max(enough, leastPasses*pass))
	if j.anyOrder {
		updates /= 3
	}
	return max(int(updates), r.leastUpdates)
}

// setLengths gives each network its updates, within a budget of work for them all.
func (r *recipe) setLengths(jobs []*job) error {
	const budget = 4e12 // multiply-adds: under a minute of two fast cores, if no network stops early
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
	if weights > mlp.MaxWeights {
		return fmt.Errorf("networks of %d weights in all are over the limit of %d: lower the width or depth, or drop columns", weights, mlp.MaxWeights)
	}
	for _, j := range jobs {
		j.config.Updates = cmp.Or(r.Updates, max(int(float64(j.config.Updates)*min(1, budget/work)), 40))
	}
	return nil
}
