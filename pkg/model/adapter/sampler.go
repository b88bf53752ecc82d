package adapter

import (
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

const (
	leastSteps  = 25
	longestStep = 0.42 // in log σ: it keeps the deviation of a normal law within 1%

	// An estimate from predicted noise has σ times the network's error. The cosine
	// schedule ends at σ = 20,000, where that error is all that is left.
	highestForNoise = 200
)

// span returns the levels between which the network is sampled by default.
func (a *Adapter) span() (lowest, highest float64) {
	if a.levels == nil {
		return a.scheduler.SigmaMin, a.scheduler.SigmaMax
	}
	last := len(a.levels) - 1
	if p := a.scheduler.Prediction; p == Noise || p == Score {
		usable, _ := slices.BinarySearch(a.levels, highestForNoise)
		last = max(usable-1, 1)
	}
	return a.levels[0], a.levels[last]
}

// prefer returns the default sampler. Nothing is known of the data's scales, so
// equal steps in log σ give each the same care.
func (a *Adapter) prefer(lowest, highest float64) diffusion.Preference {
	const mostSteps = 100
	steps := 1 + int(math.Ceil(portable.Log(highest/lowest)/longestStep))
	p := diffusion.Preference{Solver: "unipc-x", Grid: "log", Steps: min(max(steps, leastSteps), mostSteps), Middle: 1}
	if a.scheduler.Schedule == Sigma { // the other schedules are made for data of about unit size
		p.Middle = math.Sqrt(lowest * highest)
	}
	if a.scheduler.Clip || a.scheduler.Thresholding {
		p.Solver = "unipc" // its last step stays within the limits
	}
	if a.description.WholeTime {
		p.Steps = min(p.Steps, len(a.levels))
	}
	return p
}
