package plot

import "math"

// A Grid counts rows by two columns, or by one: then it is a histogram.
type Grid struct {
	X *Axis `json:"x"`
	Y *Axis `json:"y"` // nil in a histogram
	// Counts has a line of X.Bins for each bin of Y, the lowest first.
	Counts []uint64 `json:"counts"`
	// Missed counts the rows with a blank or an outlier.
	Missed uint64 `json:"missed"`
	Blank  uint64 `json:"blank"` // of those
}

// NewGrid returns a grid that has counted nothing.
func NewGrid(x, y *Axis) *Grid {
	lines := 1
	if y != nil {
		lines = y.Bins
	}
	return &Grid{X: x, Y: y, Counts: make([]uint64, x.Bins*lines)}
}

// Add counts rows. A histogram does not read ys.
func (g *Grid) Add(xs, ys []float64) {
	for i, x := range xs {
		across, up := g.X.bin(x), 0
		if g.Y != nil {
			up = g.Y.bin(ys[i])
		}
		if math.IsNaN(x) || g.Y != nil && math.IsNaN(ys[i]) {
			g.Blank++
		}
		if across < 0 || up < 0 {
			g.Missed++
		} else {
			g.Counts[up*g.X.Bins+across]++
		}
	}
}
