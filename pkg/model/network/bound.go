package network

import (
	"math"

	"github.com/ebb-sampler/ebb/internal/portable"
)

// A bound says that a cell of a [mixture] is given to lie from lo to hi.
type bound struct {
	cell   int
	lo, hi float64
}

func (b bound) exact() bool { return b.lo >= b.hi }

// limit bounds a cell before its features are taken. It returns the logarithm of
// the chance of that, from the cell's own observation; 0 for an exact value.
func (m *mixture) limit(cell int, lo, hi float64) (logMass float64) {
	b := bound{cell, lo, hi}
	m.bounds = append(m.bounds, b)
	mean, variance := lo, 0.0
	if !b.exact() {
		logMass, mean, variance = truncate(float64(m.mean[cell]), float64(m.spread[cell]), lo, hi)
	}
	m.mean[cell], m.spread[cell] = float32(mean), float32(variance)
	return logMass
}

// confine corrects the fit to a cell's observation for the bound on it.
func (m *mixture) confine(b bound) {
	if b.exact() {
		return
	}
	var logShares [components]float64
	top := math.Inf(-1)
	for k := range components {
		at := k*len(m.x) + b.cell
		mean, variance := m.component(k, b.cell)
		logMass, mean, _ := truncate(mean, variance, b.lo, b.hi)
		logShares[k] = portable.Log(float64(m.seen.share.Data[at])+1e-300) + logMass
		top = max(top, logShares[k])

		// The derivatives of a log evidence are posterior means of those of the log prior.
		squared := float64(m.squared.Data[at])
		slope := (mean - float64(m.centre.Data[at])) / squared
		m.seen.slope.Data[at] = float32(slope)
	}
	total := 0.0
	for k := range components {
		logShares[k] = portable.Exp(max(logShares[k]-top, -40))
		total += logShares[k]
	}
	for k := range components {
		m.seen.share.Data[k*len(m.x)+b.cell] = float32(logShares[k] / total)
	}
}

// truncate returns the logarithm of the mass that a normal law has from lo to hi,
// and its mean and variance there.
func truncate(mean, variance, lo, hi float64) (logMass, newMean, newVariance float64) {
	if lo+hi > 2*mean { // the lower tail is the accurate one
		logMass, newMean, newVariance = truncate(-mean, variance, -hi, -lo)
		return logMass, -newMean, newVariance
	}
	deviation := math.Sqrt(variance)
	a, b := (lo-mean)/deviation, (hi-mean)/deviation
	// Further out the mass would underflow, and nearly all of it lies at the near end.
	const far = -30
	if b < far {
		logMass = float64((far*far - float64(b*b)) / 2)
		mean += float64((b - far) * deviation)
		a, b = a-b+far, far
	}
	density := func(t float64) float64 { return portable.Exp(-t*t/2) / (math.Sqrt2 * math.SqrtPi) }
	if b-a < 1e-4 { // too narrow for differences
		width := hi - lo
		return logMass + portable.Log(density(b)*width/deviation), (lo + hi) / 2, width * width / 12
	}
	mass := portable.NormalCDF(b) - portable.NormalCDF(a)
	atA, atB := density(a)/mass, density(b)/mass
	shift := atA - atB
	shrink := 1 + float64(a*atA) - float64(b*atB) - float64(shift*shift)
	return logMass + portable.Log(mass), mean + float64(shift*deviation), variance * min(max(shrink, 1e-12), 1)
}
