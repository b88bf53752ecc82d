package mlp

import (
	"slices"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/vector"
)

// A Perceptron is a set of weights packed for evaluation.
type Perceptron struct {
	Weights
	packed  []*kernel.Packed
	context *kernel.Packed
}

// Pack returns the weights ready for evaluation.
func (w Weights) Pack() *Perceptron {
	p := &Perceptron{Weights: w}
	if w.Context > 0 {
		p.context = kernel.Pack(w.Layers[0].Slice(w.Inputs, w.Inputs+w.Context))
	}
	for l := range w.Layers {
		p.packed = append(p.packed, kernel.Pack(w.Matrix(l)))
	}
	return p
}

// InInt16 returns p with the products between its hidden layers in 16-bit
// integers. The first layer has to resolve fine inputs, and stays in float32.
func (p *Perceptron) InInt16() *Perceptron {
	q := *p
	q.packed = slices.Clone(p.packed)
	for l := 1; l < p.Depth; l++ {
		q.packed[l] = kernel.PackInt16(p.Matrix(l))
	}
	return &q
}

// Activations are the scratch space of [Perceptron.Forward].
type Activations struct {
	firstBias, joined kernel.Matrix
	hidden            [2]kernel.Matrix
}

// SetContext folds the inputs that all rows share into the first layer's bias.
// It must precede Forward if the shape has a context.
func (p *Perceptron) SetContext(a *Activations, context []float32) {
	a.firstBias.Resize(1, p.Width)
	kernel.Product(a.firstBias, kernel.Dense(context, 1, p.Context), p.context, kernel.Fused{Bias: p.Bias(0)})
}

// Forward returns the outputs for the inputs x, in a's memory. If slopes is not
// nil, it receives the derivative of each hidden layer's activation.
func (p *Perceptron) Forward(a *Activations, x kernel.Matrix, slopes []kernel.Matrix) kernel.Matrix {
	direct := x.Columns(0, p.Direct)
	for l, layer := range p.Layers {
		if l == p.Depth && p.Direct > 0 {
			x = vector.Join(&a.joined, x, direct)
		}
		f := p.fused(l, x, slopes)
		if l == 0 && p.Context > 0 {
			f.Bias = a.firstBias.Data
		}
		y := &a.hidden[l%2]
		y.Resize(x.Rows, layer.Cols)
		kernel.Product(*y, x, p.packed[l], f)
		x = *y
	}
	return x
}

// Tangent returns the derivative of the outputs along the inputs v, at the rows
// that the slopes are from. The shape must have no residual or direct path.
func (p *Perceptron) Tangent(a *Activations, v kernel.Matrix, slopes []kernel.Matrix) kernel.Matrix {
	for l, layer := range p.Layers {
		var f kernel.Fused
		if l < p.Depth {
			f.Times = slopes[l]
		}
		y := &a.hidden[l%2]
		y.Resize(v.Rows, layer.Cols)
		kernel.Product(*y, v, p.packed[l], f)
		v = *y
	}
	return v
}

// fused returns what layer l does around the product with its input x.
func (w *Weights) fused(l int, x kernel.Matrix, slopes []kernel.Matrix) kernel.Fused {
	f := kernel.Fused{Bias: w.Bias(l), SiLU: l < w.Depth}
	if f.SiLU && w.Residual && l > 0 {
		f.Residual = x
	}
	if f.SiLU && slopes != nil {
		slopes[l].Resize(x.Rows, w.Width)
		f.Slope = slopes[l]
	}
	return f
}
