package density

import (
	"context"
	"fmt"
	"math"

	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/density/internal/proposal"
)

const (
	mostTries     = 32   // for a row
	mostPathCalls = 1024 // in the annealing of one draw

	// The mass that may lie above the bound on the weights, if a row is to take no more than mostTries.
	// Above the first, more is done to even the weights. Above the second, the run is not trusted.
	fairExcess, mostExcess = 0.002, 0.01
)

// settle freezes the sampler, and returns the sample that measures it.
func (r *run) settle(ctx context.Context) (*sample, error) {
	s, err := r.mend(ctx)
	if err == nil && s.shortfall() > mostExcess/2 {
		s, err = r.anneal(ctx)
	}
	if err != nil {
		return nil, err
	}
	if s.shortfall() > mostExcess {
		return nil, fmt.Errorf("%w: corrections are seldom accepted: one proposal in %.0f at best, after %d steps of annealing", ErrUntrusted, s.tries(), r.Steps)
	}
	r.Tries = min(s.tries(), mostTries)
	r.LogBound, r.Shift = s.logZ+portable.Log(r.Tries), r.shift(s)
	return s, nil
}

// mend measures the proposal with no annealing. While that shows mass that it misses, it adds components and fits again.
func (r *run) mend(ctx context.Context) (*sample, error) {
	const attempts, rounds = 8, 3
	r.Steps = 0
	for attempt := 1; ; attempt++ {
		s, err := r.weigh(ctx, min(int(12000*r.Tries), r.mostPaths()), false)
		if err != nil || s.divergence > 1.5 { // too far off to mend
			return s, err
		}
		added, err := r.probe(ctx, s)
		if err != nil || s.shortfall() <= fairExcess || attempt == attempts {
			return s, err
		}
		r.refit(s, true, false)
		r.Proposal = append(r.Proposal, added[:min(len(added), proposal.MaxComponents-len(r.Proposal))]...)
		r.Proposal.Normalise()
		for round := range rounds {
			if s, err = r.round(ctx); err != nil {
				return nil, err
			}
			r.refit(s, round == 0, round < rounds-1)
		}
		r.Tries = s.tries()
	}
}

// anneal takes longer and longer paths, until their weights are even. A small sample tunes the moves
// and tries each length, and a large one measures it.
func (r *run) anneal(ctx context.Context) (*sample, error) {
	const pilot = 2048
	for calls := 16; ; calls *= 4 {
		r.Steps = (calls - 1) / r.Target.dynamics().leaps
		last := calls == mostPathCalls
		s, err := r.weigh(ctx, pilot, true)
		if err != nil || last && s.tries() > 2*mostTries {
			return s, err
		}
		if last || s.tries() < mostTries {
			s, err = r.weigh(ctx, min(max(4*pilot, 1<<20/calls), r.mostPaths()), false)
			if err != nil || last || s.excess(mostTries) < mostExcess/2 {
				return s, err
			}
		}
	}
}

// weigh draws n paths as rows are drawn. Without tuning, their mean weight is an unbiased estimate of Z.
func (r *run) weigh(ctx context.Context, n int, tune bool) (*sample, error) {
	p, streams := &paths{Sampler: r.Sampler, field: r.field, tune: tune, strict: !tune}, r.draw().Streams(n)
	if _, err := p.run(ctx, streams, r.labels(streams)); err != nil {
		return nil, err
	}
	return r.nonEmpty(p.sample())
}

func (r *run) nonEmpty(s *sample) (*sample, error) {
	if len(s.shares) == 0 {
		return nil, fmt.Errorf("%w: none of %d proposals was in the support, which may have no volume", ErrUntrusted, s.drawn)
	}
	return s, nil
}

// shift returns the middle of each coordinate whose spread is small beside that, and 0 for the others.
func (r *run) shift(s *sample) []float64 {
	shift := make([]float64, r.Target.Dim)
	for j := range shift {
		mean, square := 0.0, 0.0
		for i, v := range s.Y.Row(j) {
			mean += float64(s.shares[i] * float64(v))
			square += float64(s.shares[i] * portable.Square(float64(v)))
		}
		middle, slope, _ := r.Target.bound(j, r.Centre[j]+mean)
		if math.Abs(middle) > 64*math.Abs(slope)*math.Sqrt(max(square-portable.Square(mean), 0)) && math.Abs(middle) < farthest {
			shift[j] = middle
		}
	}
	return shift
}
