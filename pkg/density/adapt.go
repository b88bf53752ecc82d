package density

import (
	"context"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/density/internal/proposal"
)

const (
	mostRounds = 40
	youth      = 6 // rounds in which a component may yet find its mass
	patience   = 3 // rounds without progress that end the fit
	goodTries  = 8 // for a row, at which the proposal is good enough
)

// A run is one exploration.
type run struct {
	*Sampler
	field  *field
	random proposal.Stream
	effort int // multiplies the number of starts, and the budget
	size   int // multiplies the number of paths in a round
}

// draw returns the random numbers for the next task.
func (r *run) draw() proposal.Stream {
	r.random = r.random.Sub(0)
	return r.random.Sub(1)
}

// adapt improves the proposal by rounds of importance sampling, each of which is fitted to the
// last (Cappé et al. 2008). A poor proposal is helped by annealing.
func (r *run) adapt(ctx context.Context) error {
	budget := r.field.calls + int64(r.effort)*max(2_000_000, 50_000*int64(r.Target.Dim))
	r.size = r.effort
	best, most, idle := math.Inf(1), math.Inf(-1), 0
	r.Steps = r.leastSteps()
	for round := range mostRounds {
		s, err := r.round(ctx)
		if err != nil {
			return err
		}
		if err := r.checkRays(ctx, s); err != nil {
			return err
		}
		if idle++; s.divergence < float64(0.92*best)-0.003 || s.logZ > most+0.05+2*s.error() {
			idle = 0
		}
		if s.logZ > most+1 {
			best = s.divergence // the earlier figures were for a part of the mass
		}
		best, most = min(best, s.divergence), max(most, s.logZ)
		efficiency, tries := r.efficiency(s), s.tries()
		done := round >= 2 && r.Steps == 0 && tries < goodTries || idle >= patience || r.field.calls > budget || round == mostRounds-1
		if err := r.checkEnds(s); err != nil && (done || round >= youth) {
			return err
		}
		r.refit(s, !done && round > 0 && (tries > goodTries || r.Steps > 0 && efficiency < 0.5), !done && round < youth)
		if r.Tries = tries; done {
			break
		}
		if r.Steps = r.nextSteps(efficiency); r.Steps == 0 && s.divergence > 0.7 {
			r.Steps = r.leastSteps()
		}
		if idle > 0 || efficiency > 0.1 && s.divergence > 0.7 && r.Steps <= 2*r.leastSteps() { // a finer fit needs more points
			r.size = min(2*r.size, 16)
		}
	}
	return nil
}

func (r *run) leastSteps() int { return 6 / r.Target.dynamics().leaps }

// nextSteps anneals more while the weights are uneven, and less while they are even.
func (r *run) nextSteps(efficiency float64) int {
	least := r.leastSteps()
	switch {
	case efficiency < 0.1:
		return min(max(2*r.Steps, least), 16*least)
	case efficiency > 0.3 && r.Steps/4 < least:
		return 0
	case efficiency > 0.3:
		return r.Steps / 4
	}
	return r.Steps
}

// round draws a sample in which every component has enough paths to learn from, whatever its share.
func (r *run) round(ctx context.Context) (*sample, error) {
	n := max(2048, 96*len(r.Proposal), 40*r.Target.Dim) * r.size
	if r.Steps == 0 {
		n *= 6
	}
	n = min(n, r.mostPaths()-len(r.Proposal), max(r.effort<<19/r.pathCalls(), 2048))
	var labels []int
	var excess []float64 // the logarithm of each path's component's share of the draws, over its share in the proposal
	for k, c := range r.Proposal {
		count := 1 + int(float64(n)*(float64(0.65*c.Share)+0.35/float64(len(r.Proposal))))
		labels = append(labels, slices.Repeat([]int{k}, count)...)
		excess = append(excess, slices.Repeat([]float64{portable.Log(float64(count) / c.Share)}, count)...)
	}
	p := &paths{Sampler: r.Sampler, field: r.field, tune: true}
	if _, err := p.run(ctx, r.draw().Streams(len(labels)), labels); err != nil {
		return nil, err
	}
	all := portable.Log(float64(len(labels)))
	for i := range p.logWeights {
		p.logWeights[i] += all - excess[i]
	}
	return r.nonEmpty(p.sample())
}

// efficiency is the effective share of the points that a sample would have if each component were drawn as often as its mass says.
func (r *run) efficiency(s *sample) float64 {
	square := 0.0
	for _, spread := range s.spreads(proposal.Groups(s.labels, len(r.Proposal))) {
		square += spread
	}
	return float64(len(s.shares)) / float64(s.drawn) / square
}
