package wasserstein

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// A Coupling is an optimal plan between two clouds A and B, with the potentials that prove it optimal.
type Coupling struct {
	Distance float64
	// Moves are sorted by their rows. They are fewer than the rows of both clouds together.
	Moves []Move

	// Rows lists, rising, the points of A and of B that take part. Potentials has Kantorovich's φ for each
	// of the first, and ψ for each of the second. For any two points, φ + ψ is at most their distance to the power p,
	// and for those of a move it is just that. The mean of φ and that of ψ are each half of Distance to the power p.
	Rows       [2][]int
	Potentials [2][]float64
}

// A Move takes a share of all the mass from a point of A to one of B.
type Move struct {
	From, To     int
	Mass, Length float64
}

// Couple returns the optimal plan behind the distance that [Measure] finds with the same options.
func Couple(ctx context.Context, a, b Cloud, o Options) (*Coupling, error) {
	if err := check(a, b); err != nil {
		return nil, err
	}
	sizes := o.sizes(a, b).Rows
	orderA, orderB := o.orders(a, b)
	c := &Coupling{Rows: [2][]int{orderA[:sizes[0]], orderB[:sizes[1]]}}
	slices.Sort(c.Rows[0])
	slices.Sort(c.Rows[1])
	s, err := solve(ctx, a.pick(c.Rows[0]), b.pick(c.Rows[1]), o.p())
	if err != nil {
		return nil, err
	}
	plan := s.Plan()
	c.Distance, c.Potentials = s.distance(), plan.Potentials
	shift := (stat.Mean(c.Potentials[1], nil) - stat.Mean(c.Potentials[0], nil)) / 2
	for side, potentials := range c.Potentials {
		for i, v := range potentials {
			potentials[i] = math.Ldexp(v+float64(1-2*side)*shift, s.p*s.exponent)
		}
	}
	x, y := make([]float64, a.Dim), make([]float64, b.Dim)
	for _, m := range plan.Moves {
		from, to := c.Rows[0][m.From], c.Rows[1][m.To]
		a.Row(x, from)
		b.Row(y, to)
		c.Moves = append(c.Moves, Move{from, to, m.Mass, floats.Distance(x, y, 2)})
	}
	slices.SortFunc(c.Moves, func(m, n Move) int { return cmp.Or(m.From-n.From, m.To-n.To) })
	return c, nil
}
