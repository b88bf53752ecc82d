// Package efron corrects noisy measurements for selection bias, with no model of
// what was measured.
//
// If z = x + σε with ε standard normal, and p is the density of z, Tweedie's
// formula gives
//
//	E[x | z] = z + σ²(log p)′(z)        Var[x | z] = σ²(1 + σ²(log p)″(z))
//
// whatever the law of x. Following Efron (2011), log p is estimated from the
// measurements themselves by Lindsey's method: they are binned, and the counts are
// fitted by Poisson regression on a spline.
//
// The formula is local, so the fit is too. Values are split into groups at wide
// gaps, and a wide group is fitted in overlapping windows. An outlier or a heavy
// tail therefore costs the other values no resolution.
package efron

import (
	"fmt"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/lists"
)

// minValues is the fewest values, blanks aside, that [Correct] accepts.
const minValues = 50

// Lengths are in units of σ.
const (
	maxGap      = 3  // values further apart say nothing of each other
	windowWidth = 24 // of the values that one fit corrects
	margin      = 4  // on each side of them, whose values it also sees
	minWindow   = 20 // fewer values than this are not fitted
)

// Correct returns the posterior mean and standard deviation of the true value
// behind each of values, which hold independent normal noise of deviation sigma.
// A NaN is a blank: it is ignored, and gives NaN.
//
// The means are in the same order as the values. The deviations include the
// uncertainty of the fit. A value with too few others near it is returned as it
// is, with deviation sigma.
func Correct(values []float64, sigma float64) (means, deviations []float64, err error) {
	sorted, err := sortAndCheck(values, sigma)
	if err != nil {
		return nil, nil, err
	}
	posteriors := make([]posterior, len(sorted))
	for start, end := 0, 1; start < len(sorted); end++ {
		if end == len(sorted) || (sorted[end]-sorted[end-1])/sigma > maxGap {
			correctGroup(posteriors[start:end], sorted[start:end], sigma)
			start = end
		}
	}
	means, deviations = make([]float64, len(values)), make([]float64, len(values))
	for i, v := range values {
		means[i], deviations[i] = v, v
		if !math.IsNaN(v) {
			k, _ := slices.BinarySearch(sorted, v)
			means[i], deviations[i] = posteriors[k].mean, sigma*math.Sqrt(posteriors[k].variance)
		}
	}
	return means, deviations, nil
}

// A posterior has its variance in units of σ².
type posterior struct{ mean, variance float64 }

// correctGroup fills dst for sorted values with no wide gap between them.
func correctGroup(dst []posterior, values []float64, sigma float64) {
	if len(values) < minWindow {
		for i, v := range values {
			dst[i] = posterior{v, 1}
		}
		return
	}
	z := make([]float64, len(values))
	for i, v := range values {
		z[i] = (v - values[0]) / sigma
	}
	below := func(limit float64) int {
		n, _ := slices.BinarySearch(z, limit)
		return n
	}
	means := make([]float64, len(z))
	for start, end := 0, 0; start < len(z); start = end {
		from, to := below(z[start]-margin), below(z[start]+windowWidth+margin)
		if end = to; to < len(z) {
			end = below(z[start] + windowWidth)
		}
		f := fitWindow(z[from:to], from == 0, to == len(z))
		for i := start; i < end; i++ {
			p := f.at(z[i])
			means[i], dst[i].variance = p.mean, p.variance
		}
	}
	makeRising(means, func(int) float64 { return 1 }) // across the joins of windows
	for i, m := range means {
		dst[i].mean = min(max(math.FMA(m, sigma, values[0]), values[0]), values[len(values)-1])
	}
}

// makeRising replaces y by the nearest sequence that never falls, by pooling
// adjacent violators. A true posterior mean rises with z, so this lowers the error.
func makeRising(y []float64, weight func(i int) float64) {
	type pool struct {
		start        int
		mean, weight float64
	}
	var pools []pool
	for i, v := range y {
		p := pool{i, v, weight(i)}
		for len(pools) > 0 && pools[len(pools)-1].mean >= p.mean {
			last := pools[len(pools)-1]
			pools, p.start, p.weight = pools[:len(pools)-1], last.start, p.weight+last.weight
			p.mean += (last.mean - p.mean) * last.weight / p.weight
		}
		pools = append(pools, p)
	}
	for _, p := range slices.Backward(pools) {
		for i := p.start; i < len(y); i++ {
			y[i] = p.mean
		}
		y = y[:p.start]
	}
}

// sortAndCheck returns the values that are not blank, rising.
func sortAndCheck(values []float64, sigma float64) ([]float64, error) {
	if !(sigma > 0 && sigma <= maxMagnitude) {
		return nil, fmt.Errorf("the noise level σ must be above 0 and at most %g, not %g", maxMagnitude, sigma)
	}
	if i := slices.IndexFunc(values, func(v float64) bool { return math.Abs(v) > maxMagnitude }); i >= 0 {
		return nil, fmt.Errorf("row %d holds %g, and the limit is ±%g", i+1, values[i], maxMagnitude)
	}
	sorted := lists.SortedFilled(values)
	if len(sorted) < minValues {
		return nil, fmt.Errorf("the correction is learned from the values themselves and needs at least %d, but there are %d", minValues, len(sorted))
	}
	return sorted, checkCrowding(sorted, sigma)
}
