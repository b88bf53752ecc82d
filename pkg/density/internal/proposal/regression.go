package proposal

import (
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/internal/vector"
)

func dot(a, b []float32) float64 {
	var sum [1]float32
	kernel.RowDots(sum[:], kernel.Dense(a, 1, len(a)), kernel.Dense(b, 1, len(b)))
	return float64(sum[0])
}

// standardise stores v in dst with a weighted mean of 0 and variance of 1, or as zeros if it is constant.
func standardise(dst, v, weights []float32) (mean, deviation float64) {
	mean = vector.Dot(v, weights) / vector.Dot(allOnes()[:len(v)], weights)
	kernel.Combine(dst, vector.Term(1, v), constant(float32(-mean), len(v)))
	variance := 0.0
	for i, x := range dst {
		variance += float64(float64(x) * float64(x) * float64(weights[i]))
	}
	if deviation = math.Sqrt(variance); deviation > 1e-30 {
		vector.Scale(dst, float32(1/deviation))
	}
	return mean, deviation
}

// A design holds some coordinates of weighted points, ready for least squares.
type design struct {
	weights           []float32 // they sum to 1
	axes              []int
	z                 kernel.Matrix // those coordinates, standardised
	means, deviations []float64
	correlations      [][]float64
}

func newDesign(y kernel.Matrix, axes []int, weights []float32) *design {
	n := len(axes)
	d := &design{weights, axes, kernel.NewMatrix(n, y.Cols), make([]float64, n), make([]float64, n), make([][]float64, n)}
	weighted := make([]float32, y.Cols)
	for i, axis := range axes {
		d.means[i], d.deviations[i] = standardise(d.z.Row(i), y.Row(axis), weights)
		d.correlations[i] = make([]float64, n)
		kernel.Mul(weighted, d.z.Row(i), weights)
		for j := range i + 1 {
			c := dot(weighted, d.z.Row(j))
			d.correlations[i][j], d.correlations[j][i] = c, c
		}
	}
	return d
}

// correlate returns the correlations of v with some of the design's coordinates, and 0 for the others.
func (d *design) correlate(v []float32, with []int) (cross []float64, mean, deviation float64) {
	weighted := make([]float32, len(v))
	mean, deviation = standardise(weighted, v, d.weights)
	kernel.Mul(weighted, weighted, d.weights)
	cross = make([]float64, len(d.axes))
	for _, i := range with {
		cross[i] = dot(weighted, d.z.Row(i))
	}
	return cross, mean, deviation
}

// A selection limits the terms of a line.
type selection struct {
	candidates []int   // places in the design
	share      float64 // of the variance that is left, which a term must explain
	most       int
	hubs       []bool // candidates that most lines need, and that are taken on less evidence; or nil
}

// leniency is how many times less a hub must explain.
const leniency = 8

// regress returns the least-squares line for values with these correlations, mean and deviation.
// It takes the best term first, and goes on while another is worth having (forward selection).
func (d *design) regress(cross []float64, mean, deviation float64, s selection) Line {
	const leastVariance = 2e-6 // below it, float32 has rounded a variance away
	cross, left := slices.Clone(cross), 1.0
	own := slices.Repeat([]float64{1}, len(cross)) // each candidate's variance, less what the chosen explain
	var chosen []int
	var factor [][]float64 // columns of the Cholesky factor
	var slopes []float64
	for len(chosen) < s.most && left > leastVariance {
		best, most := -1, s.share*left
		for _, i := range s.candidates {
			gain := cross[i] * cross[i] / own[i]
			if s.hubs != nil && s.hubs[i] {
				gain *= leniency
			}
			if own[i] > leastVariance && gain > most {
				best, most = i, gain
			}
		}
		if best < 0 {
			break
		}
		column, root := slices.Clone(d.correlations[best]), math.Sqrt(own[best])
		for _, earlier := range factor {
			portable.AddScaled(column, -earlier[best], earlier)
		}
		slope := cross[best] / root
		for i := range column {
			column[i] /= root
			own[i] -= portable.Square(column[i])
		}
		column[best], own[best] = root, 0
		portable.AddScaled(cross, -slope, column)
		chosen, factor, slopes, left = append(chosen, best), append(factor, column), append(slopes, slope), left-portable.Square(slope)
	}
	var l Line
	for k, i := range slices.Backward(chosen) {
		for later := k + 1; later < len(chosen); later++ {
			slopes[k] -= float64(factor[k][chosen[later]] * slopes[later])
		}
		slopes[k] /= factor[k][i]
		slope := float32(slopes[k] * deviation / d.deviations[i])
		l.Axes, l.Slopes = append(l.Axes, d.axes[i]), append(l.Slopes, slope)
		mean -= float64(float64(slope) * d.means[i])
	}
	l.Intercept = float32(mean)
	return l
}

// fit returns the line that predicts v.
func (d *design) fit(v []float32, s selection) Line {
	cross, mean, deviation := d.correlate(v, s.candidates)
	return d.regress(cross, mean, deviation, s)
}

// correct adds a line whose axes are among its own.
func (l *Line) correct(by Line) {
	l.Intercept += by.Intercept
	for i, axis := range by.Axes {
		l.Slopes[slices.Index(l.Axes, axis)] += by.Slopes[i]
	}
}

func upTo(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}
