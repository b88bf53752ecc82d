package rules

import "slices"

// A graph has an edge from each column to those that come after it.
type graph struct {
	next  [][]int
	seen  []int // the last search that met each column
	round int
}

func newGraph(columns int) *graph {
	return &graph{next: make([][]int, columns), seen: make([]int, columns)}
}

func (g *graph) add(from, to int) { g.next[from] = append(g.next[from], to) }

// reaches reports whether a path, which may be empty, leads from a column to any of some others.
func (g *graph) reaches(from int, to ...int) bool { return g.reachesAround(nil, from, to...) }

// reachesAround is reaches for paths that pass through no avoided column.
func (g *graph) reachesAround(avoided []bool, from int, to ...int) bool {
	g.round++
	return g.search(avoided, from, to)
}

func (g *graph) search(avoided []bool, from int, to []int) bool {
	if g.seen[from] == g.round {
		return false
	}
	g.seen[from] = g.round
	return slices.Contains(to, from) || slices.ContainsFunc(g.next[from], func(j int) bool {
		return (avoided == nil || !avoided[j] || slices.Contains(to, j)) && g.search(avoided, j, to)
	})
}
