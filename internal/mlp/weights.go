// Package mlp trains and evaluates multilayer perceptrons. It knows nothing of
// what they are for: an [Objective] makes their inputs and judges their outputs.
//
// Training gives the same bits for the same objective, configuration and seed,
// whatever the processor and its number of cores.
package mlp

import (
	"fmt"
	"math"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/vector"
)

// Limits on the size of a perceptron.
const (
	MaxWidth   = 8192
	MaxDepth   = 64
	MaxWeights = 1 << 26
)

// A Shape is the size of a perceptron: Depth hidden SiLU layers and a linear one.
type Shape struct {
	Inputs, Width, Depth, Outputs int

	Context  int  // further inputs, which all rows share in an evaluation
	Residual bool // each hidden layer but the first adds to its input
	Direct   int  // the first so many inputs also reach the last layer
}

// Validate refuses a shape that is over a limit.
func (s Shape) Validate() error {
	switch {
	case s.Width < 1 || s.Width > MaxWidth:
		return fmt.Errorf("a width of %d is not between 1 and %d", s.Width, MaxWidth)
	case s.Depth < 1 || s.Depth > MaxDepth:
		return fmt.Errorf("a depth of %d is not between 1 and %d", s.Depth, MaxDepth)
	case s.Count() > MaxWeights:
		return fmt.Errorf("a network of %d weights is over the limit of %d: lower the width or depth, or drop columns", s.Count(), MaxWeights)
	}
	return nil
}

// LayerSize returns the rows and columns of a layer in [Weights].
func (s Shape) LayerSize(l int) (rows, cols int) {
	rows, cols = s.FanIn(l)+1, s.Width
	if l == 0 {
		rows += s.Context
	}
	if l == s.Depth {
		cols = s.Outputs
	}
	return rows, cols
}

// FanIn returns the number of a row's own values that layer l reads.
func (s Shape) FanIn(l int) int {
	switch l {
	case 0:
		return s.Inputs
	case s.Depth:
		return s.Width + s.Direct
	}
	return s.Width
}

// Count returns the number of weights.
func (s Shape) Count() int {
	n := 0
	for l := range s.Depth + 1 {
		rows, cols := s.LayerSize(l)
		n += rows * cols
	}
	return n
}

// Weights hold each layer as one matrix, with a row for each input and then a row
// of biases. The first layer's inputs end with the context.
type Weights struct {
	Shape
	Layers []kernel.Matrix
}

// Zero returns weights that are all zero.
func (s Shape) Zero() Weights {
	w := Weights{s, make([]kernel.Matrix, s.Depth+1)}
	for l := range w.Layers {
		w.Layers[l] = kernel.NewMatrix(s.LayerSize(l))
	}
	return w
}

// Random returns weights that suit inputs whose squares sum to about energy. The
// last layer is scaled by outputGain.
func (s Shape) Random(seed uint64, energy, outputGain float64) Weights {
	w := s.Zero()
	for l, layer := range w.Layers {
		variance := 2 / float64(s.Width)
		switch {
		case l == 0:
			variance = 1 / (energy + 1)
		case l == s.Depth:
			variance = outputGain * outputGain / float64(s.Width)
		case s.Residual:
			variance = 1 / float64(s.Width)
		}
		values := vector.Flat(withoutBias(layer))
		kernel.Normal(values, layer.Cols, kernel.Key{Seed: seed, Purpose: kernel.Weights, Step: uint32(l)}, 0)
		vector.Scale(values, float32(math.Sqrt(variance)))
	}
	return w
}

// Matrix returns the part of layer l that multiplies what comes from a row.
func (w Weights) Matrix(l int) kernel.Matrix { return w.Layers[l].Slice(0, w.FanIn(l)) }

// Bias returns the biases of layer l.
func (w Weights) Bias(l int) []float32 { return w.Layers[l].Row(w.Layers[l].Rows - 1) }

func withoutBias(layer kernel.Matrix) kernel.Matrix { return layer.Slice(0, layer.Rows-1) }
