package ebb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
)

// An Observation says that Values = Matrix·x + Noise·Z, for a row x in the user's
// units and standard normals Z.
type Observation struct {
	// Matrix has a row for each value. If it is nil, the values are of x itself.
	Matrix [][]float64
	// Values may hold NaN where nothing was observed.
	Values []float64
	// Noise is one deviation for all the values, or one for each. 0 is exact.
	Noise []float64

	paths []string // of the files that it came from, which no output may replace
}

// files returns those that a sample reads.
func (o SampleOptions) files(m *Model) []string {
	paths := []string{m.path, o.Condition.Path}
	if o.Observe != nil {
		paths = append(paths, o.Observe.paths...)
	}
	return paths
}

// measurements checks the observation against rows of dim values.
func (o *Observation) measurements(dim int) (all []diffusion.Measurement, err error) {
	switch m := len(o.Values); {
	case o.Matrix == nil && m != dim:
		return nil, fmt.Errorf("with no matrix, an observation has a value for each of the model's %d coordinates, and not %d", dim, m)
	case o.Matrix != nil && len(o.Matrix) != m:
		return nil, fmt.Errorf("the observation has %d values, and its matrix has %d rows", m, len(o.Matrix))
	case len(o.Noise) != 1 && len(o.Noise) != m:
		return nil, fmt.Errorf("the observation needs its noise: one deviation, or one for each of its %d values; 0 is exact", m)
	}
	for i, value := range o.Values {
		if math.IsNaN(value) {
			continue
		}
		m := diffusion.Measurement{Column: i, Value: value, Noise: o.Noise[i%len(o.Noise)]}
		if o.Matrix != nil {
			m.Column, m.Weights = 0, append([]float64{}, o.Matrix[i]...)
		}
		if err := m.Validate(dim); err != nil {
			return nil, fmt.Errorf("observed value %d: %w", i+1, err)
		}
		all = append(all, m)
	}
	if len(all) == 0 {
		return nil, errors.New("the observation has no value that is a number")
	}
	return all, nil
}

// ReadObservation reads a YAML or JSON file with the keys matrix, values and noise. Each
// holds its numbers, or names a file of them, such as an .npy file beside it.
func (e *Engine) ReadObservation(ctx context.Context, path string) (*Observation, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, wording.InFile(path, err)
	}
	spec := model.Spec{Text: text, Dir: filepath.Dir(path)}
	var keys struct{ Matrix, Values, Noise yaml.Node }
	if err := spec.Decode(&keys); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	paths := []string{path}
	read := func(key string, node *yaml.Node) (rows [][]float64, err error) {
		var list []float64
		var one float64
		switch {
		case node.IsZero():
		case node.ShortTag() == "!!str":
			paths = append(paths, spec.Path(node.Value))
			rows, err = e.ReadNumbers(ctx, From(spec.Path(node.Value)))
		case node.ShortTag() != "!!null" && node.Decode(&one) == nil:
			rows = [][]float64{{one}}
		case node.Decode(&list) == nil:
			rows = [][]float64{list}
		case node.Decode(&rows) != nil:
			err = errors.New("expected numbers, rows of numbers, or the name of a file")
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %s: %w", path, key, err)
		}
		return rows, nil
	}
	matrix, matrixErr := read("matrix", &keys.Matrix)
	values, valuesErr := read("values", &keys.Values)
	noise, noiseErr := read("noise", &keys.Noise)
	o := &Observation{matrix, slices.Concat(values...), slices.Concat(noise...), paths}
	if len(o.Values) == 1 && len(matrix) > 1 && len(matrix[0]) == 1 { // an array with one axis
		o.Matrix = [][]float64{slices.Concat(matrix...)}
	}
	return o, cmp.Or(matrixErr, valuesErr, noiseErr)
}

// ReadNumbers returns the rows of an array or of a numeric table, with NaN for blanks.
func (e *Engine) ReadNumbers(ctx context.Context, in Input) ([][]float64, error) {
	in.Read.Holes = true
	rows, err := e.readPoints(ctx, in)
	if err != nil {
		return nil, err
	}
	return slices.Collect(slices.Chunk(rows.AppendRows(nil), rows.Schema.Width())), nil
}
