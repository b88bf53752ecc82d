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
	// records has, for each row of the dataset, the features of its anchors and then its observation.
	records kernel.Matrix
	// masks, if it has rows, holds factors that hide some of a row's inputs. A block takes a run of them.
	masks kernel.Matrix

	block kernel.Matrix // of observations
}

func newObjective(d *dataset, column int, n *network) *objective {
	about := frameFeatures * len(n.anchors)
	o := &objective{likelihood: likelihood{head: n.head}, net: n, data: d, records: kernel.NewMatrix(d.rows, about+n.observed())}
	anchors := make([]placed, len(n.anchors))
	for i := range d.rows {
		if record := o.records.Row(i); d.learns(i, column) {
			n.place(anchors, record[:about], d.row(i))
			n.observe(record[about:], d.row(i)[column], d.knownIn(i)[column], anchors)
		}
	}
	return o
}

func (o *objective) Inputs(dst kernel.Matrix, b mlp.Block) {
	about := frameFeatures * len(o.anchors)
	o.block.Resize(dst.Rows, o.observed())
	for i, row := range b.Rows {
		record := o.records.Row(int(row))
		copy(o.net.gather(dst.Row(i), o.data.features.Row(int(row))), record[:about])
		copy(o.block.Row(i), record[about:])
	}
	if o.masks.Rows > 0 {
		first := b.Random.IntN(o.masks.Rows - dst.Rows + 1)
		kernel.Mul(vector.Flat(dst), vector.Flat(dst), vector.Flat(o.masks.Slice(first, first+dst.Rows)))
	}
	vector.Transposed(&o.seen, o.block)
	vector.Transposed(&o.placed, dst.Columns(o.net.inputs, dst.Cols))
}

func (o *objective) Gradient(dst, outputs kernel.Matrix) {
	o.evaluate(outputs)
	kernel.Transpose(dst, o.gradient)
}

func (o *objective) Loss(outputs kernel.Matrix) (sum float64) {
	o.evaluate(outputs)
	kernel.Log(o.chances, o.chances)
	for _, logChance := range o.chances {
		sum -= float64(logChance)
	}
	return sum
}

// drawMasks makes the objective hide cells from its network, in the ways that so many calls of hide draw.
func (o *objective) drawMasks(count int, hide func(shown []bool, random *rand.Rand), random *rand.Rand) {
	shown := make([]bool, o.data.columns)
	o.masks = kernel.NewMatrix(max(count, mlp.BlockRows), o.net.shape().Inputs)
	for i := range o.masks.Rows {
		hide(shown, random)
		rest := o.masks.Row(i)
		pass := func(size int, needs []int) {
			if allShown(needs, shown) {
				vector.Fill(rest[:size], 1)
			}
			rest = rest[size:]
		}
		for _, b := range o.net.blocks {
			pass(b.size, b.needs)
		}
		for k := range o.anchors {
			pass(frameFeatures, o.anchors[k].Columns)
		}
	}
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
