package tabular

import (
	"math/rand/v2"
	"slices"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/mlp"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/internal/vector"
)

// maxDiscount is far more than calibration can reach.
const maxDiscount = 1000

// calibrate moves the biases of the logits until the network expects each option as often as
// the rows have it. Training that stops early leaves those shares off by up to a percent. It also
// leaves a little mass far from a close anchor, and so a few wild rows. The network's discount takes that away.
func (o *objective) calibrate(w mlp.Weights, rows []int32, random *rand.Rand) {
	const rounds = 2
	var activations mlp.Activations
	var inputs kernel.Matrix
	o.shares = new(kernel.Matrix)
	ones := slices.Repeat([]float32{1}, mlp.BlockRows)
	for range rounds {
		net, options := w.Pack(), make([]balance, o.options)
		var unanchored balance // the marginal's components, in the rows that have an anchor
		for block := range slices.Chunk(rows, mlp.BlockRows) {
			inputs.Resize(len(block), w.Inputs)
			o.Inputs(inputs, mlp.Block{Rows: block, Random: random})
			o.evaluate(net.Forward(&activations, inputs, nil))
			anchored := o.anchored()
			for k := range options {
				options[k].add(o.shares.Row(k), o.gradient.Row(k), ones[:len(block)])
			}
			for k := o.firstComponent; k < o.firstAnchored(); k++ {
				unanchored.add(o.shares.Row(k), o.gradient.Row(k), anchored)
			}
		}
		o.discount += o.shift(w.Bias(w.Depth), options, unanchored)
	}
	o.net.Discount = o.discount
}

// anchored returns 1 for each cell of the block that has an anchor, and 0 for the others.
func (l *likelihood) anchored() []float32 {
	clear(l.scratch)
	for k := range l.anchors {
		for i, there := range l.placed.Row(k * frameFeatures) {
			l.scratch[i] = max(l.scratch[i], there)
		}
	}
	return l.scratch
}

// shift corrects the biases. Rows with no anchor share them, so it returns what the marginal's components
// must lose besides in the rows that have one. Raising the anchors' biases instead would crowd out blanks and atoms.
func (h *head) shift(bias []float32, options []balance, unanchored balance) (discount float32) {
	var all balance
	for k, b := range options {
		bias[k] += b.correction()
		if k >= h.firstComponent && k < h.firstAnchored() {
			all.expected, all.found = all.expected+b.expected, all.found+b.found
		}
	}
	if unanchored.expected >= all.expected/4 {
		return 0
	}
	return max(all.correction()-unanchored.correction(), 0)
}

// A balance is how often some options were expected, and how often they were found.
type balance struct{ expected, found float64 }

func (b *balance) add(shares, excesses, weights []float32) {
	expected := vector.Dot(shares, weights)
	b.expected += expected
	b.found += expected - vector.Dot(excesses, weights)
}

// correction returns the logarithm of the factor that would even the balance.
func (b balance) correction() float32 {
	const prior = 0.02
	return float32(portable.Log((max(b.found, 0) + prior) / (b.expected + prior)))
}
