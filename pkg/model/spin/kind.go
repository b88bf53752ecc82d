package spin

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/pkg/model"
)

const skName, spikedName = "sk", "spiked"

// SKKind and SpikedKind read their models from specs and model files.
var (
	SKKind     = model.Kind{Name: skName, FromSpec: skFromSpec, FromFile: fromFile}
	SpikedKind = model.Kind{Name: spikedName, FromSpec: spikedFromSpec, FromFile: fromFile}
)

// keys are those that both kinds' specs have.
type keys struct {
	Kind string
	Beta *float64
	Size *int
	Seed *uint64
}

func skFromSpec(s model.Spec) (model.Model, error) {
	var spec struct {
		Keys      keys `yaml:",inline"`
		Couplings string
	}
	if err := s.Decode(&spec); err != nil {
		return nil, err
	}
	return spec.Keys.build(s, "couplings", spec.Couplings, SK, Couplings)
}

func spikedFromSpec(s model.Spec) (model.Model, error) {
	var spec struct {
		Keys     keys `yaml:",inline"`
		Observed string
	}
	if err := s.Decode(&spec); err != nil {
		return nil, err
	}
	return spec.Keys.build(s, "observed", spec.Observed, Spiked, func(n int, seed uint64) []float64 {
		observed, _ := Plant(n, *spec.Keys.Beta, seed)
		return observed
	})
}

// build makes a model of the matrix in the file that a key names, or of a random one.
func (k keys) build(s model.Spec, key, path string, open func([]float64, float64) (*Model, error), random func(int, uint64) []float64) (model.Model, error) {
	switch {
	case k.Beta == nil:
		return nil, errors.New(`the spec has no "beta"`)
	case path == "" && k.Size == nil:
		return nil, fmt.Errorf(`the spec needs %q, an .npy file, or "size" for a random matrix`, key)
	case path != "" && (k.Size != nil || k.Seed != nil):
		return nil, fmt.Errorf(`"size" and "seed" make a random matrix, so they cannot go with %q`, key)
	}
	err := checkBeta(k.Kind, *k.Beta)
	if err != nil {
		return nil, err
	}
	var matrix []float64
	if path != "" {
		matrix, err = readMatrix(s, s.Path(path))
	} else {
		err = checkSize(*k.Size)
	}
	if err != nil {
		return nil, err
	}
	if path == "" {
		matrix = random(*k.Size, *cmp.Or(k.Seed, new(uint64)))
	}
	m, err := open(matrix, *k.Beta)
	if err != nil {
		return nil, err
	}
	return m, nil
}

func readMatrix(s model.Spec, path string) ([]float64, error) {
	if s.ReadPoints == nil {
		return nil, fmt.Errorf("%s cannot be read, as the spec has no ReadPoints: open it with package kinds", path)
	}
	f, err := s.ReadPoints(path)
	if err != nil {
		return nil, err
	}
	if shape := f.Schema.Shape; len(shape) != 1 || shape[0] != f.Rows {
		return nil, fmt.Errorf("%s is not a square matrix: its shape is %v", path, append([]int{f.Rows}, shape...))
	}
	if err := checkSize(f.Rows); err != nil {
		return nil, err
	}
	values, _, err := f.Points()
	return values, err
}

// File returns the model's stored form. It holds AMP's resting point, so that a
// scorer has no eigenvector to find.
func (m *Model) File() *model.File {
	f, n := model.NewFile(m.kind), m.size()
	f.SetEntry("beta", m.beta)
	model.SetTensor(f, "matrix", m.matrix.Data, n, n)
	model.SetTensor(f, "field", m.rest.field, n)
	model.SetTensor(f, "previous", m.rest.previous, n)
	return f
}

// fromFile checks all but the statistics of the matrix, which were checked before it was stored.
func fromFile(f *model.File) (model.Model, error) {
	m := &Model{kind: f.Kind}
	if err := f.Entry("beta", &m.beta); err != nil {
		return nil, err
	}
	field, _, err := model.Tensor[float32](f, "field", -1)
	if err != nil {
		return nil, err
	}
	n := len(field)
	previous, _, previousErr := model.Tensor[float32](f, "previous", n)
	matrix, _, matrixErr := model.Tensor[float32](f, "matrix", n, n)
	if err := cmp.Or(previousErr, matrixErr, checkBeta(m.kind, m.beta)); err != nil {
		return nil, err
	}
	if kernel.FirstNonFinite(field) >= 0 || kernel.FirstNonFinite(previous) >= 0 {
		return nil, errors.New("the model file's starting point is not finite")
	}
	m.rest = iterate{field, previous}
	m.matrix, err = symmetric(matrix, n)
	if err != nil {
		return nil, err
	}
	m.packed = kernel.Pack(m.matrix)
	return m, nil
}
