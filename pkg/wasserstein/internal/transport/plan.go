package transport

import (
	"slices"

	"github.com/ebb-sampler/ebb/internal/portable"
)

// A Plan is an optimal plan between the rows of two clouds, and its proof.
type Plan struct {
	Moves []Move
	// Potentials has φ for each row of the first cloud, and ψ for each of the second.
	// No move could cost less than φ + ψ, and those of the plan cost just that.
	Potentials [2][]float64
}

// A Move takes a share of all the mass from a row of the first cloud to one of the second.
type Move struct {
	From, To int
	Mass     float64
}

// plan returns the solution for the rows that were merged into the points of each cloud. The
// problem sees each cloud from an origin, and each has a total mass.
func (p *problem) plan(members [2][][]int, origins [2][]float64, total int64) *Plan {
	plan, prices := new(Plan), p.prices()
	// With g between the origins, a squared distance is that in the problem, plus 2g·x − 2g·y + |g|².
	gap := slices.Clone(origins[0])
	portable.AddScaled(gap, -1, origins[1])
	for side, c := range []*cloud{p.from, p.to} {
		rows, sign := 0, float64(1-2*side)
		for _, same := range members[side] {
			rows += len(same)
		}
		plan.Potentials[side] = make([]float64, rows)
		for point, same := range members[side] {
			potential := sign*(prices[side*p.from.len()+point]+2*portable.Dot(gap, c.at(point))) + portable.Dot(gap, gap)/2
			for _, row := range same {
				plan.Potentials[side][row] = potential
			}
		}
	}

	// The rows of a point take their turns to give or to get its mass.
	each := [2]int64{total / int64(len(plan.Potentials[0])), total / int64(len(plan.Potentials[1]))}
	moved := make([]int64, p.root())
	for _, m := range p.moves() {
		for m.mass > 0 {
			given, got := moved[m.from], moved[m.to]
			mass := min(m.mass, each[0]-given%each[0], each[1]-got%each[1])
			from, to := members[0][m.from][given/each[0]], members[1][m.to-p.sources][got/each[1]]
			plan.Moves = append(plan.Moves, Move{from, to, float64(mass) / float64(total)})
			moved[m.from], moved[m.to], m.mass = given+mass, got+mass, m.mass-mass
		}
	}
	return plan
}
