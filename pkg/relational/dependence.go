package relational

import (
	"cmp"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/lists"
	"github.com/ebb-sampler/ebb/internal/portable"
)

// A coding sorts some rows into a few classes by a feature.
type coding struct {
	of    []uint8
	sizes [classes]float64
}

const (
	classes   = 16
	quantiles = 8
	// codedRows is the number of rows on which dependence is measured.
	codedRows = 10_000
)

// encode classes evenly spread rows by their quantile, or by the commonest levels. Blanks are a class.
func encode(r reader, rows int) coding {
	cells := make([]float64, min(rows, codedRows))
	for k := range cells {
		cells[k] = r.at(int(int64(k) * int64(rows) / int64(len(cells))))
	}
	class := quantileOf(cells)
	if r.HasLevels() {
		class = commonnessOf(cells, len(r.Levels))
	}
	c := coding{of: make([]uint8, len(cells))}
	for k, v := range cells {
		c.of[k] = classes - 1
		if !math.IsNaN(v) {
			c.of[k] = uint8(class(v))
		}
		c.sizes[c.of[k]]++
	}
	return c
}

// quantileOf returns what tells among which of a few quantiles of some cells a value falls.
func quantileOf(cells []float64) func(float64) int {
	values := lists.SortedFilled(cells)
	var edges []float64
	for k := 1; k < quantiles && len(values) > 0; k++ {
		edges = append(edges, values[k*len(values)/quantiles])
	}
	return func(v float64) int {
		k, _ := slices.BinarySearch(edges, v)
		return k
	}
}

func commonnessOf(cells []float64, levels int) func(float64) int {
	counts, order, ranks := make([]int, levels), lists.UpTo[int32](levels), make([]int, levels)
	for _, v := range cells {
		if !math.IsNaN(v) {
			counts[int(v)]++
		}
	}
	slices.SortStableFunc(order, func(a, b int32) int { return counts[b] - counts[a] })
	for rank, level := range order {
		ranks[level] = min(rank, classes-2)
	}
	return func(v float64) int { return ranks[int(v)] }
}

// dependence returns the G statistic of two codings, in deviations above what chance would give.
func dependence(a, b *coding) float64 {
	var joint [classes][classes]float64
	for k, class := range a.of {
		joint[class][b.of[k]]++
	}
	g, n := 0.0, float64(len(a.of))
	for i := range joint {
		for j, seen := range joint[i] {
			if seen > 0 {
				g += float64(2 * seen * portable.Log(seen*n/(a.sizes[i]*b.sizes[j])))
			}
		}
	}
	freedom := float64((classes - 1 - countOf(a.sizes[:], 0)) * (classes - 1 - countOf(b.sizes[:], 0)))
	return (g - freedom) / math.Sqrt(2*max(freedom, 1))
}

// significant is the dependence that chance does not give.
const significant = 4

// A scored feature has its greatest dependence on any of some others.
type scored struct {
	feature
	score float64
}

// rank scores some features of a real table against others, and lists the most dependent first.
func (l *learner) rank(t int, features, others []feature) []scored {
	n := l.tables[t].n
	codings := make([]coding, len(others))
	for k, f := range others {
		codings[k] = encode(l.read(t, f), n)
	}
	all := make([]scored, len(features))
	for k, f := range features {
		c := encode(l.read(t, f), n)
		all[k] = scored{f, math.Inf(-1)}
		for other := range codings {
			all[k].score = max(all[k].score, dependence(&c, &codings[other]))
		}
	}
	slices.SortStableFunc(all, func(a, b scored) int { return cmp.Compare(b.score, a.score) })
	return all
}
