// Package network trains and evaluates denoisers that are multilayer perceptrons.
//
// A network for points corrects the denoiser of a few normal laws, one for each
// group of rows that has a place or a scale of its own.
//
// A network for a table is opened and no longer trained. It estimates what the other
// columns say of each column, and Bayes' rule adds what the column's own noisy
// value says; so a cell that the user gives is only a sharper observation.
//
// Training gives the same bytes for the same data, options and seed, whatever
// the processor and its number of cores.
package network

import (
	"slices"
	"sync"

	"github.com/ebb-sampler/ebb/internal/mlp"
	"github.com/ebb-sampler/ebb/pkg/codec"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
)

// A Model is a network with its codec. It is a [model.Stored].
type Model struct {
	codec   *codec.Codec
	head    head
	weights mlp.Weights
	history model.History
	tuned   *diffusion.Tuned // nil if training found none

	packed      func() *mlp.Perceptron
	packedInt16 func() *mlp.Perceptron
	lipschitz   func() float64
}

// A head is what a family of data puts around the perceptron.
type head interface {
	// shape returns that of a perceptron whose hidden layers have a width and depth.
	shape(width, depth int) mlp.Shape
	levels() levels
	// describe fills in what the head knows of the clean rows.
	describe(*diffusion.Info)
	// newPass returns the scratch space for one goroutine's denoising.
	newPass() pass
}

func newModel(c *codec.Codec, h head, w mlp.Weights, history model.History) *Model {
	m := &Model{codec: c, head: h, weights: w, history: history}
	m.packed = sync.OnceValue(w.Pack)
	m.packedInt16 = sync.OnceValue(func() *mlp.Perceptron { return m.packed().InInt16() })
	m.lipschitz = sync.OnceValue(w.Lipschitz)
	return m
}

// Untrained returns a network for points with random weights, for timing. It has
// depth hidden layers: its matrices are dim × width, depth−1 of width × width,
// and width × dim.
func Untrained(dim, width, depth int, seed uint64) (*Model, error) {
	c := codec.Points([]int{dim}, nil, nil, 1)
	if err := c.Validate(); err != nil {
		return nil, err
	}
	h := plainHead(slices.Repeat([]float64{1}, dim))
	s := h.shape(width, depth)
	if err := s.Validate(); err != nil {
		return nil, err
	}
	return newModel(c, h, s.Random(seed, float64(dim), 1), model.History{}), nil
}

// Codec returns the map between the model's coordinates and the user's columns.
func (m *Model) Codec() *codec.Codec { return m.codec }

// History says how the model was trained.
func (m *Model) History() model.History { return m.history }

// Size returns the width and number of the hidden layers, and the number of weights.
func (m *Model) Size() (width, depth, weights int) {
	return m.weights.Width, m.weights.Depth, m.weights.Count()
}

// Info describes the model.
func (m *Model) Info() diffusion.Info {
	l := m.head.levels()
	info := diffusion.Info{
		Dim: m.codec.Dim(), GivenDim: m.codec.GivenDim(),
		SigmaMin: l.min, SigmaMax: l.max,
		Cost: float64(m.weights.Count()), Prefer: diffusion.Preference{Tuned: m.tuned},
	}
	info.Shift, info.Scale = m.codec.Affine()
	m.head.describe(&info)
	return info
}

// Open returns the model's denoiser.
func (m *Model) Open(o model.Options) (diffusion.Denoiser, error) {
	if err := o.Check("a network", "int16"); err != nil {
		return nil, err
	}
	if o.Precision == "int16" {
		return newInt16Denoiser(m), nil
	}
	return newDenoiser(m), nil
}
