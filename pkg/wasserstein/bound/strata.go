package bound

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

const (
	standardErrors = 4  // in the margin of a mean
	stratumRows    = 32 // the fewest rows for a component
)

// A mean is a Monte Carlo estimate and its margin of error.
type mean struct{ value, margin float64 }

// Strata are runs of rows, each drawn from a law of its own.
type strata struct {
	ends    []int
	weights []float64 // of each row; they sum to about 1
}

func plainStrata(rows int) strata {
	return strata{[]int{rows}, slices.Repeat([]float64{1 / float64(rows)}, rows)}
}

func (s strata) mean(f func(row int) float64) (m mean) {
	first, variance := 0, 0.0
	for _, end := range s.ends {
		terms := make([]float64, end-first)
		for i := range terms {
			terms[i] = s.weights[first+i] * f(first+i)
		}
		m.value, variance, first = m.value+floats.Sum(terms), variance+float64(len(terms))*stat.Variance(terms, nil), end
	}
	m.margin = standardErrors * math.Sqrt(max(variance, 0))
	return m
}

// meanSquare returns the mean squared distance between rows of x and of y.
func (s strata) meanSquare(x, y []float64) mean {
	dim := len(x) / len(s.weights)
	return s.mean(func(i int) float64 { return square(floats.Distance(x[i*dim:][:dim], y[i*dim:][:dim], 2)) })
}

// probes are the clean rows at which the score is examined. They have a stratum for
// each component of the truth, and for each rare one of the model.
type probes struct {
	rows    []float64
	ends    []int
	sources components // one for each stratum, with its weight in the truth; nil for plain draws
}

func (j *job) drawProbes() probes {
	sources := slices.Clone(j.targetParts)
	for _, c := range j.modelParts {
		if c.weight*float64(j.Rows) < stratumRows {
			c.weight = 0
			sources = append(sources, c)
		}
	}
	if j.targetParts == nil || len(sources) > max(j.Rows/8, 16) {
		return probes{rows: j.clean, ends: []int{j.Rows}}
	}
	p, random := probes{sources: sources}, j.random(math.MaxUint32+2)
	for _, c := range sources {
		for range max(int(c.weight*float64(j.Rows)), stratumRows) {
			row := slices.Clone(c.mean)
			c.spread(row, normals(random, len(row)), 0)
			p.rows = append(p.rows, row...)
		}
		p.ends = append(p.ends, len(p.rows)/j.info.Dim)
	}
	return p
}

// weigh gives each of the probes, noised to sigma, the truth's density over that
// of all the strata: the balance heuristic of Veach and Guibas.
func (p probes) weigh(noised []float64, sigma float64) strata {
	s := plainStrata(p.ends[len(p.ends)-1])
	if len(p.sources) < 2 {
		return s
	}
	s.ends = p.ends
	dim, densities := len(p.sources[0].mean), p.sources.densities(sigma)
	for i := range s.weights {
		wanted, drawn, first := 0.0, 0.0, 0
		for k, density := range densities(noised[i*dim:][:dim]) {
			wanted, drawn, first = wanted+p.sources[k].weight*density, drawn+float64(p.ends[k]-first)*density, p.ends[k]
		}
		s.weights[i] = wanted / drawn
	}
	return s
}

// byOrigin weighs each probe by the component that it was drawn from.
func (p probes) byOrigin() strata {
	if p.sources == nil {
		return plainStrata(p.ends[0])
	}
	s := strata{ends: p.ends}
	for k, end := range p.ends {
		rows := end - len(s.weights)
		s.weights = append(s.weights, slices.Repeat([]float64{p.sources[k].weight / float64(rows)}, rows)...)
	}
	return s
}
