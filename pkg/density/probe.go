package density

import (
	"context"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/internal/vector"
	"github.com/ebb-sampler/ebb/pkg/density/internal/proposal"
)

// probe looks for mass that the proposal seldom reaches, and that its own draws therefore do not show, such as the
// ends of a curved ridge. Markov chains on the density start from points of a plain sample, most of them from
// those of high weight. It records the mass that they find above the bound, and returns components that cover it.
func (r *run) probe(ctx context.Context, s *sample) (proposal.Mixture, error) {
	const chains, calls, evenWeight = 768, 60, 5
	if s.excess(evenWeight) == 0 {
		return nil, nil
	}
	starts, masses := s.tilted(chains*r.effort, r.draw())
	p := &paths{Sampler: r.Sampler, field: r.field, moving: true, tune: true, streams: r.draw().Streams(len(starts)), ends: make([]int, len(r.Proposal))}
	places := make([]int, len(starts))
	for i, point := range starts {
		places[i] = s.places[point]
		for k := s.labels[point]; k < len(p.ends); k++ {
			p.ends[k]++
		}
	}
	p.e = proposal.Columns(s.e, places)
	if err := p.evaluate(ctx, &p.state, true, false); err != nil {
		return nil, err
	}

	moves := calls / r.Target.dynamics().leaps
	bound := s.logZ + portable.Log(max(min(s.tries(), mostTries), evenWeight))
	found := make([]finds, len(r.Proposal))
	for step := range moves {
		if err := p.move(ctx, step, 1); err != nil {
			return nil, err
		}
		for i, v := range p.logRatio {
			if v > bound && step >= moves/2 {
				mass := masses[i] * (1 - portable.QuickExp(bound-v)) / float64(moves-moves/2)
				s.missed += mass
				found[s.labels[starts[i]]].add(p.y, i, mass)
			}
		}
	}
	var added proposal.Mixture
	for k, f := range found {
		if len(f.logWeights) >= leastPoints && f.mass > s.missed/10 {
			c := proposal.Fit(f.cloud())
			c.Share, c.Step = 3*f.mass, r.Proposal[k].Step
			added = append(added, c)
		}
	}
	return added, nil
}

// tilted resamples n points in their order, with a lean towards high weights. It returns the mass that each stands for.
func (s *sample) tilted(n int, random proposal.Stream) (points []int, masses []float64) {
	lean := func(share float64) float64 { return 1 + portable.Square(min(share*float64(s.drawn), 10)) }
	total := 0.0
	for _, share := range s.shares {
		total += float64(share * lean(share))
	}
	due := random.Uniform()
	for i, share := range s.shares {
		for due -= share * lean(share) * float64(n) / total; due < 0; due++ {
			points, masses = append(points, i), append(masses, total/lean(share)/float64(n))
		}
	}
	return points, masses
}

// finds are weighted points that a probe has collected.
type finds struct {
	rows       []float32
	logWeights []float64
	mass       float64
}

func (f *finds) add(y kernel.Matrix, point int, mass float64) {
	if len(f.logWeights) == proposal.MaxPoints {
		return
	}
	for j := range y.Rows {
		f.rows = append(f.rows, y.Row(j)[point])
	}
	f.logWeights, f.mass = append(f.logWeights, portable.QuickLog(mass+1e-30)), f.mass+mass
}

func (f *finds) cloud() proposal.Cloud {
	n := len(f.logWeights)
	return proposal.Cloud{Y: vector.Transposed(new(kernel.Matrix), kernel.Dense(f.rows, n, len(f.rows)/n)), LogWeights: f.logWeights}
}
