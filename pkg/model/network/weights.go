package network

import (
	"fmt"
	"math"

	"github.com/ebb-sampler/ebb/internal/kernel"
)

// A shape is the size of a perceptron: depth hidden SiLU layers and a linear one.
type shape struct {
	inputs, width, depth, outputs int
	residual                      bool // each hidden layer but the first adds to its input
	direct                        int  // the first so many inputs also reach the last layer
}

// maxDirect is the most inputs that reach the last layer directly. Shares of
// options that repeat each other come out too low without that exact linear path,
// but it costs the square of their number.
const maxDirect = 448

func newShape(h head, width, depth int) (shape, error) {
	s := shape{width: width, depth: depth}
	s.inputs, s.outputs = h.sizes()
	if t, ok := h.(*tableHead); ok {
		s.residual = true
		if n := len(t.logPrior) + len(t.numbers); n <= maxDirect { // the options, and the numbers' means
			s.direct = n
		}
	}
	switch {
	case width < 1 || width > MaxWidth:
		return s, fmt.Errorf("a width of %d is not between 1 and %d", width, MaxWidth)
	case depth < 1 || depth > MaxDepth:
		return s, fmt.Errorf("a depth of %d is not between 1 and %d", depth, MaxDepth)
	case s.count() > MaxWeights:
		return s, fmt.Errorf("a network of %d weights is over the limit of %d: lower the width or depth, or drop columns", s.count(), MaxWeights)
	}
	return s, nil
}

// layerSize returns the rows and columns of a layer in [weights].
func (s shape) layerSize(l int) (rows, cols int) {
	rows, cols = s.width+1, s.width
	if l == 0 {
		rows = s.inputs + levelFeatures + 1
	}
	if l == s.depth {
		rows, cols = rows+s.direct, s.outputs
	}
	return rows, cols
}

func (s shape) count() int {
	n := 0
	for l := range s.depth + 1 {
		rows, cols := s.layerSize(l)
		n += rows * cols
	}
	return n
}

// weights hold each layer as one matrix, with a row for each input and then a row
// of biases. The first layer's inputs end with the features of the noise level.
type weights struct {
	shape
	layers []kernel.Matrix
}

func (s shape) zeroWeights() weights {
	w := weights{s, make([]kernel.Matrix, s.depth+1)}
	for l := range w.layers {
		w.layers[l] = kernel.NewMatrix(s.layerSize(l))
	}
	return w
}

// randomWeights suit inputs whose squares sum to about energy. The last layer is
// scaled by outputGain: with 0, a network starts as the law of independent columns.
func (s shape) randomWeights(seed uint64, energy, outputGain float64) weights {
	w := s.zeroWeights()
	for l, layer := range w.layers {
		variance := 2 / float64(s.width)
		switch {
		case l == 0:
			variance = 1 / (energy + 1)
		case l == s.depth:
			variance = outputGain * outputGain / float64(s.width)
		case s.residual:
			variance = 1 / float64(s.width)
		}
		values := layer.Data[:(layer.Rows-1)*layer.Cols]
		kernel.Normal(values, layer.Cols, kernel.Key{Seed: seed, Purpose: kernel.Weights, Step: uint32(l)}, 0)
		scale(values, float32(math.Sqrt(variance)))
	}
	return w
}

// matrix returns the part of layer l that multiplies what comes from a row.
func (w weights) matrix(l int) kernel.Matrix { return w.layers[l].Slice(0, w.fanIn(l)) }

func (s shape) fanIn(l int) int {
	switch l {
	case 0:
		return s.inputs
	case s.depth:
		return s.width + s.direct
	}
	return s.width
}

func (w weights) levelMatrix() kernel.Matrix {
	return w.layers[0].Slice(w.inputs, w.inputs+levelFeatures)
}

func bias(layer kernel.Matrix) []float32 { return layer.Row(layer.Rows - 1) }

func withoutBias(layer kernel.Matrix) kernel.Matrix { return layer.Slice(0, layer.Rows-1) }
