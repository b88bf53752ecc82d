package network

import (
	"cmp"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/kernel"
)

// A recipe is the options with every default chosen. Each follows from the data's
// size and columns, and none from the clock or the number of cores.
type recipe struct {
	Options
	shape                 shape
	heldOutRows, examRows int
	shards                int
	largestFirst          []int // the layers

	rotate  bool
	rate    float64
	dropout float32
}

func newRecipe(c *course, rows int, o Options) (recipe, error) {
	r := recipe{Options: o}
	width, depth := defaultSize(c, rows)
	r.Width, r.Depth = cmp.Or(o.Width, width), cmp.Or(o.Depth, depth)
	var err error
	if r.shape, err = newShape(c.head, r.Width, r.Depth); err != nil {
		return r, err
	}
	r.Minibatch = cmp.Or(o.Minibatch, 2*shardRows*min(1+rows/2000, 1+(width+127)/128))
	r.Updates = cmp.Or(o.Updates, defaultUpdates(r.shape, c.codec.Dim(), rows, r.Minibatch))
	r.shards = min(2*((r.Minibatch+2*shardRows-1)/(2*shardRows)), 16)
	r.heldOutRows = max(1, min(rows/5, max(rows/50, 200), 4096))
	r.examRows = min(6144, max(r.Updates*min(r.Minibatch, 1024)/128, shardRows))

	// Rotating costs as much as 2·width/3 more rows in each update. Tables, whose
	// inputs differ widely in scale, are always worth it.
	r.rotate = !c.codec.IsPoints() || r.Minibatch >= 3*r.Width
	r.rate = float64(0.005 * min(1, 128/float64(r.Width)))
	if !c.codec.IsPoints() {
		// There is no weight decay: it, and dropout less so, makes rare values rarer.
		if rows < 5000 {
			r.dropout = 0.2
		} else {
			r.rate *= 2
		}
	}

	for l := range r.Depth + 1 {
		r.largestFirst = append(r.largestFirst, l)
	}
	size := func(l int) int { rows, cols := r.shape.layerSize(l); return rows * cols }
	slices.SortStableFunc(r.largestFirst, func(a, b int) int { return size(b) - size(a) })
	return r, nil
}

// defaultSize grows with the rows, which limit what can be learnt, and keeps the
// layers wider than the number of things in a row.
func defaultSize(c *course, rows int) (width, depth int) {
	switch {
	case rows < 2000:
		width, depth = 64, 3
	case rows < 15000:
		width, depth = 96, 3
	case rows < 100000:
		width, depth = 128, 4
	default:
		width, depth = 192, 4
	}
	return max(width, min(int(c.energy)*3/64*32, 384)), depth
}

// defaultUpdates makes a number of passes over the rows, fewer where they are
// few for their width and so sooner memorised, within a budget of work.
func defaultUpdates(s shape, dim, rows, minibatch int) int {
	passes := min(max(float64(rows)/float64(dim), 50), 450)
	// A row costs its weights, and about 150 of them for each input and output.
	// The budget is then about 20 s of two fast cores, and twice that for large tables.
	cost := float64(s.count() + 150*(s.inputs+s.outputs))
	budget := 1.2e12 * min(max(math.Sqrt(float64(rows)/50000), 1), 2)
	wanted := max(passes*float64(rows)/float64(minibatch), 1500)
	return int(max(min(wanted, budget/cost/float64(minibatch)), 100))
}

// adam returns the settings of an update. The rate rises, then falls to zero, and
// the average covers about the last sixteenth of the updates so far.
func (r *recipe) adam(step int) kernel.Adam {
	warm := min(float64(step)/float64(min(r.Updates/10+1, 100)), 1)
	left := float64(r.Updates+1-step) / float64(r.Updates)
	return kernel.Adam{
		Step: step, Rate: r.rate * warm * left * math.Sqrt(left),
		Beta1: 0.95, Beta2: 0.99, Epsilon: 1e-8,
		GradientScale: 1 / float64(r.Minibatch), Averaging: 16 / float64(step+15),
	}
}
