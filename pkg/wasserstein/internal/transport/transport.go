// Package transport solves optimal transport between two clouds of points
// exactly, for the Euclidean distance or its square, without a matrix of all pairs.
//
// The network simplex method runs on a few candidate arcs for each point. A
// search of all pairs then either finds arcs that would lower the cost, which
// join the candidates, or proves the plan optimal. The first candidates come
// from the prices of the same problem on coarser clouds.
package transport

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/portable"
)

const (
	candidates = 12     // arcs that a search offers for each point
	coarsest   = 64     // points in a cloud that is not worth coarsening
	tiny       = 1e-280 // a cost that counts as none; units of it are still normal numbers
)

// A Power is that of the distance in the cost of a move.
type Power int

// The powers.
const Linear, Squared Power = 1, 2

// ofSquare returns the cost of a squared distance.
func (p Power) ofSquare(square float64) float64 {
	if p == Linear {
		return math.Sqrt(square)
	}
	return square
}

func (p Power) cost(x, y []float64) float64 { return p.ofSquare(squaredDistance(x, y)) }

// A Solution is the best way to move the rows of one cloud onto those of another.
type Solution struct {
	Cost float64 // the mean over the mass that is moved
	// Plan spells the solution out, row by row.
	Plan func() *Plan
}

// Solve moves the rows of a onto those of b. Both are row-major and not empty, and their squares are far from overflow.
func Solve(ctx context.Context, a, b []float64, dim int, power Power) (Solution, error) {
	if dim == 1 {
		return solveLine(a, b, power), nil
	}
	n, m := int64(len(a)/dim), int64(len(b)/dim)
	unit := gcd(n, m)
	from, sources := newCloud(a, dim, m/unit, power)
	to, sinks := newCloud(b, dim, n/unit, power)
	origins := [2][]float64{from.centre(), from.centre()}
	if power == Squared { // moving one cloud then does not change which plan is best
		origins[1] = to.centre()
	}
	p, err := solve(ctx, from.seenFrom(origins[0]), to.seenFrom(origins[1]))
	if err != nil {
		return Solution{}, err
	}
	// One far outlier makes the unit of cost too coarse for all other points.
	// No best plan has an arc that costs more than a known plan does in all.
	for {
		ceiling := 2 * totalCost(p.from, p.to, p.moves())
		if ceiling < tiny || ceiling > p.ceiling/1024 {
			break
		}
		p.setCeiling(ceiling, make([]float64, from.len()))
		if err := p.optimise(ctx); err != nil {
			return Solution{}, err
		}
	}
	return Solution{
		Cost: totalCost(from, to, p.moves()) / float64(n*m/unit),
		Plan: func() *Plan { return p.plan([2][][]int{sources, sinks}, origins, n*m/unit) },
	}, nil
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

func totalCost(from, to *cloud, moves []move) float64 {
	var sum float64
	for _, m := range moves {
		sum += float64(float64(m.mass) * from.power.cost(from.at(int(m.from)), to.at(int(m.to)-from.len())))
	}
	return sum
}

func solve(ctx context.Context, from, to *cloud) (*problem, error) {
	sinkToll := make([]float64, to.len())
	if max(from.len(), to.len()) > coarsest {
		coarse, err := solve(ctx, coarsen(from, to), coarsen(to, from))
		if err != nil {
			return nil, err
		}
		sinkToll = tollsOf(search(to, coarse.from, negated(coarse.prices()[:coarse.sources]), 1))
	}
	p := start(from, to, sinkToll)
	return p, p.optimise(ctx)
}

// coarsen returns c's coarser cloud, or c if it is much the smaller of the two.
func coarsen(c, other *cloud) *cloud {
	if c.len()*groupSize < other.len() {
		return c
	}
	return c.coarser()
}

// tollsOf returns the tolls at which each point's cheapest match costs nothing.
func tollsOf(found [][]match) []float64 {
	tolls := make([]float64, len(found))
	for i, best := range found {
		tolls[i] = -best[0].price
	}
	return tolls
}

func negated(x []float64) []float64 {
	y := make([]float64, len(x))
	for i := range x {
		y[i] = -x[i]
	}
	return y
}

// start returns a first basis: it takes as candidates the arcs that look
// cheapest under the tolls, and fills them greedily.
func start(from, to *cloud, sinkToll []float64) *problem {
	type offer struct {
		from, to int32
		regret   float64
	}
	n, m := from.len(), to.len()
	var offers []offer
	forward := search(from, to, sinkToll, candidates)
	sourceToll := tollsOf(forward)
	for i, best := range forward {
		for _, b := range best {
			offers = append(offers, offer{int32(i), int32(n) + b.point, b.price - best[0].price})
		}
	}
	for j, best := range search(to, from, sourceToll, candidates) {
		for _, b := range best {
			if !slices.ContainsFunc(forward[b.point], func(f match) bool { return int(f.point) == j }) {
				offers = append(offers, offer{b.point, int32(n + j), b.price + sinkToll[j]})
			}
		}
	}
	p := &problem{from: from, to: to}
	for _, o := range offers {
		p.arcs = append(p.arcs, arc{from: o.from, to: o.to})
	}

	var moves []move
	left := slices.Concat(from.mass, to.mass)
	fill := func(i, j int32) {
		if mass := min(left[i], left[j]); mass > 0 {
			moves = append(moves, move{i, j, mass})
			left[i], left[j] = left[i]-mass, left[j]-mass
		}
	}
	slices.SortFunc(offers, func(a, b offer) int { return cmp.Compare(a.regret, b.regret) })
	for _, o := range offers {
		fill(o.from, o.to)
	}
	for i, j := int32(0), int32(n); int(i) < n; {
		if fill(i, j); left[i] == 0 {
			i++
		} else {
			j++
		}
	}
	p.tree = newTree(n, m, moves)
	p.setCeiling(max(from.power.ofSquare(portable.Square(from.radius()+to.radius())), tiny), negated(sourceToll))
	return p
}
