// Package bound bounds the 2-Wasserstein distance between a model's samples and
// their target, by Theorem 1 of Kwon, Fan and Lee (2022) and by coupling.
//
// With b(t) the mean squared error of the score, L_f the Lipschitz constant of
// the forward drift and L_s the one-sided one of the model's score,
//
//	I(t) = exp ∫₀ᵗ (L_f + L_s g²) dr
//	W₂(p₀, q₀) ≤ ∫₀ᵀ g² I √b dt + I(T) W₂(p_T, q_T)
//
// For a linear drift, α(t) cancels from the right side. So the work is done on
// x = x₀ + σε in the model's coordinates, and the process only names the times.
package bound

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/solver"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/wasserstein"
)

// A Truth is a law whose score is known exactly, and that can be drawn from.
type Truth interface {
	model.Model
	diffusion.ScoreField
	// Draw returns n independent rows, row-major, in the user's units.
	Draw(n int, seed uint64) []float64
}

// Options are those of [Compute]. The target is Truth or Data; with neither, an
// exact model is its own truth.
type Options struct {
	Truth Truth
	Data  *table.Frame

	Solver    solver.Request // the sampler whose error is measured
	Precision string         // and its arithmetic; "" is the one that a job would take
	// Open, if not nil, replaces the model's Open: with a cluster's scorers, say.
	Open func(model.Options) (diffusion.Denoiser, error)

	Rows int // in each Monte Carlo mean; 0 chooses from the model's cost
	Seed uint64

	// Progress, if not nil, is told how much of each task is done, in any unit.
	// Tasks follow one another, and calls do not overlap.
	Progress func(task string, done, total int64)

	lowest float64 // if not 0, the σ at which the reverse equation stops, as a closed form needs
}

// Limits on Options.Rows.
const (
	minRows   = 16
	maxValues = 1 << 26 // rows times their width
)

// ErrNoTarget is returned for a model that is not exact, with no truth and no data.
var ErrNoTarget = errors.New("the model is not exact, so it needs a truth or data to be measured against")

// ErrNoScore is returned for a model that reveals cells, and so has no Gaussian score.
var ErrNoScore = errors.New("the model reveals a table's cells one by one, so it has no score to bound")

// A job is one call of Compute. Its rows and levels are in the model's coordinates.
type job struct {
	Options
	info diffusion.Info
	plan *solver.Plan
	stop float64

	denoiser, sampled diffusion.Denoiser // at full precision, and at the chosen one
	field             field
	lipschitz         diffusion.LipschitzField // nil if the model has none
	truth             *truth                   // nil with data
	clean             []float64                // draws from the target
	reference         wasserstein.Cloud        // what the samples are measured against
	closers           []func() error

	targetParts, modelParts components
	probes                  probes
	tilts                   []tilt
}

// Compute bounds and measures the distance from m's samples to the target.
func Compute(ctx context.Context, m model.Model, o Options) (*Result, error) {
	j := &job{Options: o, info: m.Info()}
	j.info.Mirror = false // the coin changes no law, and would part the paths that are paired
	defer j.close()
	if err := j.prepare(ctx, m); err != nil {
		return nil, err
	}
	paths, err := j.solve(ctx)
	if err != nil {
		return nil, err
	}
	levels, err := j.survey(ctx)
	if err != nil {
		return nil, err
	}
	r, err := j.result(ctx, levels, paths)
	if err != nil || !r.Proved || r.Vacuous == "" {
		return r, err
	}
	j.lipschitz = nil
	if levels, err = j.survey(ctx); err != nil {
		return nil, err
	}
	return r, j.addEstimate(r, levels, paths)
}

func (j *job) prepare(ctx context.Context, m model.Model) (err error) {
	if j.Truth == nil && j.Data == nil {
		j.Truth, _ = m.(Truth)
	}
	switch {
	case j.info.Equation != nil:
		return errors.New("the model's diffusion depends on its state, so the bound does not apply")
	case j.info.Cells > 0:
		return ErrNoScore
	case j.Truth == nil && j.Data == nil:
		return ErrNoTarget
	case j.Truth != nil && j.Data != nil:
		return errors.New("the target is a truth or data, not both")
	case j.Truth != nil && !m.Codec().IsPoints():
		return errors.New("a model of a table has no Euclidean coordinates to compare with a truth's")
	case j.Truth != nil && j.Truth.Info().Dim != j.info.Dim:
		return fmt.Errorf("the model has %d dimensions and the truth has %d", j.info.Dim, j.Truth.Info().Dim)
	case j.Solver.Task != solver.Sample || j.Solver.Sigma != 0 || j.Solver.Time != 0:
		return errors.New("the bound is for a sampler that runs to the end")
	case j.Rows != 0 && (j.Rows < minRows || j.Rows > maxValues/j.info.Dim):
		return fmt.Errorf("the bound takes from %d to %d rows of this model, not %d", minRows, maxValues/j.info.Dim, j.Rows)
	}
	if err := j.open(m); err != nil {
		return err
	}
	var fitter diffusion.Denoiser // as in a job, only a stored model of known cost has its grid fitted
	if _, stored := m.(model.Stored); stored && j.info.Cost > 0 {
		fitter = j.sampled
	}
	if j.Solver, err = solver.Fit(ctx, j.Solver, j.info, fitter, nil); err != nil {
		return err
	}
	if j.plan, err = solver.NewPlan(j.Solver, j.info); err != nil {
		return err
	}
	least := cmp.Or(j.lowest/j.info.Unit(), j.info.SigmaMin, 0.002)
	if _, own := j.field.(direct); own && j.lowest == 0 {
		least = min(least, 0.001) // its score is not lost to rounding there
	}
	j.stop = min(least, j.plan.Sigmas[j.plan.Steps()-1])
	j.Rows = cmp.Or(j.Rows, j.affordableRows())
	if err := j.drawTarget(m); err != nil {
		return err
	}
	j.probes = j.drawProbes()
	return nil
}

