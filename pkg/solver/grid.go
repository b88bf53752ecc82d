package solver

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// A grid places levels at equal distances along an axis.
type grid struct {
	name string
	axis func(diffusion.Process) axis
}

// An axis is a monotone function of σ, in the user's units, and its inverse.
type axis struct{ position, sigma func(float64) float64 }

var (
	// auto is this grid only until Fit has seen the model.
	auto    = grid{"auto", karrasAxis}
	uniform = grid{"uniform", timeAxis}
	grids   = []grid{auto, uniform, {"log", logAxis}, {"karras", karrasAxis}, {"benton", bentonAxis}}
)

func (g grid) String() string { return g.name }

// Grids returns the names of the grids. The first is the default.
func Grids() []string { return names(grids) }

// timeAxis is the process's own time.
func timeAxis(p diffusion.Process) axis {
	if p.Name == diffusion.Localization {
		return axis{
			func(sigma float64) float64 { return 1 / (sigma * sigma) },
			func(tau float64) float64 { return 1 / math.Sqrt(tau) },
		}
	}
	return axis{p.Time, p.Sigma}
}

func logAxis(diffusion.Process) axis { return axis{portable.Log, portable.Exp} }

// karrasAxis is σ^(1/7) (Karras et al. 2022).
func karrasAxis(diffusion.Process) axis {
	return axis{
		func(sigma float64) float64 { return portable.Pow(sigma, 1.0/7) },
		func(u float64) float64 { return portable.Pow(u, 7) },
	}
}

// bentonAxis gives equal steps in OU time until time 1 remains, then steps in
// proportion to the time that remains (Benton et al. 2024).
func bentonAxis(diffusion.Process) axis {
	return axis{
		func(sigma float64) float64 {
			t := ou.Time(sigma)
			return portable.Log(min(t, 1)) + max(t-1, 0)
		},
		func(u float64) float64 { return ou.Sigma(portable.Exp(min(u, 0)) + max(u, 0)) },
	}
}

// space returns n levels from hi to lo, equally spaced along the axis. They are
// in the model's coordinates, which are the user's units divided by unit.
func (a axis) space(hi, lo float64, n int, unit float64) []float64 {
	sigmas := make([]float64, n, n+1)
	from, to := a.position(hi*unit), a.position(lo*unit)
	for i := 1; i < n-1; i++ {
		sigmas[i] = a.sigma(from+(to-from)*float64(i)/float64(n-1)) / unit
	}
	sigmas[n-1] = lo
	sigmas[0] = hi
	return sigmas
}

// askedSpan returns the request's ends of the range, or 0 for one that it leaves.
// Far beyond a range that the model states, levels would only take steps from
// those that matter, and float32 would lose the rows in the noise.
func (s *setup) askedSpan() (hi, lo float64) {
	const reach = 100
	most, least := s.info.Span()
	hi, lo = s.SigmaMax/s.unit, s.SigmaMin/s.unit
	if s.info.SigmaMax > 0 || len(s.info.Schedule) > 0 {
		hi = min(hi, reach*max(most, s.level()))
	}
	if s.Task != Sample && s.level() > 0 {
		least = min(least, s.level())
	}
	if lo > 0 && (s.info.SigmaMin > 0 || len(s.info.Schedule) > 0) {
		lo = max(lo, least/reach)
	}
	return hi, lo
}

// clipped reports whether askedSpan cuts a range that the grid uses.
func (s *setup) clipped() bool {
	if s.grid.axis == nil || len(s.Sigmas) > 0 {
		return false
	}
	hi, lo := s.askedSpan()
	return hi != s.SigmaMax/s.unit || lo != s.SigmaMin/s.unit
}

// span returns the highest and the lowest level at which to ask the denoiser.
func (s *setup) span() (hi, lo float64) {
	hi, lo = s.info.Span()
	askedHi, askedLo := s.askedSpan()
	if s.grid.name == uniform.name && len(s.info.Variance)+len(s.info.Covariance) > 0 && len(s.info.Schedule) == 0 && s.Process != diffusion.Localization {
		// Equal steps in time cannot afford a long horizon, and a start with
		// the data's moments needs none.
		hi = min(hi, 5*s.info.Spread())
	}
	hi = cmp.Or(askedHi, max(hi, 10*s.stop()))
	if s.Task != Sample {
		hi = s.level()
		if len(s.info.Schedule) == 0 && !s.info.Spins || lo >= hi {
			lo = min(lo, hi/50) // a posterior is no wider than the noise
		}
	}
	return hi, cmp.Or(s.stop(), askedLo, lo)
}

// levels returns the grid in the model's coordinates.
func (s *setup) levels() ([]float64, error) {
	if len(s.Sigmas) > 0 {
		return s.spelledOut()
	}
	hi, lo := s.span()
	if math.IsInf(lo, 1) {
		return nil, fmt.Errorf("at time %g the process %s is all noise, so there is nothing to reverse", s.Time, s.Process)
	}
	if !(lo < hi) {
		return nil, fmt.Errorf("there is no noise to remove between σ = %g and σ = %g", hi*s.unit, lo*s.unit)
	}
	n, early := s.Steps, s.stop() > 0
	// The last of equal steps in time is as long as the others.
	if early || s.grid.name == uniform.name && s.Process != diffusion.Localization {
		n++
	}
	a := s.grid.axis(s.process)
	if s.grid.name == auto.name && len(s.info.Schedule) > 1 {
		a = scheduleAxis(s.info.Schedule, s.unit)
		if s.method.order > 1 { // the last of equal timesteps is too long in log σ to extrapolate over
			a = logAxis(s.process)
		}
	}
	sigmas := append(a.space(hi, lo, n, s.unit)[:s.Steps], s.stop())
	if s.info.Discrete {
		if err := snap(sigmas, s.info.Schedule, s.Task != Sample); err != nil {
			return nil, err
		}
	}
	if validateLevels(sigmas) != nil {
		return nil, fmt.Errorf("the %s grid has no room for %d distinct steps between σ = %g and σ = %g", s.Grid, s.Steps, hi*s.unit, lo*s.unit)
	}
	return sigmas, nil
}

// spelledOut returns the request's own levels.
func (s *setup) spelledOut() ([]float64, error) {
	sigmas := scaled(s.Sigmas, 1/s.unit)
	end := sigmas[0]
	if s.Task == Sample {
		end = sigmas[s.Steps]
	}
	if want := s.level(); want > 0 && math.Abs(end/want-1) > 1e-9 {
		return nil, fmt.Errorf("the levels have σ = %g where the request asks for σ = %g", end*s.unit, want*s.unit)
	}
	if s.info.Discrete {
		return sigmas, snap(sigmas, s.info.Schedule, s.Task != Sample)
	}
	return sigmas, nil
}

func scaled(values []float64, factor float64) []float64 {
	out := slices.Clone(values)
	for i := range out {
		out[i] *= factor
	}
	return out
}
