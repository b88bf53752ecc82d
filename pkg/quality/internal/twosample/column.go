package twosample

import "math"

// A Region is the bins of a feature, from First to Last, in which the two sets differ most.
type Region struct {
	First, Last int
	Shares      [2]float64 // of A's rows and of B's
}

// A columnTest looks at one feature.
type columnTest struct{ *Feature }

func (t columnTest) count(hand []int32) []int {
	counts := make([]int, t.Bins)
	for _, i := range hand {
		counts[t.Codes[i]]++
	}
	return counts
}

// measure has one statistic for a difference in one place, and one for a difference all over.
func (t columnTest) measure(c contrast, hand []int32) measurement {
	counts := t.count(hand)
	_, g := t.scan(c, counts)
	return measurement{[2]float64{math.Sqrt(g), math.Sqrt(c.g(counts, t.counts))}, c.variation(counts, t.counts)}
}

// scan returns the run of bins, or the level, with the largest likelihood ratio
// (Kulldorff, 1997). Its shares are the hand's and then the rest's.
func (t columnTest) scan(c contrast, counts []int) (best Region, g float64) {
	base, rows := c.purity(c.hand, c.all), 0
	for first := range t.Bins {
		end, hand, all := t.Bins, 0, 0
		if t.Unordered || first == 0 {
			end = first + 1
		}
		for last := first; last < end; last++ {
			hand, all = hand+counts[last], all+t.counts[last]
			ratio := 2 * (c.purity(hand, all) + c.purity(c.hand-hand, c.all-all) - base)
			// Of a region and its complement, the smaller is the one to name.
			if t.counts[first] > 0 && (ratio > g+1e-6 || ratio > g-1e-6 && all < rows) {
				best, g, rows = Region{first, last, c.shares(hand, all)}, ratio, all
			}
		}
	}
	return best, g
}
