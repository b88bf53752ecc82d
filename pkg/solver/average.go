package solver

import (
	"context"
	"slices"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// passes returns how often a row's particles are run. Those of one pass share their
// ancestors and their observed path, so their mean alone is far from the posterior's.
func (f *Filter) passes() int {
	if f.Mean {
		return 4
	}
	return 1
}

// average replaces rows by the mean over the passes, and their tallies by what most passes say.
func (s *swarm) average(ctx context.Context, rows diffusion.Batch) error {
	passes := s.Filter.passes()
	if passes == 1 {
		return s.solve(ctx, rows)
	}
	known, sums, votes := slices.Clone(rows.Data), make([]float32, len(rows.Data)), make([]float32, len(rows.Extra))
	for s.pass = range passes {
		copy(rows.Data, known)
		if err := s.solve(ctx, rows); err != nil {
			return err
		}
		kernel.Add(sums, sums, rows.Data)
		kernel.Add(votes, votes, rows.Extra)
	}
	kernel.Combine(rows.Data, kernel.Term{A: 1 / float32(passes), X: sums})
	for k, count := range votes {
		rows.Extra[k] = float32(2 * int(count) / (passes + 1))
	}
	return nil
}

// key names the random numbers of a step in the present pass.
func (s *swarm) key(purpose kernel.Purpose, step int) kernel.Key {
	return kernel.Key{Seed: s.rows.Seed, Purpose: purpose, Step: uint32(s.pass*(MaxSteps+1) + step)}
}
