package efron

import (
	"math"

	"github.com/ebb-sampler/ebb/internal/portable"
)

// Lengths are in units of σ, as are all values in this file.
const (
	binWidth = 0.25
	padding  = maxGap / 2.0 // of empty bins beyond a group's end
)

// splineSizes are the numbers of knots that are tried.
var splineSizes = []int{1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 19, 24, 30}

// A histogram has equal bins. Bin i is centred on first + i·width.
type histogram struct {
	first, width float64
	counts       []float64
}

// newHistogram bins sorted values. Its bins hold equally many of the points that
// the values may have been rounded to, or else the counts would form a comb.
func newHistogram(z []float64, padLow, padHigh bool) histogram {
	step, width := typicalStep(z), binWidth
	if step > binWidth/1024 {
		width = step * math.Ceil(binWidth/step-0.01)
	}
	pad, edge := math.Ceil(padding/width), z[0]-float64(step/2)
	if padLow {
		edge -= float64(pad * width)
	}
	bins := int((z[len(z)-1]-edge)/width) + 1
	if padHigh {
		bins += int(pad)
	}
	h := histogram{first: edge + float64(width/2), width: width, counts: make([]float64, bins)}
	for _, v := range z {
		h.counts[int((v-edge)/width)]++
	}
	return h
}

// A fit holds Tweedie's formula at the centre of each bin. The zero value corrects nothing.
type fit struct {
	histogram
	mean, variance []float64
}

// fitWindow applies Lindsey's method to sorted values. The flags say at which
// ends the group stops, so that the bins beyond are known to be empty. The number
// of knots is the best by the Bayesian information criterion.
func fitWindow(z []float64, padLow, padHigh bool) fit {
	if len(z) < minWindow {
		return fit{}
	}
	h := newHistogram(z, padLow, padHigh)
	if len(h.counts) < 5 {
		return fit{}
	}
	var best *regression
	bestScore, misses, penalty := math.Inf(1), 0, portable.Log(float64(len(z)))
	for _, size := range splineSizes {
		knots := placeKnots(h.counts, size)
		if knots == nil || 5*size > len(z) {
			break
		}
		r := regress(splineBasis(knots, len(h.counts)), h.counts)
		if r == nil {
			continue
		}
		if score := math.FMA(penalty, float64(size), r.deviance); score < bestScore {
			best, bestScore, misses = r, score, 0
		} else if misses++; misses >= 3 && best.deviance < 1.5*float64(len(h.counts)) {
			break // more knots have stopped helping, and there is little left to explain
		}
	}
	if best == nil {
		return fit{}
	}
	return tweedie(h, best)
}

// tweedie differentiates the fitted log counts. The posterior's variance is the
// slope of its mean, so a dip in the means is levelled first: cutting negative
// variances off instead would overstate the rest. The sampling variance of the
// correction is added.
func tweedie(h histogram, r *regression) fit {
	bins := len(h.counts)
	f := fit{h, make([]float64, bins), make([]float64, bins)}
	slope, weights := make([]float64, len(r.coefficients)), make([]float64, bins)
	sides := func(i int) (left, right int) { return min(max(i-1, 0), bins-3), max(min(i+1, bins-1), 2) }
	for i := range bins {
		left, right := sides(i)
		clear(slope)
		portable.AddScaled(slope, 0.5/h.width, r.basis[right])
		portable.AddScaled(slope, -0.5/h.width, r.basis[left])
		f.mean[i] = math.FMA(float64(i), h.width, h.first) + portable.Dot(slope, r.coefficients)
		f.variance[i] = r.variance(slope)
		weights[i] = portable.Exp(max(r.logMean(i), -100))
	}
	makeRising(f.mean, func(i int) float64 { return weights[i] })
	for i := range bins {
		left, right := sides(i)
		f.variance[i] += (f.mean[right] - f.mean[left]) / (2 * h.width)
	}
	return f
}

// at interpolates between the centres of the bins.
func (f fit) at(z float64) posterior {
	if f.mean == nil {
		return posterior{z, 1}
	}
	position := min(max((z-f.first)/f.width, 0), float64(len(f.mean)-1))
	i := min(int(position), len(f.mean)-2)
	between := func(y []float64) float64 { return math.FMA(position-float64(i), y[i+1]-y[i], y[i]) }
	return posterior{between(f.mean), between(f.variance)}
}
