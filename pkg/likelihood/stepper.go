package likelihood

import (
	"context"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/portable"
)

// A path is one row on its way up the levels.
type path struct {
	row uint64
	// The state is the centred row over its width, and then each estimate of the integral.
	state, trial []float64
	slopes       [stages][]float64 // by log σ, at each stage of a step
	score        float64           // the length of the score at the latest stage

	probes       []uint32 // a sign in the lowest bit of each
	squaredError float64  // summed over its steps
}

func (f *Flow) newPath(row uint64) *path {
	size := f.info.Dim + max(f.Probes, 1)
	blocks := slices.Collect(slices.Chunk(make([]float64, (2+stages)*size), size))
	return &path{row: row, state: blocks[0], trial: blocks[1], slopes: [stages][]float64(blocks[2:])}
}

func (p *path) lost() bool { return math.IsNaN(p.squaredError) }

// The method of Dormand and Prince (1980), of order 5. Its last stage is at the step's result.
const stages = 7

var (
	nodes   = [stages]float64{0, 1.0 / 5, 3.0 / 10, 4.0 / 5, 8.0 / 9, 1, 1}
	weights = [stages][]float64{
		{},
		{1.0 / 5},
		{3.0 / 40, 9.0 / 40},
		{44.0 / 45, -56.0 / 15, 32.0 / 9},
		{19372.0 / 6561, -25360.0 / 2187, 64448.0 / 6561, -212.0 / 729},
		{9017.0 / 3168, -355.0 / 33, 46732.0 / 5247, 49.0 / 176, -5103.0 / 18656},
		{35.0 / 384, 0, 500.0 / 1113, 125.0 / 192, -2187.0 / 6784, 11.0 / 84},
	}
	// errorWeights give the result less that of the embedded method of order 4.
	errorWeights = [stages]float64{71.0 / 57600, 0, -71.0 / 16695, 71.0 / 1920, -17253.0 / 339200, 22.0 / 525, -1.0 / 40}
)

// A stepper is one goroutine's scratch space for following paths.
type stepper struct {
	*Flow
	in, out []float32 // of the denoiser
	gap     []float64
}

// follow takes paths from one log σ to another.
//
// A row between two modes needs far shorter steps than others, but a denoiser takes one level for
// a whole batch. So all rows try the same steps, and those whose error is too large take its two halves.
func (s *stepper) follow(ctx context.Context, paths []*path, from, to float64) error {
	const longestStep = 0.6
	halvings := 16
	if s.info.Discrete { // its answers jump from level to level, so shorter steps would find no end of errors
		halvings = 2
	}
	steps := math.Ceil((to - from) / longestStep)
	h := (to - from) / steps
	for i := range int(steps) {
		t := from + portable.Mul(float64(i), h)
		paths = slices.DeleteFunc(slices.Clone(paths), (*path).lost)
		if i == 0 || s.Probes > 0 {
			for _, p := range paths {
				s.drawProbes(p, i)
				copy(p.trial, p.state)
			}
			if err := s.evaluate(ctx, paths, 0, t); err != nil {
				return err
			}
		}
		if err := s.step(ctx, paths, t, h, halvings); err != nil {
			return err
		}
	}
	return nil
}

// step takes paths from t to t + h. Each has its slope at t, and is left with that at t + h.
func (s *stepper) step(ctx context.Context, paths []*path, t, h float64, halvings int) error {
	if len(paths) == 0 {
		return nil
	}
	for stage := 1; stage < stages; stage++ {
		for _, p := range paths {
			copy(p.trial, p.state)
			for k, w := range weights[stage] {
				portable.AddScaled(p.trial, h*w, p.slopes[k])
			}
		}
		if err := s.evaluate(ctx, paths, stage, t+portable.Mul(nodes[stage], h)); err != nil {
			return err
		}
	}
	var again []*path
	for _, p := range paths {
		nats, allowed := s.errorOf(p, t+h, h)
		if !(nats <= allowed) && halvings > 0 {
			again = append(again, p)
			continue
		}
		p.state, p.trial = p.trial, p.state
		p.slopes[0], p.slopes[stages-1] = p.slopes[stages-1], p.slopes[0]
		p.squaredError += portable.Square(nats)
		if !(nats <= math.MaxFloat64) {
			p.squaredError, p.state[0] = math.NaN(), math.NaN()
		}
	}
	if err := s.step(ctx, again, t, h/2, halvings-1); err != nil {
		return err
	}
	return s.step(ctx, slices.DeleteFunc(again, (*path).lost), t+h/2, h/2, halvings-1)
}

// errorOf returns the error that a step to t adds to a path's result, and how much it may.
//
// The log density at the path's level, plus the integral so far, never changes along an exact path. So an
// error in the row counts by the score there, and no later step enlarges it.
func (s *stepper) errorOf(p *path, t, h float64) (nats, allowed float64) {
	s.gap = append(s.gap[:0], make([]float64, len(p.state))...)
	for k, w := range errorWeights {
		portable.AddScaled(s.gap, h*w, p.slopes[k])
	}
	sigma, moved := portable.Exp(t), s.gap[:s.info.Dim]
	integral, _ := meanAndVariance(s.gap[s.info.Dim:])
	feature := s.feature(sigma)
	nats = math.Abs(integral) + portable.Mul(math.Sqrt(portable.Dot(moved, moved))*s.width(sigma), p.score+1/feature)
	// The estimate misses much of a sharp turn, so a step gets a small share of the tolerance.
	// Far from all features the log density is huge, and float32 has only its leading digits.
	const share, digits = 0.004, 1e-7
	return nats, portable.Mul(share, s.Tolerance) + portable.Mul(digits, portable.Square(p.score*feature))
}

// feature returns the deviation of the model's narrowest feature at a level.
func (f *Flow) feature(sigma float64) float64 {
	return math.Sqrt(portable.Square(sigma) + portable.Square(f.finest))
}
