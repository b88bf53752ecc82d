package network

import (
	"errors"
	"fmt"

	"github.com/ebb-sampler/ebb/internal/columns/onehot"
	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/mlp"
	"github.com/ebb-sampler/ebb/internal/vector"
	"github.com/ebb-sampler/ebb/pkg/codec"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/solver"
)

const kindName = "network"

// Kind loads stored networks. They have no spec.
var Kind = model.Kind{Name: kindName, FromFile: load}

// version is the latest of the network's entry, tensors and arithmetic. Version 2
// adds the entry's Points, and a model without them is stored as version 1.
const version = 2

// An entry is the metadata that a network keeps beside its codec.
type entry struct {
	Version int           `json:"version"`
	Width   int           `json:"width"`
	Depth   int           `json:"depth"`
	History model.History `json:"training"`

	Points *pointsEntry `json:"points,omitempty"`
	// Sampler only saves steps, so a reader of any version may ignore it.
	Sampler *diffusion.Tuned `json:"sampler,omitempty"`
}

// File returns the model's stored form.
func (m *Model) File() *model.File {
	f := model.NewFile(kindName)
	f.SetEntry("codec", m.codec)
	for _, t := range tensorsOf(m.weights.Shape) {
		model.SetTensor(f, t.name, t.in(m.weights), t.shape...)
	}
	e := entry{Version: 1, Width: m.weights.Width, Depth: m.weights.Depth, History: m.history, Sampler: m.tuned}
	if h, ok := m.head.(*pointsHead); ok {
		e.Points = h.store(f)
	}
	if e.Points != nil {
		e.Version = version
	}
	f.SetEntry("network", e)
	return f
}

// A tensor names a run of the rows of one layer. Together they hold every weight.
type tensor struct {
	name        string
	layer, from int
	shape       []int
}

func tensorsOf(s mlp.Shape) []tensor {
	all := []tensor{{"level.weight", 0, s.Inputs, []int{levelFeatures, s.Width}}}
	for l := range s.Depth + 1 {
		rows, cols := s.LayerSize(l)
		all = append(all,
			tensor{fmt.Sprintf("layers.%d.weight", l), l, 0, []int{s.FanIn(l), cols}},
			tensor{fmt.Sprintf("layers.%d.bias", l), l, rows - 1, []int{cols}})
	}
	return all
}

// in returns the tensor's values, sharing the memory of w.
func (t tensor) in(w mlp.Weights) []float32 {
	rows := 1
	if len(t.shape) == 2 {
		rows = t.shape[0]
	}
	return vector.Flat(w.Layers[t.layer].Slice(t.from, t.from+rows))
}

func load(f *model.File) (model.Model, error) {
	var e entry
	if err := f.Entry("network", &e); err != nil {
		return nil, err
	}
	if e.Version < 1 || e.Version > version {
		return nil, fmt.Errorf("the network has version %d and this release reads up to version %d: upgrade Ebb", e.Version, version)
	}
	c := new(codec.Codec)
	if err := f.Entry("codec", c); err != nil {
		return nil, err
	}
	h, err := loadHead(f, c, e.Points)
	if err != nil {
		return nil, err
	}
	s := h.shape(e.Width, e.Depth)
	if err := s.Validate(); err != nil {
		return nil, err
	}
	w, err := loadWeights(f, s)
	if err != nil {
		return nil, err
	}
	if err := solver.CheckTuned(e.Sampler); err != nil {
		return nil, fmt.Errorf("the network's sampler: %w", err)
	}
	m := newModel(c, h, w, e.History)
	m.tuned = e.Sampler
	return m, nil
}

// loadWeights allocates only once the file has shown that it holds every tensor.
func loadWeights(f *model.File, s mlp.Shape) (mlp.Weights, error) {
	var stored [][]float32
	for _, t := range tensorsOf(s) {
		values, _, err := model.Tensor[float32](f, t.name, t.shape...)
		if err != nil {
			return mlp.Weights{}, err
		}
		if kernel.FirstNonFinite(values) >= 0 {
			return mlp.Weights{}, fmt.Errorf("tensor %q holds a number that is not finite", t.name)
		}
		stored = append(stored, values)
	}
	w := s.Zero()
	for i, t := range tensorsOf(s) {
		copy(t.in(w), stored[i])
	}
	return w, nil
}

func loadHead(f *model.File, c *codec.Codec, e *pointsEntry) (head, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	if columns, ok := c.Mapping.(*onehot.Table); ok {
		return newTableHead(columns), nil
	}
	if c.GivenDim() != 0 {
		return nil, errors.New("the network's codec has a label")
	}
	return loadPointsHead(f, c.Dim(), e)
}
