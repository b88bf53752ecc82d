package mixture

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ebb-sampler/ebb/pkg/model"
)

const kindName = "mixture"

// Kind reads mixtures from specs and model files.
var Kind = model.Kind{Name: kindName, FromSpec: fromSpec, FromFile: fromFile}

func fromSpec(s model.Spec) (model.Model, error) {
	var spec struct {
		Kind               string
		Means              [][]float64
		Variances, Weights []float64
		Covariances        [][][]float64
	}
	if err := s.Decode(&spec); err != nil {
		return nil, err
	}
	p := Parameters{Means: spec.Means, Variances: spec.Variances, Weights: spec.Weights}
	for k, rows := range spec.Covariances {
		if slices.ContainsFunc(rows, func(row []float64) bool { return len(row) != len(rows) }) {
			return nil, fmt.Errorf("component %d: its covariance is not square", k+1)
		}
		p.Covariances = append(p.Covariances, slices.Concat(rows...))
	}
	return asModel(New(p))
}

// File returns the mixture's stored form: its parameters as they were given.
func (m *Model) File() *model.File {
	p, count, dim := m.given, len(m.components), m.info.Dim
	f := model.NewFile(kindName)
	model.SetTensor(f, "means", slices.Concat(p.Means...), count, dim)
	model.SetTensor(f, "weights", p.Weights, count)
	f.SetEntry("spherical", p.Covariances == nil)
	if p.Covariances == nil {
		model.SetTensor(f, "variances", p.Variances, count)
	} else {
		model.SetTensor(f, "covariances", slices.Concat(p.Covariances...), count, dim, dim)
	}
	return f
}

func fromFile(f *model.File) (model.Model, error) {
	means, shape, err := model.Tensor[float64](f, "means", -1, -1)
	if err != nil {
		return nil, err
	}
	count, dim := shape[0], shape[1]
	if count < 1 || count > maxComponents || dim < 1 || dim > maxDim {
		return nil, errors.New("the model file's mixture is empty or too large")
	}
	p := Parameters{Means: slices.Collect(slices.Chunk(means, dim))}
	p.Weights, _, err = model.Tensor[float64](f, "weights", count)
	if err != nil {
		return nil, err
	}
	var isSpherical bool
	if err := f.Entry("spherical", &isSpherical); err != nil {
		return nil, err
	}
	if isSpherical {
		p.Variances, _, err = model.Tensor[float64](f, "variances", count)
	} else {
		var all []float64
		all, _, err = model.Tensor[float64](f, "covariances", count, dim, dim)
		p.Covariances = slices.Collect(slices.Chunk(all, dim*dim))
	}
	if err != nil {
		return nil, err
	}
	m, err := New(p)
	if err != nil {
		return nil, err
	}
	return readCondition(m, f)
}

// asModel keeps a nil *Model from becoming a model that is not nil.
func asModel(m *Model, err error) (model.Model, error) {
	if err != nil {
		return nil, err
	}
	return m, nil
}
