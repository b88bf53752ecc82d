package network

import (
	"cmp"
	"math"
	"math/rand/v2"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/mlp"
)

// recipe chooses every default, and splits the rows. Each choice follows from the
// data's size and columns, and none from the clock or the number of cores.
func recipe(d *dataset, rows int, o Options) (mlp.Shape, mlp.Config, error) {
	const block = mlp.BlockRows
	width, depth := defaultSize(d, rows)
	s := d.head.shape(cmp.Or(o.Width, width), cmp.Or(o.Depth, depth))
	c := mlp.Config{
		NewObjective: d.newObjective, Seed: o.Seed, SpectralNorm: o.SpectralNorm, Tolerance: 0.02, Forgetting: 16, LeastUpdates: 1000,
		Random: rand.New(rand.NewPCG(o.Seed, uint64(kernel.TrainPick))),
	}
	if err := s.Validate(); err != nil {
		return s, c, err
	}
	c.Minibatch = cmp.Or(o.Minibatch, 2*block*min(1+rows/2000, 1+(width+127)/128))
	// Fine structure takes twice as long to learn, and more rows to tell from memorising.
	effort, heldOut := 1, rows/50
	if d.fine {
		effort, heldOut = 2, rows/12
	}
	c.Updates = cmp.Or(o.Updates, int(min(float64(effort), affordable(d.head, s))*float64(defaultUpdates(s, d.codec.Dim(), rows, c.Minibatch))))
	c.Shards = min(2*((c.Minibatch+2*block-1)/(2*block)), 16)
	c.Training, c.Validation = d.split(rows, max(1, min(rows/5, max(heldOut, 200), 4096)), c.Random)
	c.ValidationRows = min(6144, max(c.Updates*min(c.Minibatch, 1024)/128, block))

	c.Int16 = s.Width >= leastInt16Width
	// Rotating costs as much as 2·width/3 more rows in each update.
	c.Rotate = c.Minibatch >= 3*s.Width
	c.Rate = float64(0.005 * float64(effort) * min(1, 128/float64(s.Width)))
	if d.fine && rows >= 5000 {
		// Among dense rows, edges still sharpen once the held-out loss has begun to creep up.
		c.Tolerance = 0.08
	}
	return s, c, nil
}

// defaultSize grows with the rows, which limit what can be learnt, and keeps the
// layers wider than the number of things in a row.
func defaultSize(d *dataset, rows int) (width, depth int) {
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
	return max(width, min(int(d.energy)*3/64*32, 384)), depth
}

// defaultUpdates makes a number of passes over the rows, fewer where they are
// few for their width and so sooner memorised, within a budget of work.
func defaultUpdates(s mlp.Shape, dim, rows, minibatch int) int {
	passes := min(max(float64(rows)/float64(dim), 50), 450)
	// The budget is about 20 s of two fast cores, and twice that for large tables.
	budget := 1.2e12 * min(max(math.Sqrt(float64(rows)/50000), 1), 2)
	wanted := max(passes*float64(rows)/float64(minibatch), 1500)
	return int(max(min(wanted, budget/rowCost(s)/float64(minibatch)), 100))
}

// rowCost is that of training on a row: its weights, and about 150 of them for each input and output.
func rowCost(s mlp.Shape) float64 { return float64(s.Count() + 150*(s.Inputs+s.Outputs)) }

// affordable returns the multiple of the usual updates that, with the cost of the
// groups, takes 2.3 times the usual work.
func affordable(h *pointsHead, s mlp.Shape) float64 {
	groups := (len(h.groups) - 1) * len(h.variance) * (300 + 100*int(h.waves))
	return 2.3 * rowCost(s) / (rowCost(s) + float64(groups))
}
