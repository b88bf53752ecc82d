package relational

import (
	"math"
	"slices"
	"strconv"

	"github.com/ebb-sampler/ebb/pkg/table"
)

// A graph holds rows of every table with their links: the real ones, or those of a shard.
type graph struct {
	*Model
	tables []*rows
}

// rows are those of one table of a graph.
type rows struct {
	n        int
	cells    map[variable][]float64
	columns  map[variable]*table.Column
	parents  [][]int32 // by link; −1 for none
	previous []int32   // the row before each; −1 for none
}

// newRows returns rows whose variables are blank, and that have no links.
func newRows(n int, columns map[variable]*table.Column, links int) *rows {
	r := &rows{n: n, cells: map[variable][]float64{}, columns: columns, previous: noRows(n)}
	for v := range columns {
		r.cells[v] = slices.Repeat([]float64{math.NaN()}, n)
	}
	for range links {
		r.parents = append(r.parents, noRows(n))
	}
	return r
}

func noRows(n int) []int32 { return slices.Repeat([]int32{-1}, n) }

func (r *rows) set(v variable, c *table.Column, cells []float64) {
	r.columns[v], r.cells[v] = c, cells
}

// copiedRows returns those of a copied table, with a label for each.
func copiedRows(f *table.Frame, parents [][]int32) *rows {
	r := newRows(f.Rows, map[variable]*table.Column{}, 0)
	r.parents = parents
	label, numbers := &table.Column{Kind: table.Category}, make([]float64, f.Rows)
	for j := range f.Schema.Columns {
		c := &f.Schema.Columns[j]
		r.set(cell(j), c, f.AppendColumn(nil, j))
		if label.Levels == nil && len(c.Levels) == f.Rows {
			for _, v := range r.cells[cell(j)] {
				label.Levels = append(label.Levels, c.Format(v))
			}
		}
	}
	for i := range numbers {
		numbers[i] = float64(i)
		if len(label.Levels) == i {
			label.Levels = append(label.Levels, "row "+strconv.Itoa(i+1))
		}
	}
	r.set(variable{Kind: labelKind}, label, numbers)
	return r
}

// place makes some rows those of one owner, in their order.
func (r *rows) place(siblings []int32, sequence bool) {
	positions, remaining := r.cells[variable{Kind: positionKind}], r.cells[variable{Kind: remainingKind}]
	for k, i := range siblings {
		positions[i], remaining[i] = float64(k+1), float64(len(siblings)-k-1)
		if k > 0 && sequence {
			r.previous[i] = siblings[k-1]
		} else if k > 0 {
			r.previous[i] = siblings[0]
		}
	}
}

// keep removes all rows but some, to which nothing links yet.
func (r *rows) keep(kept []int32) {
	for v, cells := range r.cells {
		r.cells[v] = pick(cells, kept)
	}
	for k, parents := range r.parents {
		r.parents[k] = pick(parents, kept)
	}
	moved := noRows(r.n)
	for to, from := range kept {
		moved[from] = int32(to)
	}
	r.n, r.previous = len(kept), pick(r.previous, kept)
	for i, before := range r.previous {
		if before >= 0 {
			r.previous[i] = moved[before]
		}
	}
}

func pick[T any](all []T, rows []int32) []T {
	some := make([]T, len(rows))
	for k, i := range rows {
		some[k] = all[i]
	}
	return some
}

// byParent returns the rows that name each of so many parents.
func byParent(parents []int32, n int) [][]int32 {
	groups := make([][]int32, n)
	for i, parent := range parents {
		if parent >= 0 {
			groups[parent] = append(groups[parent], int32(i))
		}
	}
	return groups
}

// paths lists the ways from a table to its ancestors that start with one of some links,
// the shortest first.
func (m *Model) paths(t int, first []int) [][]int {
	const longest, most = 3, 48
	var all [][]int
	for _, k := range first {
		all = append(all, []int{k})
	}
	for at := 0; at < len(all) && len(all[at]) < longest && len(all) < most; at++ {
		for _, k := range m.Tables[m.follow(t, all[at])].early() {
			all = append(all, append(slices.Clone(all[at]), k))
		}
	}
	return all
}

// early returns the links that a row has before its cells are drawn: the owner's, and the choices.
func (p *plan) early() []int { return slices.Concat(p.owners(), p.Choices) }

// owners returns the owner's link, if there is one.
func (p *plan) owners() []int {
	if p.Owner < 0 {
		return nil
	}
	return []int{p.Owner}
}
