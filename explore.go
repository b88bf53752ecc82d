package ebb

import (
	"context"
	"errors"
	"math"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/density"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/model/logdensity"
	"github.com/ebb-sampler/ebb/pkg/solver"
)

// ErrNotDensity says that a model is not one of package logdensity.
var ErrNotDensity = errors.New("the model is not a log density, so there is nothing to explore")

// ExploreOptions are those of [Engine.Explore].
type ExploreOptions struct {
	Seed uint64
}

// An Exploration is what [Engine.Explore] has learnt of a density.
type Exploration struct {
	density.Report
	Sampler *density.Sampler `json:"-"`
}

// Explore finds the modes and log Z of a log density, and makes the model ready to sample. A cluster's scorers
// share the calls. A model is explored once: [Engine.Sample] does that with the seed 0, if nothing else has.
func (e *Engine) Explore(ctx context.Context, m *Model, o ExploreOptions) (*Exploration, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.explored != nil {
		return m.explored, nil
	}
	served, ok := m.density()
	if !ok {
		return nil, ErrNotDensity
	}
	denoiser, err := e.denoiser(ctx, served)
	if err != nil {
		return nil, err
	}
	progress := e.begin("exploring", "calls", 0)
	defer progress.end()
	options := density.Options{Seed: o.Seed, Progress: func(calls int64) { progress.set(calls, 0) }}
	sampler, report, err := density.Explore(ctx, served.Info().Density.Target, spread(diffusion.DensityFunc(denoiser)), options)
	if err != nil {
		return nil, err
	}
	m.keep(served, &Exploration{report, sampler})
	return m.explored, nil
}

// Restore gives the model of a density an earlier exploration of the same function, in place of a new one.
func (m *Model) Restore(x *Exploration) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	served, ok := m.density()
	if !ok {
		return ErrNotDensity
	}
	if err := x.Sampler.Validate(served.Info().Dim); err != nil {
		return err
	}
	m.keep(served, x)
	return nil
}

func (m *Model) keep(served model.Served, x *Exploration) {
	m.prepared, m.explored = client.Prepare(logdensity.Explored(served, x.Sampler)), x
}

// density returns the model if it is a log density. The caller holds the lock.
func (m *Model) density() (_ model.Served, ok bool) {
	if m.prepared == nil || m.prepared.Info().Density == nil {
		return nil, false
	}
	served, ok := m.prepared.Model.(model.Served)
	return served, ok
}

// exploreFor explores the density of a job and notes its log Z, unless that has been done or the job is wrong anyway.
func (e *Engine) exploreFor(ctx context.Context, m *Model, j *job) error {
	if _, err := solver.NewPlan(j.Solver, j.Model.Info()); !errors.Is(err, solver.ErrUnexplored) {
		return err
	}
	x, err := e.Explore(ctx, m, ExploreOptions{})
	if err != nil {
		return err
	}
	e.note("%v", x.Report)
	j.Model, err = m.prepare(ctx, nil)
	return err
}

// spread cuts each call of f into pieces that run at once, for the cores or the scorers to share.
// A piece takes about 10 ms, by the quickest rows so far. A cheap function is thus called whole.
func spread(f density.Func) density.Func {
	const pieceTime, mostPieces, firstPieces = 10 * time.Millisecond, 256, 4
	var rowTime atomic.Int64
	rowTime.Store(math.MaxInt32)
	return func(ctx context.Context, logp, gradient, x []float64) error {
		rows, dim := len(logp), len(x)/len(logp)
		pieces := min(max(int64(rows)*rowTime.Load()/int64(pieceTime), 1), mostPieces)
		if rowTime.Load() == math.MaxInt32 {
			pieces = firstPieces
		}
		group, ctx := errgroup.WithContext(ctx)
		for first, size := 0, (rows-1)/int(pieces)+1; first < rows; first += size {
			end := min(first+size, rows)
			var slopes []float64
			if gradient != nil {
				slopes = gradient[first*dim : end*dim]
			}
			group.Go(func() error {
				began := time.Now()
				err := f(ctx, logp[first:end], slopes, x[first*dim:end*dim])
				rowTime.Store(min(rowTime.Load(), int64(time.Since(began))/int64(end-first)))
				return err
			})
		}
		return group.Wait()
	}
}
