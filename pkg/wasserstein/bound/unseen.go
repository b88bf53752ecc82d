package bound

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// unseenRows is how many rows an event can be due, and yet not be drawn once in 3,000 runs.
const unseenRows = 8

// moments returns those of weighted rows, or those of their law if it lists its components.
func (s strata) moments(law components, x []float64) moments {
	if law != nil {
		return law.moments()
	}
	dim := len(x) / len(s.weights)
	m := moments{mean: make([]float64, dim)}
	for i, weight := range s.weights {
		floats.AddScaled(m.mean, weight, x[i*dim:][:dim])
	}
	m.variance = s.meanSquare(x, slices.Repeat(m.mean, len(s.weights))).value
	return m
}

// unseen returns what the rows of a law that were not drawn could add to a mean
// squared distance, if they lay as far from the other law as independent rows.
// Rows are the ends of the paths that follow the law.
func (j *job) unseen(s strata, law components, rows []float64, other moments) (sum float64) {
	mass := unseenRows / float64(j.Rows)
	if law == nil {
		own := s.moments(nil, rows)
		return mass * (own.variance + square(floats.Distance(own.mean, other.mean, 2)) + other.variance)
	}
	cost := func(c component) float64 { return c.reach(other.mean) + other.variance }
	var plain components
	tilted := law.rare(j.Rows)
	for k, c := range law {
		if slices.Contains(tilted, k) {
			sum += j.missed(s, law, k, rows) * cost(c)
		} else {
			plain = append(plain, c)
		}
	}
	slices.SortStableFunc(plain, func(a, b component) int { return cmp.Compare(cost(b), cost(a)) })
	for _, c := range plain {
		part := min(c.weight, mass)
		sum, mass = sum+part*cost(c), mass-part
	}
	return sum
}

// missed returns the mass of component k for which the rows do not speak.
func (j *job) missed(s strata, law components, k int, rows []float64) float64 {
	dim, densities := j.info.Dim, law.densities(j.stop)
	found := s.mean(func(i int) float64 {
		all, total := densities(rows[i*dim:][:dim]), 0.0
		for l, density := range all {
			total += law[l].weight * density
		}
		return law[k].weight * all[k] / total
	})
	weight, deviation := law[k].weight, found.margin/standardErrors
	return min(weight, max(weight-found.value-deviation, 0)+unseenRows*square(deviation)/cmp.Or(found.value, 1))
}

// gap returns the root mean square distance between paired rows, and its error,
// which allows for an unseen part of the mean square.
func (j *job) gap(m mean, unseen float64) (distance, margin float64) {
	distance = math.Sqrt(m.value) * j.info.Unit()
	return distance, math.Sqrt(m.value+m.margin+unseen)*j.info.Unit() - distance
}
