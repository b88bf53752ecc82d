package tabular

import (
	"errors"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/columns/marginal"
	"github.com/ebb-sampler/ebb/internal/portable"
)

// maxAnchors is the most that a file may give one network.
const maxAnchors = 64

// An anchor is a value that other cells suggest for a number: a sum of them, a fitted
// line or product, or the usual value for a level. The number's law has components
// around each of its anchors, and may put mass exactly at some offsets from them.
type anchor struct {
	Columns   []int     `json:"columns"`
	Weights   []float64 `json:"weights,omitempty"`
	Intercept float64   `json:"intercept,omitempty"`
	// Log makes the weights powers: the line is that of the logarithms.
	Log bool `json:"log,omitempty"`
	// ByLevel, in place of weights, has a value for each level of the one column.
	ByLevel []float64 `json:"by_level,omitempty"`

	// Scale is the usual distance of the number from the anchor: as a share of it, if Relative.
	Scale    float64 `json:"scale"`
	Relative bool    `json:"relative,omitempty"`
	// Offsets are differences from the anchor that many subjects share, such as 0 for a copy.
	Offsets []float64 `json:"offsets,omitempty"`
}

// value returns the anchor for a row whose hidden cells are NaN. It is NaN if it needs one of those, or a blank.
func (a *anchor) value(row []float64) float64 {
	if a.ByLevel != nil {
		if level := row[a.Columns[0]]; level >= 0 && level < float64(len(a.ByLevel)) {
			return a.ByLevel[int(level)]
		}
		return math.NaN()
	}
	sum, weights := a.Intercept, a.Weights[:len(a.Columns)]
	if a.Log {
		for k, j := range a.Columns {
			if !(row[j] > 0) {
				return math.NaN()
			}
			sum += float64(weights[k] * portable.QuickLog(row[j]))
		}
		sum = portable.QuickExp(sum)
	} else {
		for k, j := range a.Columns {
			sum += float64(weights[k] * row[j])
		}
	}
	if math.IsInf(sum, 0) {
		return math.NaN()
	}
	return sum
}

// shifted returns the point of a curve's grid that is at an offset from an anchor's value. Halves round up, as a till's do.
func shifted(c *marginal.Curve, value, offset float64) float64 {
	return c.Round(value + offset + float64(1e-4*c.Step))
}

// isAt reports whether v is the point of a curve's grid at an offset from an anchor's value.
func isAt(c *marginal.Curve, v, value, offset float64) bool {
	return isNear(c, v, value, offset) && shifted(c, value, offset) == v
}

func isNear(c *marginal.Curve, v, value, offset float64) bool {
	return math.Abs(value+offset-v) <= 0.9*c.Step
}

// width returns the usual distance from an anchor's value, in the column's units.
func (a *anchor) width(value float64) float64 {
	if a.Relative {
		return a.Scale * math.Abs(value)
	}
	return a.Scale
}

func (a *anchor) validate(columns int) error {
	outside := func(j int) bool { return j < 0 || j >= columns }
	switch {
	case len(a.Columns) == 0 || slices.ContainsFunc(a.Columns, outside):
		return errors.New("an anchor names no column of the table")
	case a.ByLevel == nil && len(a.Weights) != len(a.Columns), !(a.Scale > 0), len(a.Offsets) > maxOffsets:
		return errors.New("an anchor's weights, scale or offsets are out of range")
	}
	return nil
}
