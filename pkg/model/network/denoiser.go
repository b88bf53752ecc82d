package network

import (
	"context"
	"fmt"
	"math"
	"sync"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// blockRows is the number of rows that are carried through all layers together,
// so that they stay in cache.
const blockRows = 192

// A perceptron is a set of weights packed for evaluation at one level at a time.
type perceptron struct {
	weights
	packed []*kernel.Packed
	level  *kernel.Packed
}

func (w weights) pack() *perceptron {
	p := &perceptron{weights: w, level: kernel.Pack(w.levelMatrix())}
	for l := range w.layers {
		p.packed = append(p.packed, kernel.Pack(w.matrix(l)))
	}
	return p
}

// activations are the scratch space of [perceptron.forward].
type activations struct {
	level, firstBias, joined kernel.Matrix
	hidden                   [2]kernel.Matrix
}

// setLevel folds a noise level into the first layer's bias.
func (p *perceptron) setLevel(a *activations, l levels, sigma float64) {
	a.level.Resize(1, levelFeatures)
	a.firstBias.Resize(1, p.width)
	l.features(a.level.Data, portable.Log(sigma))
	kernel.Product(a.firstBias, a.level, p.level, kernel.Fused{Bias: bias(p.layers[0])})
}

// forward returns the outputs for the inputs x, in a's memory. If slopes is not
// nil, it receives the derivative of each hidden layer's activation.
func (p *perceptron) forward(a *activations, x kernel.Matrix, slopes []kernel.Matrix) kernel.Matrix {
	direct := x.Columns(0, p.direct)
	for l, layer := range p.layers {
		if l == p.depth && p.direct > 0 {
			x = join(&a.joined, x, direct)
		}
		f := p.fused(l, x, slopes)
		if l == 0 {
			f.Bias = a.firstBias.Data
		}
		y := &a.hidden[l%2]
		y.Resize(x.Rows, layer.Cols)
		kernel.Product(*y, x, p.packed[l], f)
		x = *y
	}
	return x
}

// fused returns what layer l does around the product with its input x.
func (w *weights) fused(l int, x kernel.Matrix, slopes []kernel.Matrix) kernel.Fused {
	f := kernel.Fused{Bias: bias(w.layers[l]), SiLU: l < w.depth}
	if f.SiLU && w.residual && l > 0 {
		f.Residual = x
	}
	if f.SiLU && slopes != nil {
		slopes[l].Resize(x.Rows, w.width)
		f.Slope = slopes[l]
	}
	return f
}

// A pass takes blocks of rows to the perceptron, and its outputs to clean rows.
type pass interface {
	setLevel(sigma float64)
	// read stores the perceptron's inputs for the rows x.
	read(inputs kernel.Matrix, x diffusion.Batch)
	// answer stores the denoised rows of the last read, given the outputs for them.
	answer(dst, x diffusion.Batch, outputs kernel.Matrix)
}

type denoiser struct {
	net           *perceptron
	levels        levels
	dim, givenDim int
	scratch       sync.Pool
}

type scratch struct {
	pass
	activations
	inputs kernel.Matrix
}

func newDenoiser(m *Model) *denoiser {
	d := &denoiser{net: m.packed(), levels: m.head.levels(), dim: m.codec.Dim(), givenDim: m.codec.GivenDim()}
	d.scratch.New = func() any { return &scratch{pass: m.head.newPass()} }
	return d
}

// Denoise implements [diffusion.Denoiser].
func (d *denoiser) Denoise(ctx context.Context, dst, x diffusion.Batch, sigma float64) error {
	switch {
	case x.Dim != d.dim || len(x.Data) != x.Rows*d.dim || dst.Dim != d.dim || len(dst.Data) != len(x.Data):
		return fmt.Errorf("the network takes rows of %d values, not %d", d.dim, x.Dim)
	case len(x.Given) != 0 && len(x.Given) != x.Rows*d.givenDim:
		return fmt.Errorf("the network takes %d given values for a row, not %d", d.givenDim, x.GivenDim())
	case !(sigma >= 0 && sigma <= math.MaxFloat64):
		return fmt.Errorf("the noise level %g is negative or not finite", sigma)
	}
	s := d.scratch.Get().(*scratch)
	defer d.scratch.Put(s)
	s.setLevel(sigma)
	d.net.setLevel(&s.activations, d.levels, sigma)
	for i := 0; i < x.Rows; i += blockRows {
		if err := ctx.Err(); err != nil {
			return err
		}
		end := min(i+blockRows, x.Rows)
		block := x.Slice(i, end)
		s.inputs.Resize(block.Rows, d.net.inputs)
		s.read(s.inputs, block)
		s.answer(dst.Slice(i, end), block, d.net.forward(&s.activations, s.inputs, nil))
	}
	return nil
}
