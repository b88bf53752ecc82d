package solver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// A Filter asks for samples given an observation of each row. Every row has particles
// of its own, and is exact in the limit of many.
type Filter struct {
	// Evidence holds for every row. If it is nil, each row starts as its known
	// values, and as [diffusion.Hole] elsewhere.
	Evidence *diffusion.Evidence `json:",omitempty"`

	Particles int  // by default as many as the model's cost allows
	Mean      bool // gives the posterior mean, in place of a draw

	// A plan sets the rest.
	Probes    int       // calls in each step, beyond a particle's own, that measure its covariance
	Batch     int       // the most particles in a call; 0 for any number
	Variances []float64 `json:",omitempty"` // the data's, in the column of each range
}

// Limits of a filter.
const (
	MaxParticles = 1 << 16
	maxProbes    = 4
	// maxSwarm bounds the values in the particles of one row, or in those of all traced rows.
	maxSwarm = 1 << 24
)

// The tallies of a plan with a filter. Each is 1 for a row or else 0.
const (
	TallyCollapsed = iota // its particles descend from too few
	TallyStray            // none of them could explain what was observed
	filterTallies
)

// particleFilter reverses x = x₀ + σε given an observation: see [swarm].
type particleFilter struct{ gaussian }

func (particleFilter) evaluations(p *Plan) int {
	return len(p.Updates) * p.Filter.Particles * (1 + p.Filter.Probes) * p.Filter.passes()
}

func (particleFilter) start(*Plan, diffusion.Batch) {}

func (f particleFilter) complete(s *setup) error {
	switch info := s.info; {
	case info.Density != nil:
		return errors.New("a density takes no given coordinates or observation: write them into its function")
	case info.Spins || info.Mirror || info.Equation != nil || info.Cells > 0 || len(info.Extra) > 0:
		return errors.New("only a model of points with normal noise can be given coordinates or an observation")
	case s.Task != Sample || s.Sigma+s.Time > 0 || len(s.Sigmas) > 0 && s.Sigmas[len(s.Sigmas)-1] > 0:
		return errors.New("rows with given coordinates or an observation are sampled to the end, with no noise left")
	}
	s.Solver = cmp.Or(s.Solver, dpmpp2MSDE.name)
	if s.Solver != dpmpp2MSDE.name && s.Solver != ddpm.name {
		return fmt.Errorf("particles cannot follow the solver %s: use %s or %s", s.Solver, dpmpp2MSDE, ddpm)
	}
	s.unit, s.Grid = s.info.Unit(), cmp.Or(s.Grid, auto.name)
	hi, lo := s.span()
	tapered := taperedAxis(hi*s.unit, lo*s.unit)
	if len(s.Sigmas) == 0 && s.Steps == 0 {
		s.Steps = s.filterSteps(tapered.position(hi * s.unit))
	}
	if err := f.gaussian.complete(s); err != nil || len(s.Sigmas) > 0 {
		return err
	}
	if s.Grid == auto.name {
		s.grid = grid{axis: func(diffusion.Process) axis { return tapered }}
	}
	// Spelled out, the grid is not fitted: the fit's trial rows know of no observation.
	sigmas, err := s.levels()
	s.Sigmas = scaled(sigmas, s.unit)
	return err
}

// taperedAxis is log σ, from lo, with steps up to three times as long near the
// ends of a range. The data's features are well inside it.
func taperedAxis(hi, lo float64) axis {
	const knots = 512
	sigmas, positions := make([]float64, knots+1), make([]float64, knots+1)
	h := portable.Log(hi/lo) / knots
	for k := range sigmas {
		sigmas[k] = lo * portable.Exp(float64(k)*h)
		if k > 0 {
			beyond := max(1, sigmas[k]/(hi/16), 10*lo/sigmas[k])
			positions[k] = positions[k-1] + h/min(portable.Pow(beyond, 2.0/3), 3)
		}
	}
	return tabulated(sigmas, positions)
}