func (j *job) open(m model.Model) (err error) {
	if j.Open == nil {
		j.Open = m.Open
	}
	if j.denoiser, err = j.own(j.Open(model.Options{})); err != nil {
		return err
	}
	j.sampled = j.denoiser
	if o := (model.Options{Precision: j.Precision}).ForSampling(m); o.Precision != "" {
		if j.sampled, err = j.own(j.Open(o)); err != nil {
			return err
		}
	}
	if j.info.Discrete {
		j.denoiser = betweenLevels(j.denoiser, j.info.Schedule)
	}
	j.field = differences{j.denoiser, j.info.Dim}
	if exact, ok := m.(diffusion.ScoreField); ok && m.Codec().IsPoints() {
		j.field = direct{exact}
	}
	j.lipschitz, _ = m.(diffusion.LipschitzField)
	if j.Truth != nil {
		j.targetParts, j.modelParts = componentsOf(j.Truth, j.info), componentsOf(m, j.info)
		j.truth = newTruth(j.Truth, j.info)
		j.truth.denoiser, err = j.own(j.Truth.Open(model.Options{}))
	}
	return err
}

// own takes the result of an Open, to be closed with the job.
func (j *job) own(d diffusion.Denoiser, err error) (diffusion.Denoiser, error) {
	if closer, ok := d.(interface{ Close() error }); ok && err == nil {
		j.closers = append(j.closers, closer.Close)
	}
	return d, err
}

func (j *job) close() {
	for _, closer := range j.closers {
		_ = closer()
	}
}

// progress starts a task, and returns a function that adds to the work done
// from any goroutine.
func (j *job) progress(task string, total int) (add func(int)) {
	if j.Progress == nil {
		return func(int) {}
	}
	var mu sync.Mutex
	var done int64
	j.Progress(task, 0, int64(total))
	return func(n int) {
		mu.Lock()
		defer mu.Unlock()
		done += int64(n)
		j.Progress(task, done, int64(total))
	}
}

// affordableRows keeps the work to a few seconds, unless the model is so dear
// that the least useful number of rows takes longer.
func (j *job) affordableRows() int {
	const budget, unknownCost = 1e11, 1e6 // multiply-adds
	cost := cmp.Or(j.info.Cost, unknownCost) + 200*float64(j.info.Dim)
	if j.Truth != nil {
		cost += float64(4*j.refinement()) * j.Truth.Info().Cost
	}
	calls := float64(3*j.plan.Evaluations() + 600)
	return int(min(max(budget/(cost*calls), 64), 4096, float64(max(maxValues/j.info.Dim, minRows))))
}

func (j *job) drawTarget(m model.Model) error {
	dim := j.info.Dim
	if j.truth != nil {
		draws := j.truth.draw(2*j.Rows, j.Seed+1)
		j.clean, j.reference = draws[:j.Rows*dim], wasserstein.Points(draws, dim)
		return nil
	}
	data, random := j.Data, j.random(math.MaxUint32)
	if data.Rows > 2*j.Rows { // as many as a distance and its floor take
		data = data.Pick(random.Perm(data.Rows)[:2*j.Rows])
	}
	rows, err := m.Codec().Encode(data, j.Seed)
	if err != nil {
		return fmt.Errorf("the data do not fit the model: %w", err)
	}
	if rows.Rows < 2 {
		return errors.New("the data need two rows at least")
	}
	j.clean, j.reference = make([]float64, j.Rows*dim), wasserstein.Points(rows.Data, dim)
	for i := range j.Rows {
		row := i
		if data == j.Data { // not drawn yet
			row = random.IntN(rows.Rows)
		}
		j.reference.Row(j.clean[i*dim:], row)
	}
	return nil
}
