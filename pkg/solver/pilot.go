package solver

import (
	"context"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/portable"
)

const (
	pilotBudget                = 6e8 // multiply-adds: about 20 ms
	leastPilotSteps            = 40
	minPilotRows, maxPilotRows = 8, 1024

	// leastDensity, as a share of the greatest, keeps steps at levels where
	// only rows too rare for the pilot need them.
	leastDensity = 0.2
)

// An effort says how hard a model is to follow at each level.
type effort struct {
	logSigmas []float64 // rising, equally spaced
	bend      []float64 // how sharply the denoiser's estimates turn there; at most 1

	conditional bool // the rows have given cells, so the data's moments are not theirs
}

// pilot follows a few rows down the ODE. Every solver is exact while a row's
// estimate D stands still, and its error comes from how D bends along log σ.
// An error matters in proportion to the detail that is left to resolve, which
// is as wide as the noise until that falls below the model's finest feature.
func (f *fitter) pilot(ctx context.Context, hi, lo float64) (effort, error) {
	finest := 30 * lo
	if f.stop() > 0 {
		finest = 0
	}
	if f.Task != Sample {
		hi = max(hi, 10*f.info.Spread()) // the pilot has no rows to start from
	}
	rows := min(f.affordable(pilotBudget, leastPilotSteps), maxPilotRows)
	pilotSteps := min(max(leastPilotSteps, int(3.2*portable.Log(hi/lo))), 10*leastPilotSteps)
	sigmas := logAxis(f.process).space(hi, lo, pilotSteps, 1)
	n := rows * f.info.Dim
	last, beforeLast := make([]float32, n), make([]float32, n)
	bend := make([]float64, pilotSteps)
	_, err := f.solve(ctx, uniPC, fit{Sigmas: append(sigmas, 0)}, f.normals(rows), func(s Snapshot) {
		if s.Step >= 2 {
			sum, sigma := 0.0, sigmas[s.Step-1]
			for i, d := range s.Barycentre.Data {
				second := (float64(d) - float64(last[i])) - (float64(last[i]) - float64(beforeLast[i]))
				sum += portable.Mul(second, second)
			}
			bend[s.Step-1] = math.Sqrt(sum / (portable.Mul(sigma, sigma) + portable.Mul(finest, finest)))
		}
		last, beforeLast = beforeLast, last
		copy(last, s.Barycentre.Data)
	})
	bend[0], bend[pilotSteps-1] = bend[1], bend[pilotSteps-2]

	e := effort{conditional: len(f.given) > 0 || f.varied}
	top := max(slices.Max(bend), math.SmallestNonzeroFloat64)
	for i := pilotSteps - 1; i >= 0; i-- {
		e.logSigmas, e.bend = append(e.logSigmas, portable.Log(sigmas[i])), append(e.bend, bend[i]/top)
	}
	return e, err
}

// axis returns the axis along which equal steps of a method of some order have
// equal errors: a step of length h errs by bend·h^(order+1).
//
// Beyond the ends the bend falls as σ^±2. The axis is laid so that it would
// run from 0 at σ = 0 to the returned length at σ = ∞.
func (e effort) axis(order int) (a axis, length float64) {
	power, width := float64(order+1), e.logSigmas[1]-e.logSigmas[0]
	density := func(i int) float64 { return max(portable.Pow(e.bend[i], 1/power), leastDensity) }
	positions := []float64{density(0) * power / 2}
	for i := 1; i < len(e.bend); i++ {
		positions = append(positions, positions[i-1]+portable.Mul(width/2, density(i-1)+density(i)))
	}
	last := len(positions) - 1
	return axis{
		func(sigma float64) float64 { return interpolate(e.logSigmas, positions, portable.Log(sigma)) },
		func(u float64) float64 { return portable.Exp(interpolate(positions, e.logSigmas, u)) },
	}, positions[last] + portable.Mul(density(last), power/2)
}

// place returns levels with equal errors. Starting below σ = ∞ and ending above
// 0 are errors too, so each end that is free is given half a step's share.
func (s *setup) place(e effort) []float64 {
	hi, lo := s.span()
	a, length := e.axis(s.method.order)
	if s.stop() > 0 {
		return a.space(hi, lo, s.Steps+1, 1)
	}
	half := min(length, a.position(hi)+a.position(lo)) / float64(2*s.Steps)
	top, bottom := hi, lo
	if s.Task == Sample && s.SigmaMax == 0 && s.Start == nil && !e.conditional {
		top = min(hi, a.sigma(length-half))
	}
	if s.SigmaMin == 0 {
		bottom = max(lo, a.sigma(half))
	}
	if top <= 1.01*bottom && s.Steps > 1 {
		top, bottom = hi, lo
	}
	return append(a.space(top, bottom, s.Steps, 1), 0)
}

// placeForTails returns the default levels of an exact model, whose rows are judged by their
// rare values too. A row ends in a tail if it passes near a ridge between modes. No step resolves that turn,
// so its error falls only as that of a first-order method, and the steps gather where the estimates bend.
func (s *setup) placeForTails(e effort) []float64 {
	const spreads, floors, stepsPerLog = 8, 3, 5.9
	_, lo := s.span()
	a, _ := e.axis(1)
	top := s.place(e)[0]
	if s.info.Prefer.Even && !e.conditional && !s.wide() {
		top = min(top, spreads*s.info.Spread()) // above that, the law is as good as normal
	}
	steps := max(s.Steps, int(stepsPerLog*portable.Log(top/lo)))
	return append(a.space(top, floors*lo, steps, 1), 0)
}

// unrefined returns the levels of a named grid, or those that the pilot places.
func (s *setup) unrefined(e effort) ([]float64, error) {
	if s.grid.name != auto.name {
		return s.levels()
	}
	return s.place(e), nil
}
