package solver

import (
	"context"

	"github.com/ebb-sampler/ebb/internal/kernel"
)

// lastMove returns move k of those that follow the updates, or nil past their end.
func (p *Plan) lastMove(k int) step {
	moves := make([]step, 0, 2)
	if p.Spins {
		moves = append(moves, roundSpins{})
	}
	if p.Mirror {
		moves = append(moves, flipRows{})
	}
	if p.Decoded > 0 {
		moves = append(moves, decodeLatents{})
	}
	if k >= len(moves) {
		return nil
	}
	return moves[k]
}

// roundSpins sets each value m to +1 with probability (1 + m)/2, and else to −1.
type roundSpins struct{}

func (roundSpins) take(_ context.Context, r *run, _ int) error {
	x, u := r.x, r.scratch()
	kernel.Uniform(u, x.Dim, kernel.Key{Seed: x.Seed, Purpose: kernel.Round}, x.FirstRow)
	for i, m := range x.Data {
		x.Data[i] = -1
		if 2*u[i] < 1+m {
			x.Data[i] = 1
		}
	}
	return nil
}

// flipRows changes the sign of each row on the toss of a fair coin.
type flipRows struct{}

func (flipRows) take(_ context.Context, r *run, _ int) error {
	x, coins := r.x, r.scratch()[:r.x.Rows]
	kernel.Uniform(coins, 1, kernel.Key{Seed: x.Seed, Purpose: kernel.Flip}, x.FirstRow)
	for i, coin := range coins {
		if coin < 0.5 {
			kernel.Combine(x.Row(i), kernel.Term{A: -1, X: x.Row(i)})
		}
	}
	return nil
}
