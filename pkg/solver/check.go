package solver

import (
	"context"
	"math"

	"github.com/ebb-sampler/ebb/internal/portable"
)

const (
	checkBudget                = 1.5e9 // multiply-adds
	minCheckRows, maxCheckRows = 32, 512

	// cheapCost is the most multiply-adds for a row of a model that is fitted in a moment.
	cheapCost = 2000

	// wideRange is the log(σ_max/σ_min) of a model with features of very different sizes.
	wideRange = 12.5
)

// wide reports whether the model spans more scales than the default steps were chosen for.
func (s *setup) wide() bool {
	hi, lo := s.info.Span()
	return portable.Log(hi/lo) > wideRange
}

// inDoubt reports whether the request needs a check, and can have one.
func (f *fitter) inDoubt() bool {
	if f.Task != Sample || f.Start != nil || f.varied || f.stop() > 0 || f.checkRows() < minCheckRows {
		return false
	}
	return f.wide() || f.SigmaMin+f.SigmaMax > 0 || f.grid.name != auto.name || f.Steps < f.usualSteps
}

func (f *fitter) checkRows() int {
	return min(f.affordable(checkBudget, f.convergedSteps()+2*f.Steps), maxCheckRows)
}

// convergedSteps returns the steps of unipc, equal in log σ, that leave no error to speak of.
func (f *fitter) convergedSteps() int {
	hi, lo := f.info.Span()
	return min(max(int(12*portable.Log(hi/lo)), 64), MaxSteps)
}

// A check compares trial rows with the converged ODE's from the same normals.
//
// Distances would weigh only the widest features, so it compares scores. A row that
// is off by δ in a feature of deviation s changes σ times the score by at most δ/2s,
// at σ = s. That holds in any direction, and needs no knowledge of s.
type check struct {
	*fitter
	normals []float32
	ladder  []float64
	want    [][]float32 // D − x of the converged rows, at each level of the ladder
}

func (f *fitter) newCheck(ctx context.Context) (*check, error) {
	c := &check{fitter: f, normals: f.normals(f.checkRows()), ladder: f.ladder()}
	hi, lo := f.info.Span()
	x, err := f.solve(ctx, uniPC, fit{Sigmas: append(logAxis(f.process).space(hi, lo, f.convergedSteps(), 1), 0)}, c.normals, nil)
	if err != nil {
		return nil, err
	}
	c.want, err = c.pulls(ctx, x)
	return c, err
}

// ladder returns rising levels from the model's finest feature to its widest.
func (f *fitter) ladder() []float64 {
	hi, lo := f.info.Span()
	levels := []float64{min(30*lo, hi)}
	for sigma := 3 * levels[0]; sigma < hi/10; sigma *= 3 {
		levels = append(levels, sigma)
	}
	return levels
}

func (c *check) pulls(ctx context.Context, x []float32) (all [][]float32, err error) {
	for _, sigma := range c.ladder {
		d, err := c.denoise(ctx, x, sigma)
		if err != nil {
			return nil, err
		}
		for k, v := range x {
			d[k] -= v
		}
		all = append(all, d)
	}
	return all, nil
}

// errorOf returns the mean error of a grid's rows. A stochastic
// solver's rows have no partners, so twice that of the ODE solver of its order stands in.
func (c *check) errorOf(ctx context.Context, g fit) (float64, error) {
	m, factor := c.method, 1.0
	if m.stochastic {
		m, factor = []method{ddim, dpmpp2M}[m.order-1], 2
	}
	x, err := c.solve(ctx, m, g, c.normals, nil)
	if err != nil {
		return 1, ctx.Err() // rows that overflow are off too
	}
	off, err := c.errorOfRows(ctx, x)
	return factor * off, err
}

// errorOfRows returns the mean error of finished rows, each counted up to 1.
func (c *check) errorOfRows(ctx context.Context, x []float32) (float64, error) {
	got, err := c.pulls(ctx, x)
	if err != nil {
		return 1, err
	}
	dim, total := c.info.Dim, 0.0
	for at := 0; at < len(x); at += dim {
		worst := 0.0
		for l, sigma := range c.ladder {
			worst = max(worst, 2*separation(got[l][at:][:dim], c.want[l][at:][:dim])/sigma)
		}
		total += min(worst/math.Sqrt(float64(dim)), 1)
	}
	return total / float64(len(x)/dim), nil
}

func separation(x, y []float32) float64 {
	sum := 0.0
	for j, v := range x {
		sum += portable.Square(float64(v) - float64(y[j]))
	}
	return math.Sqrt(sum)
}
