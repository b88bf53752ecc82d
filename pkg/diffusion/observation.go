package diffusion

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/portable"
)

// A Measurement says that Value = Weights·x + Noise·Z, for a clean row x in the
// user's units. With no weights it is of the one coordinate Column.
type Measurement struct {
	Weights      []float64
	Column       int
	Value, Noise float64
}

// Limits on measurements with weights, whose decomposition takes a few seconds.
const (
	maxDirections = 1024
	maxWeights    = 1 << 23
)

// NewEvidence returns what some independent measurements and bounds come to, in a model's
// coordinates. A bound with equal ends is an exact measurement.
func NewEvidence(info Info, measured []Measurement, bounds []Range) (*Evidence, error) {
	if err := ValidateRanges(bounds, info.Dim); err != nil {
		return nil, err
	}
	measured, seen, plain := slices.Clone(measured), map[int]bool{}, true
	shift := info.Shift
	if len(shift) == 0 {
		shift = make([]float64, info.Dim)
	}
	e := new(Evidence)
	for _, b := range bounds {
		end := func(v float64) float64 { return min(max((v-shift[b.Column])/info.Unit(), -MaxKnown), MaxKnown) }
		if b.Lo == b.Hi {
			measured = append(measured, Measurement{Column: b.Column, Value: b.Lo})
		} else {
			e.Ranges = append(e.Ranges, Range{b.Column, end(b.Lo), end(b.Hi)})
		}
	}
	for i := range measured {
		m := &measured[i]
		if err := m.Validate(info.Dim); err != nil {
			return nil, fmt.Errorf("a known value: %w", err)
		}
		if m.Weights != nil {
			m.Value, plain = m.Value-portable.Dot(m.Weights, shift), false
		} else {
			m.Value, plain, seen[m.Column] = m.Value-shift[m.Column], plain && !seen[m.Column], true
		}
		m.Value, m.Noise = m.Value/info.Unit(), m.Noise/info.Unit()
	}
	var err error
	if !plain {
		if measured, err = decompose(measured, info.Dim); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(measured, func(a, b Measurement) int { return cmp.Compare(a.Noise, b.Noise) })
	for _, m := range measured {
		if m.Noise > MaxKnown {
			break
		}
		if e.Values, e.Noise, e.Axes = append(e.Values, m.Value), append(e.Noise, m.Noise), append(e.Axes, m.Weights...); plain {
			e.Columns = append(e.Columns, m.Column)
		}
	}
	return e, e.Validate(info.Dim)
}

// Validate reports why the measurement is not of rows of dim values.
func (m *Measurement) Validate(dim int) error {
	infinite := func(v float64) bool { return !(math.Abs(v) <= 1e100) }
	switch {
	case m.Weights != nil && len(m.Weights) != dim:
		return fmt.Errorf("its row of the matrix has %d numbers, and the model's rows have %d", len(m.Weights), dim)
	case m.Column < 0 || m.Column >= dim:
		return fmt.Errorf("the model's rows have only %d numbers", dim)
	case infinite(m.Value) || slices.ContainsFunc(m.Weights, infinite):
		return errors.New("it must be finite and under 1e100, as must its row of the matrix")
	case infinite(m.Noise) || m.Noise < 0:
		return fmt.Errorf("its noise is %g, and must be a deviation of 0 or more", m.Noise)
	}
	return nil
}

// decompose returns measurements along orthonormal directions that say the same. The exact
// ones come first. What they fix is taken out of the others, which are then whitened.
func decompose(measured []Measurement, dim int) ([]Measurement, error) {
	const resolution = 1e-6 // of float32: less noise is none
	if len(measured)*dim > maxWeights || min(len(measured), dim) > maxDirections {
		return nil, fmt.Errorf("a matrix of %d × %d is past the limit of %d numbers, or of %d in its shorter side", len(measured), dim, maxWeights, maxDirections)
	}
	var exact, noisy []Measurement
	for _, m := range measured {
		if m.Weights == nil {
			m.Weights = make([]float64, dim)
			m.Weights[m.Column] = 1
		}
		length := math.Sqrt(portable.Dot(m.Weights, m.Weights))
		if m.Noise <= resolution*length {
			exact = append(exact, m.divided(cmp.Or(length, 1)))
		} else {
			noisy = append(noisy, m.divided(m.Noise))
		}
	}
	fixed := principal(exact, dim, 0)
	for k := range fixed {
		fixed[k].Noise = 0
	}
	for _, m := range exact {
		if rest := m.without(fixed).Value; math.Abs(rest) > 100*resolution*(1+math.Abs(m.Value)) {
			return nil, errors.New("values with no noise contradict each other, so no row has them all")
		}
	}
	for i, m := range noisy {
		noisy[i] = m.without(fixed)
	}
	return append(fixed, principal(noisy, dim, resolution*resolution)...), nil
}

func (m Measurement) divided(by float64) Measurement {
	weights := make([]float64, len(m.Weights))
	portable.AddScaled(weights, 1/by, m.Weights)
	return Measurement{Weights: weights, Value: m.Value / by, Noise: m.Noise / by}
}

// without returns m less its parts along some orthonormal directions, whose values are known.
func (m Measurement) without(fixed []Measurement) Measurement {
	m.Weights = slices.Clone(m.Weights)
	for _, f := range fixed {
		overlap := portable.Dot(m.Weights, f.Weights)
		portable.AddScaled(m.Weights, -overlap, f.Weights)
		m.Value = math.FMA(-overlap, f.Value, m.Value)
	}
	return m
}

// principal returns the right singular vectors of measurements with unit noise, with the
// value and the noise along each. It leaves out those whose precision is rounding, or under least.
func principal(measured []Measurement, dim int, least float64) (directions []Measurement) {
	if len(measured) == 0 {
		return nil
	}
	n, wide := min(len(measured), dim), len(measured) <= dim
	gram, sum := make([]float64, n*n), make([]float64, dim) // A·Aᵀ or AᵀA, whichever is smaller, and Aᵀy
	for i, m := range measured {
		portable.AddScaled(sum, m.Value, m.Weights)
		for j := 0; wide && j <= i; j++ {
			gram[i*n+j] = portable.Dot(m.Weights, measured[j].Weights)
			gram[j*n+i] = gram[i*n+j]
		}
		for j := 0; !wide && j < n; j++ {
			portable.AddScaled(gram[j*n:][:n], m.Weights[j], m.Weights)
		}
	}
	precisions, vectors := portable.SymEigen(gram, n)
	for k, precision := range precisions {
		if precision <= max(least, 1e-13*precisions[n-1]) {
			continue
		}
		axis, noise := vectors[k*n:][:n], 1/math.Sqrt(precision)
		if wide {
			left := axis
			axis = make([]float64, dim)
			for i, m := range measured {
				portable.AddScaled(axis, left[i]*noise, m.Weights)
			}
		}
		directions = append(directions, Measurement{Weights: axis, Value: portable.Dot(axis, sum) / precision, Noise: noise})
	}
	return directions
}
