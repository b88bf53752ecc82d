package transport

import (
	"math"
	"slices"
)

// solveLine is [Solve] in one dimension, where the best plan keeps the order of the rows.
func solveLine(a, b []float64, power Power) Solution {
	x, y := slices.Clone(a), slices.Clone(b)
	slices.Sort(x)
	slices.Sort(y)
	cost := func(i, j int) float64 {
		gap := math.Abs(x[i] - y[j])
		if power == Linear {
			return gap
		}
		return gap * gap
	}
	total, sum := float64(len(x))*float64(len(y)), 0.0
	staircase(len(x), len(y), func(i, j int, mass int64) { sum += float64(float64(mass) * cost(i, j)) })
	return Solution{Cost: sum / total, Plan: func() *Plan {
		from, to := sortedRows(a, 1), sortedRows(b, 1)
		phi, psi := make([]float64, len(a)), make([]float64, len(b))
		plan, lastI := &Plan{Potentials: [2][]float64{phi, psi}}, 0
		staircase(len(x), len(y), func(i, j int, mass int64) {
			if i > lastI {
				phi[from[i]], lastI = cost(i, j)-psi[to[j]], i
			} else {
				psi[to[j]] = cost(i, j) - phi[from[i]]
			}
			if mass > 0 {
				plan.Moves = append(plan.Moves, Move{from[i], to[j], float64(mass) / total})
			}
		})
		return plan
	}}
}

// staircase visits the pairs of n and m sorted rows that share mass, of n·m in all. Each
// visit has just one new row, so some are of no mass.
func staircase(n, m int, visit func(i, j int, mass int64)) {
	for i, j, at := 0, 0, int64(0); i < n && j < m; {
		endI, endJ := int64(i+1)*int64(m), int64(j+1)*int64(n)
		visit(i, j, min(endI, endJ)-at)
		// Where both rows end together, the sides take turns to go first, or the potentials would drift.
		if at = min(endI, endJ); endI < endJ || endI == endJ && i%2 == 0 {
			i++
		} else {
			j++
		}
	}
}
