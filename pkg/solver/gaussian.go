package solver

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// gaussian reverses x = x₀ + σε. Its steps are the linear updates of the solvers.
type gaussian struct{}

func (gaussian) answer() Answer { return AnswerBarycentre }

func (gaussian) evaluations(p *Plan) int { return len(p.Updates) }

func (gaussian) complete(s *setup) error {
	unnamed, anyGrid := s.Solver == "", s.Grid == ""
	s.Process = cmp.Or(s.Process, s.info.Prefer.Process, ou.Name)
	if tuned := s.info.Prefer.Tuned; tuned != nil && s.leftToModel() {
		s.Solver, s.Grid, s.Sigmas, s.Leans = uniPC.name, auto.name, scaled(tuned.Sigmas, s.info.Unit()), tuned.Leans
	}
	s.forTails = s.info.Exact && s.leftToModel()
	if s.Task.solves() {
		s.stepsAsked = s.Steps > 0
		s.usualSteps = withDefaults(Request{Task: s.Task, Solver: s.Solver}, s.info.Prefer).Steps
		s.Request = withDefaults(s.Request, s.info.Prefer)
	}
	if err := s.Validate(); err != nil {
		return err
	}
	s.unit, s.lean = s.info.Unit(), unnamed && s.Solver == uniPC.name
	s.process, _ = diffusion.NewProcess(s.Process, s.unit)
	s.method, _ = find(methods, "solver", s.Solver)
	s.grid, _ = find(grids, "grid", s.Grid)
	if anyGrid {
		s.narrow()
	}
	if s.Task == Draw && !s.method.stochastic {
		return fmt.Errorf("%s is deterministic, so it cannot draw from a posterior: use %s or %s", s.Solver, dpmpp2MSDE, ddpm)
	}
	if s.Task == Invert && s.method.stochastic {
		return fmt.Errorf("%s adds random noise, so it has no inverse: use an ODE solver, such as %s or %s", s.Solver, uniPC, ddim)
	}
	if s.Task == Score && s.Time > 0 {
		return errors.New("this model's noise is Gaussian, so its score takes a noise level σ and no time")
	}
	return nil
}

func withDefaults(r Request, prefer diffusion.Preference) Request {
	if r.Solver == "" {
		r.Solver = cmp.Or(prefer.Solver, uniPC.name)
		if m, err := find(methods, "solver", r.Solver); err == nil && r.Task == Draw && !m.stochastic {
			r.Solver = dpmpp2MSDE.name
		} else if r.Task == Invert && m.stochastic {
			r.Solver = uniPC.name
		}
	}
	if prefer.Solver != "" && prefer.Solver != r.Solver {
		prefer = diffusion.Preference{}
	}
	if len(r.Sigmas) > 0 {
		r.Steps = len(r.Sigmas) - 1
		return r
	}
	m, _ := find(methods, "solver", r.Solver)
	r.Grid, r.Steps = cmp.Or(r.Grid, prefer.Grid, auto.name), cmp.Or(r.Steps, prefer.Steps, m.steps)
	return r
}

func (gaussian) plan(s *setup, p *Plan) (err error) {
	switch s.Task {
	case Noise:
		s.planNoise(p)
	case Denoise, Score:
		err = s.planTweedie(p)
	case Invert:
		err = s.planInverse(p)
	default:
		err = s.planSolve(p)
	}
	p.Times = s.path(p.Sigmas).times()
	return err
}

// minScoreLevel is where the float32 rounding of D − x reaches 1% of a typical σ²·score.
const minScoreLevel = 0.003

// planNoise keeps the rows near unit size, whatever the time, and leaves their
// true size to Output.
func (s *setup) planNoise(p *Plan) {
	alpha, deviation := 1.0, s.Sigma/s.unit
	if s.Time > 0 {
		alpha, deviation = s.process.Alpha(s.Time), s.process.Deviation(s.Time)/s.unit
	}
	size := max(alpha, deviation)
	p.Keep, p.Law = alpha/size, &Normal{Root: []float64{deviation / size}}
	p.ShiftGain, p.ScaleGain = alpha, size
}

func (s *setup) planTweedie(p *Plan) error {
	sigma := s.level()
	p.Sigmas, p.Updates = []float64{sigma, 0}, []Update{{Sigma: sigma, D: [3]float64{1}}}
	if s.Task == Score {
		if least := minScoreLevel * s.info.Spread(); sigma < least {
			return fmt.Errorf("at σ = %g the score would be mostly rounding error: this model needs σ ≥ %.3g", s.Sigma, least*s.unit)
		}
		p.Updates[0].X = -1
		p.ShiftGain, p.ScaleGain = 0, 1/(s.Sigma*s.Sigma)
	}
	return nil
}

func (s *setup) planSolve(p *Plan) (err error) {
	if p.Sigmas, err = s.levels(); err != nil {
		return err
	}
	p.Updates = s.method.updates(s.path(p.Sigmas), s.Leans)
	p.Spins = s.info.Spins && p.Sigmas[s.Steps] == 0
	if s.Task != Sample {
		return nil
	}
	p.Mirror = s.info.Mirror
	if p.Law = s.Start; p.Law == nil {
		p.Law = matched(s.info)(p.Sigmas[0])
	}
	if s.Time > 0 {
		p.ShiftGain = s.process.Alpha(s.Time)
		p.ScaleGain = p.ShiftGain
	}
	return nil
}

func (gaussian) validate(p *Plan, dim int) error {
	if p.Law == nil {
		return nil
	}
	return p.Law.validate(dim)
}

func (gaussian) start(p *Plan, x diffusion.Batch) {
	if p.Law != nil {
		p.Law.addTo(x, p.Keep, func(z []float32) {
			kernel.Normal(z, x.Dim, kernel.Key{Seed: x.Seed, Purpose: kernel.Start}, x.FirstRow)
		})
	}
}

func (gaussian) describe(p *Plan, u *Update, s *Snapshot) {
	s.Sigma = u.Sigma * p.Unit
	if process, err := diffusion.NewProcess(p.Process, p.Unit); err == nil {
		s.Alpha = process.Alpha(s.Time)
	}
}

func (gaussian) take(ctx context.Context, r *run, i int) error {
	u, d := &r.Updates[i], &r.answers
	// Keep only the estimates that will be read again, so that a
	// one-step solver stays in one block of the cache.
	switch {
	case u.D[2] != 0 || i+1 < len(r.Updates) && r.Updates[i+1].D[2] != 0:
		*d = [3][]float32{d[2], d[0], d[1]}
	case u.D[1] != 0:
		d[0], d[1] = d[1], d[0]
	}
	if err := r.ask(ctx, i); err != nil {
		return err
	}
	var z []float32
	if u.Z != 0 {
		z = r.noise(i)
	}
	r.combine(r.x.Data, u, d, z)
	return nil
}

// combine applies an update to x, reading only the terms that it has.
func (w *workspace) combine(x []float32, u *Update, estimates *[3][]float32, z []float32) {
	terms := append(w.terms[:0], kernel.Term{A: float32(u.D[0]), X: estimates[0]})
	add := func(a float64, values []float32) {
		if a != 0 {
			terms = append(terms, kernel.Term{A: float32(a), X: values})
		}
	}
	add(u.D[1], estimates[1])
	add(u.D[2], estimates[2])
	add(u.Z, z)
	add(u.X, x)
	kernel.Combine(x, terms...)
}
