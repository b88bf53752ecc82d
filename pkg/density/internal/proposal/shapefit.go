package proposal

import (
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/portable"
)

const maxNormals = 6 // in a shape, besides its tails

// A bin sums the weights of some residuals, and has their mean and variance.
type bin struct{ weight, mean, variance float64 }

// A histogram has 16 bins for each doubling of a residual's size.
type histogram []bin

func newHistogram(e, weights []float32) histogram {
	const perSide, shift, least = 16 * 14, 19, 0.125
	var bins [2 * perSide]bin
	for i, v := range e {
		size := math.Float32bits(float32(math.Abs(float64(v)))+least)>>shift - math.Float32bits(least)>>shift
		b := &bins[min(size, perSide-1)+math.Float32bits(v)>>31*perSide]
		weighted := float64(weights[i]) * float64(v)
		b.weight += float64(weights[i])
		b.mean += float64(weighted)
		b.variance += float64(weighted * float64(v))
	}
	var h histogram
	for _, b := range bins {
		if b.weight > 0 {
			mean := b.mean / b.weight
			h = append(h, bin{b.weight, mean, max(b.variance/b.weight-portable.Square(mean), 0)})
		}
	}
	return h
}

// fitShape returns the shape of standardised residuals. It adds normals while each gains at least so many nats.
func fitShape(e, weights []float32, gain float64) Shape {
	best, h := Shape{{1, 0, 1}}, newHistogram(e, weights)
	if h.departure() < gain {
		return best
	}
	_, score := h.improve(best, 1)
	for len(best) < maxNormals {
		var next Shape
		nextScore := math.Inf(-1)
		for _, start := range best.splits() {
			if s, v := h.improve(start, 6); v > nextScore {
				next, nextScore = s, v
			}
		}
		if next, nextScore = h.improve(next, 30); !(nextScore > score+gain) {
			break
		}
		best, score = next, nextScore
	}
	return best
}

// departure approximates the relative entropy from the normal law, by skewness and kurtosis.
func (h histogram) departure() float64 {
	skewness, kurtosis := 0.0, -3.0
	for _, b := range h {
		square := portable.Square(b.mean)
		skewness += float64(b.weight * b.mean * (square + float64(3*b.variance)))
		kurtosis += float64(b.weight * square * (square + float64(6*b.variance)))
	}
	return portable.Square(skewness)/12 + portable.Square(kurtosis)/48
}

// splits returns the shapes in which one normal has become two: side by side, or one within the other.
func (s Shape) splits() (all []Shape) {
	for k, n := range s {
		for _, how := range [][3]float64{{0.8, 0.6, 0.6}, {0, 0.5, 1.4}} {
			apart := float64(how[0] * n.Deviation)
			all = append(all, slices.Replace(slices.Clone(s), k, k+1,
				Normal{n.Share / 2, n.Mean - apart, how[1] * n.Deviation}, Normal{n.Share / 2, n.Mean + apart, how[2] * n.Deviation}))
		}
	}
	return all
}

// improve takes steps of expectation-maximisation. It also returns the log likelihood before the last.
func (h histogram) improve(s Shape, steps int) (_ Shape, score float64) {
	const leastShare, leastVariance = 1e-9, 1e-4
	s = slices.Clone(s)
	for step := range steps {
		var sums [maxNormals]bin
		var parts, heights, spreads [maxNormals]float64
		for k, n := range s {
			heights[k], spreads[k] = n.Share/n.Deviation, -0.5/(n.Deviation*n.Deviation)
		}
		for _, b := range h {
			total := 1e-30
			for k, n := range s {
				parts[k] = float64(heights[k] * portable.QuickExp(spreads[k]*(portable.Square(b.mean-n.Mean)+b.variance)))
				total += parts[k]
			}
			if step == steps-1 {
				score += float64(b.weight * portable.QuickLog(total))
			}
			for k := range s {
				w := float64(parts[k] * (b.weight / total))
				sums[k].weight += w
				sums[k].mean += float64(w * b.mean)
				sums[k].variance += float64(w * (portable.Square(b.mean) + b.variance))
			}
		}
		total := 0.0
		for k := range s {
			sums[k].weight += leastShare
			total += sums[k].weight
		}
		for k, sum := range sums[:len(s)] {
			mean := sum.mean / sum.weight
			s[k] = Normal{sum.weight / total, mean, math.Sqrt(max(sum.variance/sum.weight-portable.Square(mean), leastVariance))}
		}
	}
	return s, score
}
