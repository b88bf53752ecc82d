package mlp

import (
	"math/rand/v2"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/vector"
)

// BlockRows is the most rows that go through the layers together, so that they stay in cache.
const BlockRows = 192

// An Objective turns rows of a dataset into inputs, and outputs into a loss. It is
// one goroutine's scratch space.
type Objective interface {
	// Inputs stores the perceptron's inputs for a block, and then its context.
	Inputs(dst kernel.Matrix, b Block)
	// Loss returns the sum of the losses of the last block's rows.
	Loss(outputs kernel.Matrix) float64
	// Gradient stores the derivative of that sum by each output.
	Gradient(dst, outputs kernel.Matrix)
}

// A Block is some rows of a dataset, with the sources of all that is random about them.
type Block struct {
	Rows   []int32
	Key    kernel.Key
	Place  int // of the first row among those of the key
	Random *rand.Rand
}

// A trainable is a set of weights packed for both passes.
type trainable struct {
	Weights
	ahead, back []kernel.Packed
	dropout     dropout // nil for none
	inInt16     bool
}

func newTrainable(w Weights, inInt16 bool) *trainable {
	s := &trainable{Weights: w, inInt16: inInt16, ahead: make([]kernel.Packed, len(w.Layers)), back: make([]kernel.Packed, len(w.Layers))}
	for l := range w.Layers {
		s.repack(l)
	}
	return s
}

// rounded reports whether the products of layer l are in 16-bit integers.
func (s *trainable) rounded(l int) bool { return s.inInt16 && l > 0 && l < s.Depth }

// repack must follow a change to layer l.
func (s *trainable) repack(l int) {
	if s.rounded(l) {
		s.ahead[l].SetInt16(s.Matrix(l))
		s.back[l].SetTransposedInt16(s.Matrix(l))
		return
	}
	s.ahead[l].Set(withoutBias(s.Layers[l]))
	if l > 0 {
		s.back[l].SetTransposed(s.Layers[l].Slice(0, s.Width))
	}
}

// A worker takes blocks of rows forwards and backwards through a network.
type worker struct {
	Objective
	pcg    rand.PCG
	random *rand.Rand

	values []kernel.Matrix // the inputs of each layer, then the outputs
	slopes []kernel.Matrix
	sums   kernel.Matrix // the gradient at a layer's sums
	stream kernel.Matrix // and at its outputs
}

func newWorker(o Objective, s Shape) *worker {
	w := &worker{Objective: o, values: make([]kernel.Matrix, s.Depth+2), slopes: make([]kernel.Matrix, s.Depth)}
	w.random = rand.New(&w.pcg)
	return w
}

// forward returns the network's outputs for some rows. The key and the
// place of the first row among that key's decide all that is random.
func (w *worker) forward(s *trainable, rows []int32, key kernel.Key, place int) kernel.Matrix {
	n := len(rows)
	var words [4]uint32
	kernel.Bits(words[:], len(words), kernel.Key{Seed: key.Seed, Purpose: kernel.TrainLevel, Step: key.Step}, uint64(place))
	w.pcg.Seed(uint64(words[0])<<32|uint64(words[1]), uint64(words[2])<<32|uint64(words[3]))

	inputs := &w.values[0]
	inputs.Resize(n, s.Inputs+s.Context)
	w.Inputs(*inputs, Block{rows, key, place, w.random})

	for l, layer := range s.Layers {
		w.values[l+1].Resize(n, layer.Cols)
		if l == s.Depth && s.Direct > 0 {
			vector.Join(&w.stream, w.values[l], inputs.Columns(0, s.Direct))
			w.values[l], w.stream = w.stream, w.values[l]
		}
		y, f := w.values[l+1], s.fused(l, w.values[l], w.slopes)
		if s.dropout == nil || l == s.Depth {
			kernel.Product(y, w.values[l], &s.ahead[l], f)
			continue
		}
		residual := f.Residual
		f.Residual, f.Times = kernel.Matrix{}, s.dropout.mask(n, s.Width, w.random)
		kernel.Product(y, w.values[l], &s.ahead[l], f)
		kernel.Mul(vector.Flat(f.Slope), vector.Flat(f.Slope), vector.Flat(f.Times))
		if residual.Data != nil {
			kernel.Add(vector.Flat(y), vector.Flat(y), vector.Flat(residual))
		}
	}
	return w.values[s.Depth+1]
}

// backward adds the gradient of the loss of the last forward to sum.
func (w *worker) backward(s *trainable, sum Weights) {
	outputs := w.values[s.Depth+1]
	w.sums.Resize(outputs.Rows, outputs.Cols)
	w.stream.Resize(outputs.Rows, s.Width)
	w.Gradient(w.sums, outputs)
	for l := s.Depth; ; l-- {
		addGradient := kernel.AddGradient
		if s.rounded(l) {
			addGradient = kernel.AddGradientInt16
		}
		addGradient(withoutBias(sum.Layers[l]), w.values[l], w.sums)
		kernel.AddRows(sum.Bias(l), w.sums)
		if l == 0 {
			return
		}
		var f kernel.Fused
		if s.Residual && l < s.Depth {
			f.Start = w.stream
		}
		kernel.Product(w.stream, w.sums, &s.back[l], f)
		w.sums.Resize(outputs.Rows, s.Width)
		kernel.Mul(vector.Flat(w.sums), vector.Flat(w.stream), vector.Flat(w.slopes[l-1]))
	}
}

// LossAndGradient returns the sum of the losses of some rows, and its gradient.
func LossAndGradient(o Objective, w Weights, rows []int32, key kernel.Key) (float64, Weights) {
	net, worker, gradient := newTrainable(w, false), newWorker(o, w.Shape), w.Zero()
	worker.forward(net, rows, key, 0)
	worker.backward(net, gradient)
	return worker.Loss(worker.forward(net, rows, key, 0)), gradient
}
