package efron

import (
	"fmt"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/portable"
)

// maxMagnitude keeps differences finite.
const maxMagnitude = 1e300

// checkCrowding refuses sorted values that noise of deviation sigma cannot have
// made. No interval holds a larger share of them than it would if every true
// value were at its centre.
func checkCrowding(sorted []float64, sigma float64) error {
	const understated = 0.8 // σ is itself an estimate: refuse only what this much of it rules out
	n, step := float64(len(sorted)), typicalStep(sorted)
	for _, width := range []float64{0, sigma / 4, sigma, 2 * sigma} {
		count, first := fullest(sorted, width)
		possible := 1 - float64(2*portable.NormalCDF(-(width+step)/(2*understated*sigma)))
		share := float64(count) / n
		if share <= possible+0.02+1.5/math.Sqrt(n) {
			continue
		}
		where := fmt.Sprintf("lie between %.6g and %.6g", sorted[first], sorted[first+count-1])
		if width == 0 {
			where = fmt.Sprintf("equal %g", sorted[first])
		}
		return fmt.Errorf("%.0f%% of the values %s, which noise of deviation %g cannot produce: σ is too large, or those values hold no noise", 100*share, where, sigma)
	}
	return nil
}

// fullest returns the longest run of sorted values that spans at most width.
func fullest(sorted []float64, width float64) (count, first int) {
	start := 0
	for end, v := range sorted {
		for v-sorted[start] > width {
			start++
		}
		if end+1-start > count {
			count, first = end+1-start, start
		}
	}
	return count, first
}

// typicalStep returns the median distance between distinct neighbours, or 0 if
// there are none. For rounded values it is the step that they were rounded to.
func typicalStep(sorted []float64) float64 {
	var steps []float64
	for i := 1; i < len(sorted); i++ {
		if step := sorted[i] - sorted[i-1]; step > 0 {
			steps = append(steps, step)
		}
	}
	if len(steps) == 0 {
		return 0
	}
	slices.Sort(steps)
	return steps[(len(steps)-1)/2]
}
