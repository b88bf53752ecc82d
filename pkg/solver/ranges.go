package solver

import (
	"math"

	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// ranges returns those that the rows are held to.
func (f *Filter) ranges() []diffusion.Range {
	if f.Evidence == nil {
		return nil
	}
	return f.Evidence.Ranges
}

// confine pulls a particle's estimate towards each range, and returns the log of the chance that
// it ends in them all. It takes each coordinate for normal, as if the data's were.
func (s *swarm) confine(p int, sigma float64) (logChance float64) {
	estimate, pull := s.estimates[0].Row(p), s.pulls[0].Row(p)
	for k, r := range s.Filter.ranges() {
		variance := s.Filter.Variances[k]
		mean, deviation := float64(estimate[r.Column]+pull[r.Column]), sigma*math.Sqrt(variance/math.FMA(sigma, sigma, variance))
		logMass, shift := truncated((r.Lo-mean)/deviation, (r.Hi-mean)/deviation)
		logChance += logMass
		pull[r.Column] += float32(shift * deviation)
	}
	return logChance
}

// truncated returns the log of a standard normal's mass between a and b, and its mean there.
func truncated(a, b float64) (logMass, mean float64) {
	const far = 30 // beyond it the mass would soon underflow
	if a+b < 0 {
		logMass, mean = truncated(-b, -a)
		return logMass, -mean
	}
	if a > far {
		return -portable.Mul(0.5*a, a), a
	}
	density := func(z float64) float64 { return portable.QuickExp(-0.5*z*z) / (math.Sqrt2 * math.SqrtPi) }
	mass := max(portable.NormalCDF(-a)-portable.NormalCDF(-b), 1e-300)
	return portable.QuickLog(mass), min(max((density(a)-density(b))/mass, a), b)
}
