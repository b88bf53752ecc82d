package tabular

import (
	"math/rand/v2"
	"slices"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/mlp"
	"github.com/ebb-sampler/ebb/internal/portable"
)

// calibrate moves the biases of the logits until the network expects each option as often as
// the rows have it. Training that stops early leaves those shares off by up to a percent. It also
// leaves a little mass far from a close anchor, and so a few wild rows.
func (o *objective) calibrate(w mlp.Weights, rows []int32, random *rand.Rand) {
	const rounds = 2
	var activations mlp.Activations
	var inputs kernel.Matrix
	o.shares = new(kernel.Matrix)
	for range rounds {
		net, options := w.Pack(), make([]balance, o.options)
		var unanchored balance // the marginal's components, in the rows that have an anchor
		for block := range slices.Chunk(rows, mlp.BlockRows) {
			inputs.Resize(len(block), w.Inputs)
			o.Inputs(inputs, mlp.Block{Rows: block, Random: random})
			o.gradient.Resize(len(block), w.Outputs)
			o.evaluate(o.gradient, net.Forward(&activations, inputs, nil))
			for i, seen := range o.seen {
				shares, excess := o.shares.Row(i), o.gradient.Row(i)
				anchored := slices.ContainsFunc(seen.frames[1:], func(f observed) bool { return f.open })
				for k := range options {
					options[k].add(shares[k], excess[k])
					if anchored && o.isUnanchored(k) {
						unanchored.add(shares[k], excess[k])
					}
				}
			}
		}
		o.shift(w.Bias(w.Depth), options, unanchored)
	}
}

func (h *head) isUnanchored(option int) bool {
	return option >= h.firstComponent && h.anchorOf(option-h.firstComponent) < 0
}

// shift corrects the biases. Rows with no anchor share the marginal's, so it is the anchors' that rise against it.
func (h *head) shift(bias []float32, options []balance, unanchored balance) {
	var all balance
	for k, b := range options {
		if h.isUnanchored(k) {
			all.expected, all.found = all.expected+b.expected, all.found+b.found
		}
	}
	rise := float32(0)
	if unanchored.expected < all.expected/4 {
		rise = all.correction() - unanchored.correction()
	}
	for k, b := range options {
		bias[k] += b.correction()
		if k >= h.firstOffset && !h.isUnanchored(k) {
			bias[k] += max(rise, 0)
		}
	}
}

// A balance is how often some options were expected, and how often they were found.
type balance struct{ expected, found float64 }

func (b *balance) add(share, excess float32) {
	b.expected += float64(share)
	b.found += float64(share - excess)
}

// correction returns the logarithm of the factor that would even the balance.
func (b balance) correction() float32 {
	const prior = 0.02
	return float32(portable.Log((max(b.found, 0) + prior) / (b.expected + prior)))
}
