package solver

import (
	"errors"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// Refine returns the plan with each step but the one to σ = 0 cut into equal
// parts in log σ. It has the same start and the same last levels, so paired rows
// of the two differ by their step error alone; see [Plan.NoiseFrom].
func (p *Plan) Refine(parts int) (*Plan, error) {
	m, err := find(methods, "solver", p.Solver)
	if err != nil || p.Equation != nil {
		return nil, errors.New("only a plan that takes steps over levels of σ can be refined")
	}
	process, err := diffusion.NewProcess(p.Process, p.Unit)
	if err != nil {
		return nil, err
	}
	if parts < 1 || parts > MaxSteps {
		return nil, errors.New("a step cannot be cut into so many or so few parts")
	}
	fine := *p
	fine.Sigmas = []float64{p.Sigmas[0]}
	for i, next := range p.Sigmas[1:] {
		if next == 0 {
			fine.Sigmas = append(fine.Sigmas, 0)
		} else if len(fine.Sigmas) <= MaxSteps+1 {
			fine.Sigmas = append(fine.Sigmas, logAxis(process).space(p.Sigmas[i], next, parts+1, 1)[1:]...)
		}
	}
	if err := validateLevels(fine.Sigmas); err != nil {
		return nil, err
	}
	levels := path{fine.Sigmas, process, p.Unit}
	fine.Times, fine.Updates = levels.times(), m.updates(levels, nil)
	return &fine, nil
}

// NoiseFrom returns, for [Plan.Drive], this plan's increments of the Brownian
// path that drives fine.Run with the same seed and first row. The levels of fine
// must include this plan's.
func (p *Plan) NoiseFrom(fine *Plan, seed, firstRow uint64) (Increments, error) {
	at := make([]int, len(p.Sigmas))
	for i, sigma := range p.Sigmas {
		if at[i] = slices.Index(fine.Sigmas, sigma); at[i] < 0 {
			return nil, errors.New("the finer plan lacks a level of the coarser one")
		}
	}
	// The path is that of localization, whose clock is τ = 1/σ².
	tau := func(j int) float64 { return 1 / (fine.Sigmas[j] * fine.Sigmas[j]) }
	return func(z diffusion.Batch, step int) {
		w := newWorkspace(len(z.Data), 1)
		defer w.release()
		part := diffusion.Batch{Rows: z.Rows, Dim: z.Dim, Data: w.block(0)}
		clear(z.Data)
		for j := at[step]; j < at[step+1]; j++ {
			increments(part, nil, seed, firstRow, j)
			share := math.Sqrt((tau(j+1) - tau(j)) / (tau(at[step+1]) - tau(at[step])))
			kernel.Combine(z.Data, kernel.Term{A: 1, X: z.Data}, kernel.Term{A: float32(share), X: part.Data})
		}
	}, nil
}
