package tabular

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/ebb-sampler/ebb/internal/columns/cells"
	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/vector"
	"github.com/ebb-sampler/ebb/pkg/codec"
	"github.com/ebb-sampler/ebb/pkg/model"
)

const kindName = "table"

// Kind loads stored models of tables. They have no spec.
var Kind = model.Kind{Name: kindName, FromFile: load}

// version is that of the model's entry, tensors and arithmetic.
const version = 1

// An entry is the metadata that a model keeps beside its codec.
type entry struct {
	Version int           `json:"version"`
	History model.History `json:"training"`
	Octaves int           `json:"octaves"`
	// Anchors has, for each column, those that its features refer to.
	Anchors [][]anchor `json:"anchors"`
	// Networks has the network in order of each column, and then the one in any order of each.
	Networks []spec `json:"networks"`
}

// weightsName is that of the one tensor: each network's layers in turn, with a row for each input and then one of biases.
const weightsName = "weights"

// File returns the model's stored form.
func (m *Model) File() *model.File {
	e := entry{Version: version, History: m.history, Octaves: m.layout.octaves, Anchors: m.layout.anchors}
	_, _, count := m.Size()
	weights := make([]float32, 0, count)
	for _, n := range slices.Concat(m.inOrder, m.anyOrder) {
		e.Networks = append(e.Networks, n.spec)
		for _, layer := range n.weights.Layers {
			weights = append(weights, vector.Flat(layer)...)
		}
	}
	f := model.NewFile(kindName)
	f.SetEntry(kindName, e)
	f.SetEntry("codec", m.table)
	model.SetTensor(f, weightsName, weights, len(weights))
	return f
}

func load(f *model.File) (model.Model, error) {
	var e entry
	if err := f.Entry(kindName, &e); err != nil {
		return nil, err
	}
	if e.Version != version {
		return nil, fmt.Errorf("the table's model has version %d and this release reads version %d: upgrade Ebb", e.Version, version)
	}
	var c codec.Codec
	if err := f.Entry("codec", &c); err != nil {
		return nil, err
	}
	t, ok := c.Mapping.(*cells.Table)
	if !ok {
		return nil, errors.New("the codec is not that of a table")
	}
	weights, _, err := model.Tensor[float32](f, weightsName, -1)
	if err := cmp.Or(err, e.validate(t)); err != nil {
		return nil, err
	}
	if kernel.FirstNonFinite(weights) >= 0 {
		return nil, errors.New("a weight is not finite")
	}
	m, columns := &Model{table: t, layout: newLayout(t, e.Octaves, e.Anchors), history: e.History}, len(t.Order)
	var all []*network
	for k, s := range e.Networks {
		n := newNetwork(m.layout, k%columns, s)
		weights, err = n.loadWeights(weights)
		if err != nil {
			return nil, err
		}
		all = append(all, n)
	}
	m.inOrder, m.anyOrder = all[:columns], all[columns:]
	return m, nil
}

// loadWeights takes the network's weights from the start of some, without a copy, and returns the rest.
func (n *network) loadWeights(weights []float32) ([]float32, error) {
	if n.Width == 0 {
		return weights, nil
	}
	shape := n.shape()
	if err := shape.Validate(); err != nil {
		return nil, err
	}
	if shape.Inputs == 0 || shape.Count() > len(weights) {
		return nil, errors.New("the weights do not fit the networks")
	}
	n.weights.Shape = shape
	for l := range shape.Depth + 1 {
		rows, cols := shape.LayerSize(l)
		n.weights.Layers, weights = append(n.weights.Layers, kernel.Dense(weights, rows, cols)), weights[rows*cols:]
	}
	return weights, nil
}

func (e *entry) validate(t *cells.Table) (err error) {
	columns := len(t.Order)
	if len(e.Anchors) != columns || len(e.Networks) != 2*columns || e.Octaves < 0 || e.Octaves > 16 {
		return errors.New("the networks do not fit the table's columns")
	}
	check := func(j int, anchors []anchor) {
		if len(anchors) > maxAnchors || len(anchors) > 0 && (t.Marginals[j].Rest == nil || !t.Marginals[j].Ordered()) {
			err = errors.New("a column has anchors that it cannot have")
		}
		for k := range anchors {
			err = cmp.Or(err, anchors[k].validate(columns))
		}
	}
	for k, s := range e.Networks {
		check(k%columns, e.Anchors[k%columns])
		check(k%columns, s.Anchors)
		if len(s.Reads) > columns || slices.ContainsFunc(s.Reads, func(j int) bool { return j < 0 || j >= columns }) {
			err = errors.New("a network reads no column of the table")
		}
		if s.Discount < 0 || s.Discount > maxDiscount {
			err = errors.New("a network's discount is out of range")
		}
	}
	return err
}