// A filterEffort is the defaults of a filter.
type filterEffort struct {
	particles, probes int
	step              float64 // in log σ
}

// effortFor spares a dear model. One that states no cost is judged by the size of its rows.
func effortFor(info diffusion.Info) filterEffort {
	switch {
	case info.Cost > 4e6 || info.Cost == 0 && info.Dim > 256:
		return filterEffort{4, 1, 0.25}
	case info.Cost > 1e5:
		return filterEffort{16, 2, 0.1}
	}
	return filterEffort{64, 2, 0.1}
}

// filterSteps returns the default for a range that is so long in log σ. An observation can
// lie in a tail of the law, where the error of long steps is greatest.
func (s *setup) filterSteps(length float64) int {
	longest := effortFor(s.info).step
	if s.Solver == ddpm.name {
		longest /= 4
	}
	steps := 16.0
	if length/longest > steps {
		steps = min(2+math.Floor(length/longest), 512)
	}
	if s.info.Discrete {
		return min(int(steps), len(s.info.Schedule))
	}
	return int(steps)
}

func (f particleFilter) plan(s *setup, p *Plan) error {
	filter, directions := *s.Filter, s.info.Dim-1
	if filter.Evidence != nil {
		if err := filter.Evidence.Validate(s.info.Dim); err != nil {
			return err
		}
		directions = len(filter.Evidence.Values)
	}
	usual := effortFor(s.info)
	filter.Particles, filter.Probes, filter.Batch = cmp.Or(filter.Particles, usual.particles), min(directions, usual.probes), s.info.Batch
	filter.Variances = nil
	for _, r := range filter.ranges() {
		filter.Variances = append(filter.Variances, max(s.info.VarianceOf(r.Column), 1e-12))
	}
	p.Filter, p.Tallies = &filter, filterTallies
	return f.gaussian.plan(s, p)
}

func (f particleFilter) validate(p *Plan, dim int) error {
	switch filter := p.Filter; {
	case filter.Particles < 1 || filter.Particles > min(MaxParticles, maxSwarm/dim):
		return fmt.Errorf("a row of %d values takes from 1 to %d particles, not %d", dim, min(MaxParticles, maxSwarm/dim), filter.Particles)
	case filter.Probes < 0 || filter.Probes > maxProbes || filter.Batch < 0 || len(filter.Variances) != len(filter.ranges()) || p.Tallies != filterTallies || len(p.Extra) > 0:
		return errors.New("the plan's filter is out of range")
	case p.Task != Sample || p.Law == nil || len(p.Updates) != p.Steps() || p.Steps() == 0 || p.Sigmas[p.Steps()] != 0:
		return errors.New("a filter must sample to the end, with one update a step")
	case filter.Evidence != nil:
		if err := filter.Evidence.Validate(dim); err != nil {
			return err
		}
	}
	return f.gaussian.validate(p, dim)
}

// take makes all the steps as the first move, for a few rows at a time, since the
// particles of a whole batch could fill the memory. A trace sees all rows at once.
func (particleFilter) take(ctx context.Context, r *run, i int) error {
	if i > 0 || r.x.Rows == 0 {
		return nil
	}
	const usualValues = 1 << 15 // of a group's particles, so that they stay in cache
	n, dim := r.Filter.Particles, r.x.Dim
	group := min(max(usualValues/(n*dim), r.Filter.Batch/n, 1), r.x.Rows)
	if r.trace != nil {
		if group = r.x.Rows; group > maxSwarm/(n*dim) {
			return fmt.Errorf("with %d particles, a trace follows at most %d rows", n, maxSwarm/(n*dim))
		}
	}
	s := newSwarm(r, group)
	for first := 0; first < r.x.Rows; first += group {
		if err := s.average(ctx, r.x.Slice(first, min(first+group, r.x.Rows))); err != nil {
			return err
		}
	}
	return nil
}
