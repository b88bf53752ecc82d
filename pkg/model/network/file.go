package network

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/pkg/codec"
	"github.com/ebb-sampler/ebb/pkg/model"
)

const kindName = "network"

// Kind loads stored networks. They have no spec.
var Kind = model.Kind{Name: kindName, FromFile: load}

// version is that of the network's entry, tensors and arithmetic.
const version = 1

// An entry is the metadata that a network keeps beside its codec.
type entry struct {
	Version int     `json:"version"`
	Width   int     `json:"width"`
	Depth   int     `json:"depth"`
	History History `json:"training"`
}

// File returns the model's stored form.
func (m *Model) File() *model.File {
	f := model.NewFile(kindName)
	f.SetEntry("network", entry{version, m.weights.width, m.weights.depth, m.history})
	f.SetEntry("codec", m.codec)
	for _, t := range m.weights.tensors() {
		model.SetTensor(f, t.name, t.values, t.shape...)
	}
	if h, ok := m.head.(*pointsHead); ok {
		dim := len(h.variance)
		model.SetTensor(f, "variance", h.variance, dim)
		if h.covariance != nil {
			model.SetTensor(f, "covariance", h.covariance, dim, dim)
		}
	}
	return f
}

// A tensor names a part of the weights, whose memory it shares.
type tensor struct {
	name   string
	values []float32
	shape  []int
}

func (w weights) tensors() []tensor {
	matrix := func(name string, m kernel.Matrix) tensor {
		return tensor{name, m.Data[:m.Rows*m.Cols], []int{m.Rows, m.Cols}}
	}
	all := []tensor{matrix("level.weight", w.levelMatrix())}
	for l, layer := range w.layers {
		all = append(all,
			matrix(fmt.Sprintf("layers.%d.weight", l), w.matrix(l)),
			tensor{fmt.Sprintf("layers.%d.bias", l), bias(layer), []int{layer.Cols}})
	}
	return all
}

func load(f *model.File) (model.Model, error) {
	var e entry
	if err := f.Entry("network", &e); err != nil {
		return nil, err
	}
	if e.Version != version {
		return nil, fmt.Errorf("the network has version %d and this release reads version %d: upgrade Ebb", e.Version, version)
	}
	c := new(codec.Codec)
	if err := f.Entry("codec", c); err != nil {
		return nil, err
	}
	h, err := loadHead(f, c)
	if err != nil {
		return nil, err
	}
	s, err := newShape(h, e.Width, e.Depth)
	if err != nil {
		return nil, err
	}
	w := s.zeroWeights()
	for _, t := range w.tensors() {
		values, _, err := model.Tensor[float32](f, t.name, t.shape...)
		if err != nil {
			return nil, err
		}
		if kernel.FirstNonFinite(values) >= 0 {
			return nil, fmt.Errorf("tensor %q holds a number that is not finite", t.name)
		}
		copy(t.values, values)
	}
	return newModel(c, h, w, e.History), nil
}

func loadHead(f *model.File, c *codec.Codec) (head, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	if !c.IsPoints() {
		return newTableHead(c), nil
	}
	dim := c.Dim()
	variance, _, err := model.Tensor[float64](f, "variance", dim)
	if err != nil {
		return nil, err
	}
	h := &pointsHead{variance: slices.Clone(variance)}
	// A file may leave the covariance out: it only improves the starting law.
	covariance, _, _ := model.Tensor[float64](f, "covariance", dim, dim)
	h.covariance = slices.Clone(covariance)
	const large = 1e30
	if c.GivenDim() != 0 ||
		slices.ContainsFunc(variance, func(v float64) bool { return !(0 <= v && v < large) }) ||
		slices.ContainsFunc(covariance, func(v float64) bool { return !(-large < v && v < large) }) {
		return nil, errors.New("the network's variances are negative or not finite, or its codec has a label")
	}
	return h, nil
}
