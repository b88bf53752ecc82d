package bound

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/parallel"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/solver"
)

const (
	batchRows = 256
	fineStep  = 0.03 // the longest step of a fine solve, in log σ
)

// paths are the ends of several solves that share their starting noise and
// their Brownian path, so that rows with one index belong together.
type paths struct {
	strata
	start, exactStart []float64 // the sampler's law at its first level, and the target's
	sample            []float64 // the chosen sampler
	fine              []float64 // the model's reverse equation, solved finely
	exact, rougher    []float64 // the truth's, at least as finely, and the same in half the steps
}

func (j *job) stochastic() bool {
	return slices.ContainsFunc(j.plan.Updates, func(u solver.Update) bool { return u.Z != 0 })
}

// refinement is the number of the truth's steps in one of a fine solve. With
// noise, a step's error sends a few rows to another mode, and that fades slowly.
func (j *job) refinement() int {
	if j.truth != nil && j.stochastic() {
		return 4
	}
	return 1
}

// fineLevels cuts each of the plan's steps into an even number of fine steps
// and those by the refinement, and ends at the stopping level.
// Step i of the plan starts at levels[marks[i]].
func (j *job) fineLevels() (levels []float64, marks []int) {
	ends := append(slices.Clone(j.plan.Sigmas[:j.plan.Steps()]), j.stop)
	for i, from := range ends[:len(ends)-1] {
		marks = append(marks, len(levels))
		length := math.Log(from / ends[i+1])
		parts := 2 * float64(j.refinement()) * math.Ceil(length/(2*fineStep)-1e-6)
		for k := range int(parts) {
			levels = append(levels, from*math.Exp(-length*float64(k)/parts))
		}
	}
	return append(levels, j.stop), append(marks, len(levels))
}

// brownian returns the noise of steps that each span the fine levels between two
// marks. The path is that of stochastic localization, whose time is 1/σ².
func (j *job) brownian(levels []float64, marks []int, firstRow int) solver.Increments {
	var part []float32
	return func(z diffusion.Batch, step int) {
		part = slices.Grow(part[:0], len(z.Data))[:len(z.Data)]
		time := func(k int) float64 { return 1 / (levels[k] * levels[k]) }
		from, to := marks[step], marks[step+1]
		clear(z.Data)
		for k := from; k < to; k++ {
			j.noise(diffusion.Batch{Rows: z.Rows, Dim: z.Dim, Data: part}, levels, k+1, firstRow)
			weight := math.Sqrt((time(k+1) - time(k)) / (time(to) - time(from)))
			kernel.Combine(z.Data, kernel.Term{A: 1, X: z.Data}, kernel.Term{A: float32(weight), X: part})
		}
	}
}

func stepNormals(z diffusion.Batch, seed uint64, step, firstRow int) {
	kernel.Normal(z.Data, z.Dim, kernel.Key{Seed: seed, Purpose: kernel.Step, Step: uint32(step)}, uint64(firstRow))
}

// A leg is a plan and the fine levels at which its steps start and end.
type leg struct {
	plan  *solver.Plan
	marks []int
}

// fineLegs returns second-order plans over every stride-th level.
func (j *job) fineLegs(levels []float64, stride int) (legs []leg, err error) {
	request := solver.Request{Task: solver.Reverse, Solver: "dpmpp-2m"}
	if j.stochastic() {
		request.Solver = "dpmpp-2m-sde"
	}
	for first := 0; first < len(levels)-1; first += stride * solver.MaxSteps {
		var l leg
		request.Sigmas = nil
		for k := first; k < len(levels) && len(l.marks) <= solver.MaxSteps; k += stride {
			l.marks, request.Sigmas = append(l.marks, k), append(request.Sigmas, levels[k])
		}
		if l.plan, err = solver.NewPlan(request, diffusion.Info{Dim: j.info.Dim}); err != nil {
			return nil, err
		}
		legs = append(legs, l)
	}
	return legs, nil
}

// drive returns the ends of the solves from the rows of start.
func (j *job) drive(ctx context.Context, task string, d diffusion.Denoiser, start, levels []float64, legs []leg) ([]float64, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	x, calls := narrow(start, j.info.Dim), 0
	for _, l := range legs {
		calls += l.plan.Evaluations()
	}
	add := j.progress(task, calls*x.Rows)
	counted := diffusion.DenoiserFunc(func(ctx context.Context, dst, x diffusion.Batch, sigma float64) error {
		defer add(x.Rows)
		return d.Denoise(ctx, dst, x, sigma)
	})
	parallel.Chunks(x.Rows, min(batchRows, x.Rows/2), func(first, end int) {
		for _, l := range legs {
			noise := j.brownian(levels, l.marks, first)
			if err := l.plan.Drive(ctx, counted, x.Slice(first, end), j.Seed, uint64(first), noise, nil); err != nil {
				cancel(err)
			}
		}
	})
	return portable.Widen(x.Data), context.Cause(ctx)
}

func (j *job) solve(ctx context.Context) (p paths, err error) {
	levels, marks := j.fineLevels()
	j.tilts = j.planTilts(levels)
	p.strata = j.weighPaths(levels)
	z := diffusion.NewBatch(len(p.weights), j.info.Dim)
	j.noise(z, levels, 0, 0)
	epsilon := portable.Widen(z.Data)
	p.start = j.startRows(epsilon)
	fine, errFine := j.fineLegs(levels, j.refinement())
	finest, errFinest := j.fineLegs(levels, 1)
	rough, errRough := j.fineLegs(levels, 2)
	if err := errors.Join(errFine, errFinest, errRough); err != nil {
		return p, err
	}
	if p.sample, err = j.drive(ctx, "sampling", j.sampled, p.start, levels, []leg{{j.plan, marks}}); err != nil {
		return p, err
	}
	if p.fine, err = j.drive(ctx, "solving finely", j.denoiser, p.start, levels, fine); err != nil {
		return p, err
	}
	if j.truth == nil {
		p.exactStart = floats.AddScaledTo(epsilon, j.clean, levels[0], epsilon)
		return p, nil
	}
	p.exactStart = j.truth.noised(epsilon, levels[0])
	if p.exact, err = j.drive(ctx, "solving for the truth", j.truth, p.exactStart, levels, finest); err != nil {
		return p, err
	}
	p.rougher, err = j.drive(ctx, "checking that solve", j.truth, p.exactStart, levels, rough)
	return p, err
}
