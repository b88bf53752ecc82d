package relational

import (
	"math"
	"slices"
	"strconv"
	"strings"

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
			if p.Origins[j].From = new(own(cell(key.ParentColumns[at])).through(k)); distinct(l.tables[t].parents[k]) == 0 {
				p.Origins[j] = blank(l.tables[t].columns[cell(j)])
			}
		}
	}
	for j := range p.Origins {
		if !p.Origins[j].isDrawn() {
			continue
		}
		if slices.ContainsFunc(described.Keys(), func(key []int) bool { return slices.Equal(key, []int{j}) }) {
			l.makeKey(t, j)
		} else {
			p.Origins[j].From = l.findInherited(t, j)
		}
	}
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
		if first := int64(math.Pow10(min(width, 14))); declared.Largest == 0 || first <= declared.Largest/2 {
			o.Serial += first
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
	values := slices.Compact(sorted(cells))
	texts := make([]string, min(sample, len(values)))
	for k := range texts {
		texts[k] = c.Format(values[k*len(values)/len(texts)])
	}
	return new(c.AsIdentifier(texts, len(values)))
}

// sorted returns the cells that are not blank, in order.
func sorted(cells []float64) []float64 {
	filled := slices.DeleteFunc(slices.Clone(cells), math.IsNaN)
	slices.Sort(filled)
	return filled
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

// standIn returns the origin of a column of which nothing may be kept. Text is made up, and
// other cells are blank or, if the real ones never are, zero.
func (l *learner) standIn(t, j int) origin {
	c, cells := l.tables[t].columns[cell(j)], l.tables[t].cells[cell(j)]
	switch {
	case slices.ContainsFunc(cells, math.IsNaN):
		return blank(c)
	case c.Kind == table.Boolean && c.IsYesOrNo():
		return origin{Column: c}
	case l.isListed(t, j):
		return origin{Column: &table.Column{Name: c.Name, Kind: table.Category, Levels: c.Levels[:1], Numeric: c.Numeric}}
	case c.HasLevels() || c.Kind == table.Identifier:
		return origin{Column: asIdentifier(c, cells)}
	case c.Kind == table.Date:
		return origin{Column: &table.Column{Name: c.Name, Kind: table.Date, Layout: c.Layout, Tick: 86400}}
	}
	return origin{Column: &table.Column{Name: c.Name, Kind: c.Kind, Layout: c.Layout}}
}

// isListed reports whether the catalog itself names every level of a column, as an enum or a check does.
// No made-up value would pass for one.
func (l *learner) isListed(t, j int) bool {
	described, c := &l.Catalog.Tables[t], l.tables[t].columns[cell(j)]
	return len(c.Levels) > 0 && !slices.ContainsFunc(c.Levels, func(level string) bool {
		quoted := "'" + strings.ReplaceAll(level, "'", "''") + "'"
		return !slices.Contains(described.Columns[j].Values, level) &&
			!slices.ContainsFunc(described.Checks, func(check string) bool { return strings.Contains(check, quoted) })
	})
}

func blank(c *table.Column) origin {
	return origin{Column: &table.Column{Name: c.Name, Kind: table.Category, Blank: c.Blank}, Blank: true}
}
