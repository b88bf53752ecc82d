package tabular

import (
	"math"
	"math/rand/v2"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/mlp"
	"github.com/ebb-sampler/ebb/internal/vector"
)

// An objective is the negative log likelihood of one column's cells. It is an [mlp.Objective].
type objective struct {
	likelihood
	net  *network
	data *dataset
	// hide, if not nil, draws which cells of a row are shown.
	hide func(shown []bool, random *rand.Rand)

	observations []observation // of each row of the dataset
	placings     []float32     // the features of each row's anchors

	shown    []bool
	masked   []observed
	gradient kernel.Matrix
}

func newObjective(d *dataset, column int, n *network) *objective {
	frames, about := 1+len(n.anchors), frameFeatures*len(n.anchors)
	o := &objective{
		likelihood: likelihood{head: n.head}, net: n, data: d, shown: make([]bool, d.columns),
		observations: make([]observation, d.rows), placings: make([]float32, d.rows*about),
	}
	all, anchors := make([]observed, d.rows*frames), make([]placed, len(n.anchors))
	for i := range o.observations {
		if d.learns(i, column) {
			o.observations[i].frames = all[i*frames:][:frames]
			n.place(anchors, o.placings[i*about:][:about], d.row(i))
			n.observe(&o.observations[i], d.row(i)[column], anchors)
			o.observations[i].withheld = !d.knownIn(i)[column]
		}
	}
	return o
}

func (o *objective) Inputs(dst kernel.Matrix, b mlp.Block) {
	frames, about := 1+len(o.anchors), frameFeatures*len(o.anchors)
	vector.Resize(&o.seen, len(b.Rows))
	vector.Resize(&o.masked, len(b.Rows)*frames)
	for i, row := range b.Rows {
		o.seen[i] = o.observations[row]
		inputs := dst.Row(i)
		copy(o.net.gather(inputs, o.data.features.Row(int(row))), o.placings[int(row)*about:][:about])
		if o.hide == nil {
			continue
		}
		o.hide(o.shown, b.Random)
		for _, block := range o.net.blocks {
			if !allShown(block.needs, o.shown) {
				clear(inputs[:block.size])
			}
			inputs = inputs[block.size:]
		}
		o.seen[i].frames = append(o.masked[i*frames:i*frames], o.seen[i].frames...)
		for k := range o.anchors {
			if !allShown(o.anchors[k].Columns, o.shown) {
				o.seen[i].frames[k+1] = observed{offset: -1}
				clear(inputs[k*frameFeatures:][:frameFeatures])
			}
		}
	}
}

func (o *objective) Gradient(dst, outputs kernel.Matrix) { o.evaluate(dst, outputs) }

func (o *objective) Loss(outputs kernel.Matrix) (sum float64) {
	o.gradient.Resize(outputs.Rows, outputs.Cols)
	o.evaluate(o.gradient, outputs)
	kernel.Log(o.chances, o.chances)
	for _, logChance := range o.chances {
		sum -= float64(logChance)
	}
	return sum
}

// hider returns what draws the cells that are shown when a column is drawn under given cells.
// Its network needs some columns that come earlier in the order, and some that come later.
func hider(earlier, later []int) func(shown []bool, random *rand.Rand) {
	few := min(0.5, 2/float64(len(earlier)+len(later)))
	return func(shown []bool, random *rand.Rand) {
		var before, after float64 // the shares of the cells that are shown
		switch u := random.Float64(); {
		case u < 0.4: // a few cells are given
			before, after = 1, few
		case u < 0.85: // blanks are being filled
			before, after = 1, math.Sqrt(random.Float64())
			if u < 0.6 {
				before = after
			}
		default: // this cell is given as a range, and is drawn first
			before, after = few, few
		}
		showShare(shown, earlier, before, random)
		showShare(shown, later, after, random)
	}
}

func showShare(shown []bool, columns []int, share float64, random *rand.Rand) {
	var bits uint64
	limit := int(math.Ceil(share * 256))
	for k, j := range columns {
		if k%8 == 0 && share < 1 {
			bits = random.Uint64()
		}
		shown[j], bits = int(uint8(bits)) < limit, bits>>8
	}
}
