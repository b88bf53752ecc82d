package relational

import (
	"math"
	"slices"
	"strconv"

	"github.com/ebb-sampler/ebb/internal/lexicon"
	"github.com/ebb-sampler/ebb/internal/lists"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// findOrigins says which columns of a table are not drawn.
func (l *learner) findOrigins(t int) {
	p, described := l.Tables[t], &l.Catalog.Tables[t]
	links := p.early()
	for k := range p.Links {
		if !slices.Contains(links, k) {
			links = append(links, k)
		}
	}
	for _, k := range links {
		key := l.key(t, k)
		for at, j := range key.Columns {
			if !p.Origins[j].isDrawn() || p.Links[k].Late && l.isNamed(t, j) {
				continue
			}
			p.Origins[j].From = new(own(cell(key.ParentColumns[at])).through(k))
			if distinct(l.tables[t].parents[k]) == 0 {
				p.Origins[j] = blank(l.tables[t].columns[cell(j)])
			}
		}
	}
	for j := range p.Origins {
		if !p.Origins[j].isDrawn() {
			continue
		}
		if slices.ContainsFunc(described.Keys(), func(key []int) bool { return slices.Equal(key, []int{j}) }) || l.isScopedID(t, j) {
			l.makeKey(t, j)
		} else {
			p.Origins[j].From = l.findInherited(t, j)
		}
	}
}

// isScopedID reports whether a column is a row's own id, in a primary key that otherwise names parents such as its tenant.
func (l *learner) isScopedID(t, j int) bool {
	described := &l.Catalog.Tables[t]
	words := lexicon.Words(described.Columns[j].Name)
	return (words == "id" || words == l.stem(t)+" id") && slices.Contains(described.PrimaryKey, j) &&
		isSubset(described.PrimaryKey, append(described.ForeignColumns(), j))
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

// makeKey gives a column whose cells are all different serial numbers, or made-up values.
// Serial numbers start at a power of ten above the real ones, so that none of them is real.
func (l *learner) makeKey(t, j int) {
	const widestSerial = 7 // digits; a file's longer numbers keep their look
	declared, r := &l.Catalog.Tables[t].Columns[j], l.tables[t]
	c, o := r.columns[cell(j)], &l.Tables[t].Origins[j]
	if l.Catalog.Tables[t].Inferred && !l.isNamed(t, j) {
		return // that its cells differ may be chance
	}
	width := len(strconv.Itoa(r.n))
	switch c.Kind {
	case table.Identifier:
		width = max(width, len(c.Format(0)))
	case table.Integer:
		width = max(width, len(c.Format(largest(r.cells[cell(j)]))))
	}
	numeric := c.Kind == table.Integer || c.Numeric
	switch {
	case numeric && declared.Length == 0 && (declared.Largest > 0 || width <= widestSerial) && !slices.Contains(l.source.Rows[t].Hashes[j], 0):
		o.Column, o.Serial = &table.Column{Name: c.Name, Kind: table.Integer}, 1
		first := int64(math.Pow10(min(width, 14)))
		if (declared.Largest == 0 || first <= declared.Largest/2) && l.allows(t, j, float64(first+1)) {
			o.Serial += first
		} else if !l.allows(t, j, 1) {
			o.Serial = l.firstAllowed(t, j)
		}
	case numeric || c.Kind == table.Category:
		r.columns[cell(j)] = asIdentifier(c, r.cells[cell(j)])
		for i, v := range r.cells[cell(j)] {
			r.cells[cell(j)][i] = float64(i) + float64(0*v) // a blank stays one
		}
	}
}

func largest(cells []float64) float64 {
	most := 0.0
	for _, v := range cells {
		if v > most {
			most = v
		}
	}
	return most
}

// asIdentifier returns a column of made-up values that look like some cells.
func asIdentifier(c *table.Column, cells []float64) *table.Column {
	const sample = 2000
	if c.Kind == table.Identifier {
		return c
	}
	values := slices.Compact(lists.SortedFilled(cells))
	return new(c.AsIdentifier(lists.Evenly(values, sample, c.Format), len(values)))
}

// findInherited returns the cell of an ancestor that a column repeats, or nil. An identifier
// that mostly does so is taken to, as it could otherwise never agree.
func (l *learner) findInherited(t, j int) *feature {
	hashes := l.source.Rows[t].Hashes[j]
	if !slices.ContainsFunc(hashes, func(h uint64) bool { return h != hashes[0] }) {
		return nil
	}
	for _, path := range l.paths(t, l.Tables[t].early()) {
		end, rows := l.follow(t, path), l.ancestors(t, feature{Path: path})
		for from, theirs := range l.source.Rows[end].Hashes {
			slack := 0
			if l.tables[t].columns[cell(j)].Kind == table.Identifier {
				slack = (len(hashes) - countOf(hashes, 0)) / 10
			}
			for i := 0; i < len(hashes) && slack >= 0; i++ {
				if rows[i] < 0 && hashes[i] != 0 || rows[i] >= 0 && hashes[i] != theirs[rows[i]] {
					slack--
				}
			}
			if slack >= 0 && !l.isLate(end, from) {
				return new(own(cell(from)).through(path...))
			}
		}
	}
	return nil
}

func countOf[T comparable](all []T, v T) (n int) {
	for _, w := range all {
		if w == v {
			n++
		}
	}
	return n
}

// isLate reports whether a column is filled only when late links are.
func (m *Model) isLate(t, column int) bool {
	p := m.Tables[t]
	return p.Copy == nil && p.Origins[column].From != nil && p.Links[p.Origins[column].From.Path[0]].Late
}

func blank(c *table.Column) origin {
	return origin{Column: &table.Column{Name: c.Name, Kind: table.Category, Blank: c.Blank}, Blank: true}
}
