package tabular

import (
	"math/rand/v2"
	"slices"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/mlp"
	"github.com/ebb-sampler/ebb/internal/portable"
)

// calibrate moves the biases of the logits until the network expects each option as often as
// the rows have it. Training that stops early leaves those shares off by up to a percent,
// and so would be the columns of new rows.
func (o *objective) calibrate(w mlp.Weights, rows []int32, random *rand.Rand) {
	const rounds, prior = 2, 0.5
	var activations mlp.Activations
	var inputs kernel.Matrix
	bias, excess := w.Bias(w.Depth), make([]float32, o.options)
	o.expected = make([]float32, o.options)
	for range rounds {
		net := w.Pack()
		clear(o.expected)
		clear(excess)
		for block := range slices.Chunk(rows, mlp.BlockRows) {
			inputs.Resize(len(block), w.Inputs)
			o.Inputs(inputs, mlp.Block{Rows: block, Random: random})
			o.gradient.Resize(len(block), w.Outputs)
			o.evaluate(o.gradient, net.Forward(&activations, inputs, nil))
			kernel.AddRows(excess, o.gradient.Columns(0, o.options))
		}
		for k, expected := range o.expected {
			bias[k] += float32(portable.Log((max(float64(expected-excess[k]), 0) + prior) / (float64(expected) + prior)))
		}
	}
}
