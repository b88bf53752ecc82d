package relational

import (
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/lists"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// An aggregate says that a column sums up the rows of a child, as an invoice's total does its
// lines. The column is drawn like any other, so that the children can depend on it, and is
// computed when they are there.
type aggregate struct {
	Column int    `json:"column"`
	Table  int    `json:"table"`
	Link   int    `json:"link"`
	Op     string `json:"op"` // sum, min or max
	// Factors are the child's columns whose product is taken. With none, rows are counted.
	Factors []int `json:"factors,omitempty"`
	// Discount is a column of the child by whose share the product is lowered, or −1.
	Discount int `json:"discount"`
	// Less is a column of the child that is taken from each term, as a debit is from a credit. A blank counts as 0.
	Less *int `json:"less,omitempty"`
	// Plus is a column of the same row that is added, or −1.
	Plus int `json:"plus"`
	// Blank says that a row without children has a blank.
	Blank bool `json:"blank,omitempty"`
}

// value returns the aggregate of a row with some children. It is NaN if they decide nothing.
func (a *aggregate) value(row int, parent, child *rows, children []int32) float64 {
	v := math.NaN()
	if a.Op == "sum" && !a.Blank {
		v = 0
	}
	for _, i := range children {
		term := 1.0
		for _, j := range a.Factors {
			term *= child.cells[cell(j)][i]
		}
		if a.Discount >= 0 {
			term *= 1 - child.cells[cell(a.Discount)][i]
		}
		if a.Less != nil {
			term = zeroIfBlank(term) - zeroIfBlank(child.cells[cell(*a.Less)][i])
		}
		switch {
		case math.IsNaN(term):
		case math.IsNaN(v), a.Op == "min" && term < v, a.Op == "max" && term > v:
			v = term
		case a.Op == "sum":
			v += float64(term)
		}
	}
	if a.Plus >= 0 {
		v += zeroIfBlank(parent.cells[cell(a.Plus)][row])
	}
	return v
}

func zeroIfBlank(v float64) float64 {
	if math.IsNaN(v) {
		return 0
	}
	return v
}

// findAggregates finds the columns of a table that sum up its children.
func (l *learner) findAggregates(t int) {
	p, r := l.Tables[t], l.tables[t]
	columns := slices.DeleteFunc(l.quantities(t), func(j int) bool { return !p.Origins[j].isDrawn() || j == p.Time })
	for _, c := range l.children(t) {
		if l.Tables[c.table].Links[c.link].Late {
			continue
		}
		families, forms := byParent(l.tables[c.table].parents[c.link], r.n), l.forms(c)
		several := slices.DeleteFunc(lists.UpTo[int32](r.n), func(i int32) bool { return len(families[i]) < 2 })
		for _, j := range columns {
			taken := func(j int) bool {
				return slices.ContainsFunc(p.Aggregates, func(a aggregate) bool { return a.Column == j })
			}
			for _, plus := range slices.Insert(slices.Clone(columns[:min(len(columns), 12)]), 0, -1) {
				for _, a := range forms {
					a.Column, a.Plus = j, plus
					if !taken(j) && plus != j && (plus < 0 || a.Op == "sum" && len(a.Factors) > 0) && l.confirm(t, &a, families, several) {
						p.Aggregates = append(p.Aggregates, a)
					}
				}
			}
		}
	}
}

// quantities returns the numbers and dates of a table that are no keys.
func (l *learner) quantities(t int) (columns []int) {
	for j, o := range l.Tables[t].Origins {
		if c := l.tables[t].columns[cell(j)]; (c.IsNumber() || c.Kind == table.Date) && !l.isKey(t, j) && o.Column == nil {
			columns = append(columns, j)
		}
	}
	return columns
}

// forms lists the aggregates of a child that are tried, the simplest first.
func (l *learner) forms(c child) []aggregate {
	const mostFactors = 12
	r := l.tables[c.table]
	form := func(op string, discount int, factors ...int) aggregate {
		return aggregate{Table: c.table, Link: c.link, Op: op, Factors: factors, Discount: discount}
	}
	all, numbers := []aggregate{form("sum", -1)}, []int(nil)
	for _, j := range l.quantities(c.table) {
		if from := l.Tables[c.table].Origins[j].From; from != nil && from.Path[0] == c.link {
			continue
		}
		all = append(all, form("min", -1, j), form("max", -1, j))
		if r.columns[cell(j)].IsNumber() {
			all, numbers = append(all, form("sum", -1, j)), append(numbers, j)
		}
	}
	numbers = numbers[:min(len(numbers), mostFactors)]
	shares := slices.DeleteFunc(slices.Clone(numbers), func(j int) bool { return largest(r.cells[cell(j)]) >= 1 })
	for _, discount := range slices.Insert(shares, 0, -1) {
		for at, a := range numbers {
			for _, b := range numbers[:at] {
				all = append(all, form("sum", discount, b, a))
			}
		}
	}
	for _, a := range numbers {
		for _, b := range numbers {
			if net := form("sum", -1, a); a != b {
				net.Less = &b
				all = append(all, net)
			}
		}
	}
	// A product with a quantity that is always 1 is no better than its other factor, but it is what is meant.
	slices.SortStableFunc(all, func(a, b aggregate) int { return compareBools(len(a.Factors) < 2, len(b.Factors) < 2) })
	return all
}

// confirm reports whether nearly all real rows have an aggregate, and enough of them by no accident.
func (l *learner) confirm(t int, a *aggregate, families [][]int32, several []int32) bool {
	const screened = 4
	parent, child := l.tables[t], l.tables[a.Table]
	cells, step := parent.cells[cell(a.Column)], parent.columns[cell(a.Column)].Step()
	differs := func(i int32) bool {
		room := float64(1e-9*math.Abs(cells[i])) + float64(0.501*step)
		if a.Discount >= 0 { // each term may have been rounded
			room *= float64(len(families[i]))
		}
		return math.Abs(a.value(int(i), parent, child, families[i])-cells[i]) > room
	}
	if wrong := slices.DeleteFunc(slices.Clone(several[:min(len(several), screened)]), func(i int32) bool { return !differs(i) }); len(wrong) > 1 {
		return false
	}
	a.Blank = true
	values, wrong := map[float64]bool{}, 0
	for _, i := range several {
		if differs(i) {
			wrong++
		} else if !math.IsNaN(a.value(int(i), parent, child, families[i]) + cells[i]) {
			values[cells[i]] = true
		}
		if 50*wrong > len(several) {
			return false
		}
	}
	for i, children := range families {
		a.Blank = a.Blank && (len(children) > 0 || math.IsNaN(cells[i]))
	}
	a.Blank = a.Blank && slices.ContainsFunc(cells, math.IsNaN)
	return len(values) >= 3 && len(several) >= 5
}

// sumUp computes the aggregates of a table's new rows. Where one would break a check, the drawn cell stays.
func (g *graph) sumUp(t int) {
	p, r := g.Tables[t], g.tables[t]
	for _, a := range p.Aggregates {
		child, cells := g.tables[a.Table], r.cells[cell(a.Column)]
		checks := slices.DeleteFunc(slices.Clone(p.checks), func(c namedCheck) bool { return !isSubset(c.Columns(), []int{a.Column}) })
		for i, children := range byParent(child.parents[a.Link], r.n) {
			drawn, v := cells[i], a.value(i, r, child, children)
			if !math.IsNaN(v) || a.Blank {
				cells[i] = r.columns[cell(a.Column)].Round(v)
			}
			if !r.keeps(checks, p.schema, i) {
				cells[i] = drawn
			}
		}
	}
}
