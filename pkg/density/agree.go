package density

import (
	"fmt"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/density/internal/proposal"
)

// logZ returns the mean of two estimates, and its error. The mass above the bound on the weights is poorly
// known, in both runs alike. It shows less than there is, so twice that counts in the error.
func logZ(samples [2]*sample) (mean, deviation float64) {
	a, b := samples[0], samples[1]
	chance := max(portable.Square(a.error())+portable.Square(b.error()), portable.Square(a.logZ-b.logZ)) / 4
	return (a.logZ + b.logZ) / 2, math.Sqrt(float64(chance) + portable.Square(a.shortfall()+b.shortfall()))
}

// agree compares log Z, and the mass that each run gives to each component of either.
func agree(runs [2]run, samples [2]*sample) error {
	const deviations, slack = 4.5, 0.004
	a, b := samples[0], samples[1]
	var masses [2][]float64
	var labels [2][]int
	for i, s := range samples {
		regions := slices.Concat(runs[0].around(runs[i].Centre), runs[1].around(runs[i].Centre))
		labels[i], _ = regions.Labels(s.Y, runs[i].draw())
		masses[i] = s.masses(labels[i], len(regions))
	}
	for k := range masses[0] {
		more := 0
		if masses[1][k] > masses[0][k] {
			more = 1
		}
		if mass := masses[more][k]; mass-masses[1-more][k] > slack+float64(deviations*math.Sqrt(mass*(1/a.count+1/b.count))) {
			at := runs[more].column(samples[more].Y, slices.Index(labels[more], k))
			return fmt.Errorf("%w: two independent runs disagree on the modes: one has %.1f%% of the mass around %s, and the other %.1f%%",
				ErrUntrusted, 100*mass, runs[0].Target.spell(runs[0].Target.point(at)), 100*masses[1-more][k])
		}
	}
	if math.Abs(a.logZ-b.logZ) > float64(deviations*math.Sqrt(portable.Square(a.error())+portable.Square(b.error())))+float64(2*(slack+a.shortfall()+b.shortfall())) {
		return fmt.Errorf("%w: two independent runs disagree on log Z: %.3f ± %.3f and %.3f ± %.3f", ErrUntrusted, a.logZ, a.error(), b.logZ, b.error())
	}
	return nil
}

// around returns the proposal for points that are measured from another centre.
func (s *Sampler) around(centre []float64) proposal.Mixture {
	by := slices.Clone(s.Centre)
	portable.AddScaled(by, -1, centre)
	return s.Proposal.Moved(by)
}
