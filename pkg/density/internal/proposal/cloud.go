package proposal

import (
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/portable"
)

// A Cloud is a set of finite points with importance weights, which are finite too.
type Cloud struct {
	Y          kernel.Matrix
	LogWeights []float64
}

// Columns returns a copy of some columns of a matrix.
func Columns(m kernel.Matrix, columns []int) kernel.Matrix {
	picked := kernel.NewMatrix(m.Rows, len(columns))
	for j := range m.Rows {
		from, to := m.Row(j), picked.Row(j)
		for i, p := range columns {
			to[i] = from[p]
		}
	}
	return picked
}

// Pick returns a copy of some of the points.
func (c Cloud) Pick(points []int) Cloud {
	picked := Cloud{Columns(c.Y, points), make([]float64, len(points))}
	for i, p := range points {
		picked.LogWeights[i] = c.LogWeights[p]
	}
	return picked
}

// thinned returns at most so many of the points.
func (c Cloud) thinned(most int) Cloud {
	var some []int
	for p := 0; p < c.Y.Cols; p += (c.Y.Cols-1)/most + 1 {
		some = append(some, p)
	}
	return c.Pick(some)
}

// Weights returns the weights as shares of their sum, the logarithm of that sum, and the effective number of points.
func (c Cloud) Weights() (shares []float64, logSum, count float64) {
	return sharesUnder(c.LogWeights, math.Inf(1))
}

func sharesUnder(logWeights []float64, limit float64) (shares []float64, logSum, count float64) {
	if len(logWeights) == 0 {
		return nil, math.Inf(-1), 0
	}
	top, sum := min(slices.Max(logWeights), limit), 0.0
	shares = make([]float64, len(logWeights))
	for i, w := range logWeights {
		shares[i] = portable.QuickExp(min(w, top) - top)
		sum += shares[i]
	}
	for i := range shares {
		shares[i] /= sum
	}
	return shares, top + portable.Log(sum), 1 / portable.Dot(shares, shares)
}

// evened returns shares that are fit to learn from, and their effective number. If a few
// weights outweigh the rest, they are cut down to a lower one (Ionides 2008).
func (c Cloud) evened() (weights []float32, count float64) {
	n := len(c.LogWeights)
	want := float64(min(n/2, max(n/32, 150, 10*c.Y.Rows)))
	shares, _, count := c.Weights()
	if count < want {
		ranked := slices.Sorted(slices.Values(c.LogWeights))
		for cut := 1; count < want; cut += (cut + 1) / 2 {
			shares, _, count = sharesUnder(c.LogWeights, ranked[max(n-1-cut, 0)])
		}
	}
	for i, s := range shares {
		if s < 1e-15 { // denormal products are slow
			shares[i] = 0
		}
	}
	return portable.AppendAs([]float32(nil), shares...), count
}

// Groups returns the points that have each of so many labels.
func Groups(labels []int, count int) [][]int {
	groups := make([][]int, count)
	for p, k := range labels {
		groups[k] = append(groups[k], p)
	}
	return groups
}
