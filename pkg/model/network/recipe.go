package network

import (
	"cmp"
	"slices"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/portable"
)

var (
	tableDropout      float32 = 0.05
	ratePower         float64 = 1.5
	averaging         float64 = 8
	optionGain        float32 = 1.5
	components        int     = 6
	componentVariance float32 = 0.4
	componentGap      float32 = 0.85
	sharpest          float32 = 0.01
	numberFeatures    int     = 2 + 10
	numberWeight      float32 = 1
	bumpSpan          float64 = 4.8
	bumpWidth         float64 = 0.6
	tableSigmaMin     float64 = 0.01
	tableSigmaMax     float64 = 40
	tableLevelCentre  float64 = 0.1
	tableLevelScale   float64 = 0.7
	tableGrid         string  = "karras"
	tableSteps        int     = 32
	givenShare        float64 = 0.25
	momentMemory      float32 = 0.95
	rotateRight       bool    = false
	rotateTables      bool    = true
	watchEvery        int     = 4
	improveEvery      int     = 40
	tolerance         float64 = 0.01
	patience          int     = 3
	tableRate         float64 = 0.01
	tableDecay        float64 = 0.1
	beta1             float64 = 0.95
	beta2             float64 = 0.99
)

const (
	maxComponents = 8
	shardRows     = 192
	firstLook     = 10
)

// A recipe is the options with every default chosen.
type recipe struct {
	Options
	shape                 shape
	heldOutRows, examRows int
	shards                int
	dropout               float32
	rotate                bool
	rate, decay           float64
	largestFirst          []int // the layers
}

func newRecipe(c *course, rows int, o Options) (recipe, error) {
	r := recipe{Options: o, rate: 3e-3}
	r.heldOutRows = max(1, min(rows/5, max(rows/20, 200), 4096))
	r.Width, r.Depth = cmp.Or(o.Width, 128), cmp.Or(o.Depth, 4)
	r.Minibatch = cmp.Or(o.Minibatch, 768)
	r.Updates = cmp.Or(o.Updates, min(4000, rows/2+500))
	if !c.codec.IsPoints() {
		r.rotate, r.rate, r.decay = rotateTables, tableRate, tableDecay
		r.dropout = tableDropout
	}
	var err error
	if r.shape, err = newShape(c.head, r.Width, r.Depth); err != nil {
		return r, err
	}
	r.examRows = min(8192, max(r.Updates*r.Minibatch/64, shardRows))
	r.shards = min(2*((r.Minibatch+2*shardRows-1)/(2*shardRows)), 16)
	for l := range r.Depth + 1 {
		r.largestFirst = append(r.largestFirst, l)
	}
	size := func(l int) int { rows, cols := r.shape.layerSize(l); return rows * cols }
	slices.SortStableFunc(r.largestFirst, func(a, b int) int { return size(b) - size(a) })
	return r, nil
}

// adam returns the settings of an update. The rate rises, then falls to zero.
func (r *recipe) adam(step int) kernel.Adam {
	warm := min(float64(step)/float64(min(r.Updates/10+1, 100)), 1)
	return kernel.Adam{
		Step: step, Rate: r.rate * warm * portable.Pow(float64(r.Updates+1-step)/float64(r.Updates), ratePower),
		Beta1: beta1, Beta2: beta2, Epsilon: 1e-8, Decay: r.decay,
		GradientScale: 1 / float64(r.Minibatch), Averaging: averaging / (float64(step-1) + averaging),
	}
}
