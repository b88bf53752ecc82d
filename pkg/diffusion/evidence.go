package diffusion

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// Hole stands for a value that is to be drawn, in a row that brings its known values.
const Hole = math.MaxFloat32

// Evidence is a linear observation of a clean row, in a model's coordinates. Along
// each of some orthonormal directions, it is the row plus independent normal noise.
type Evidence struct {
	// The directions are these coordinates, or else the rows of Axes.
	Columns []int     `json:"columns,omitempty"`
	Axes    []float64 `json:"axes,omitempty"`

	Values []float64 `json:"values"`
	Noise  []float64 `json:"noise"` // deviations, rising; 0 is exact

	Ranges []Range `json:"ranges,omitempty"` // are known too
}

// A Range holds a coordinate between two ends.
type Range struct {
	Column int     `json:"column"`
	Lo     float64 `json:"lo"`
	Hi     float64 `json:"hi"`
}

// ValidateRanges reports the first range that rows of dim values cannot keep to.
func ValidateRanges(ranges []Range, dim int) error {
	for _, r := range ranges {
		if r.Column < 0 || r.Column >= dim || !(-math.MaxFloat64 <= r.Lo && r.Lo <= r.Hi && r.Hi <= math.MaxFloat64) {
			return fmt.Errorf("the range %g..%g of column %d does not fit rows of %d values", r.Lo, r.Hi, r.Column+1, dim)
		}
	}
	return nil
}

// SetKnown makes e the values of a row that are not a [Hole].
func (e *Evidence) SetKnown(row []float32) {
	*e = Evidence{Columns: e.Columns[:0], Values: e.Values[:0], Noise: e.Noise[:0]}
	for j, v := range row {
		if v != Hole {
			e.Columns, e.Values, e.Noise = append(e.Columns, j), append(e.Values, float64(v)), append(e.Noise, 0)
		}
	}
}

// Validate reports why the evidence is not of rows of dim values.
func (e *Evidence) Validate(dim int) error {
	m := len(e.Values)
	if m > dim || len(e.Noise) != m || (len(e.Columns) != m || len(e.Axes) > 0) && (len(e.Axes) != m*dim || len(e.Columns) > 0) {
		return fmt.Errorf("an observation of %d values does not fit rows of %d", m, dim)
	}
	sorted := slices.Sorted(slices.Values(e.Columns))
	if len(sorted) > 0 && (sorted[0] < 0 || sorted[m-1] >= dim || len(slices.Compact(sorted)) < m) {
		return errors.New("an observation must be of distinct columns of the row")
	}
	for _, values := range [][]float64{e.Axes, e.Values, e.Noise} {
		if slices.ContainsFunc(values, func(v float64) bool { return !(math.Abs(v) <= MaxKnown) }) {
			return errors.New("an observation is not finite, or is too large for the model's scale")
		}
	}
	if !slices.IsSorted(e.Noise) || m > 0 && e.Noise[0] < 0 {
		return errors.New("the noise of an observation must rise from 0 or more")
	}
	return ValidateRanges(e.Ranges, dim)
}

// MaxKnown is the largest size of a known value, so that squares stay finite in float32.
const MaxKnown = 1e12
