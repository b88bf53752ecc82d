package cells

import (
	"math"

	"github.com/ebb-sampler/ebb/internal/columns/rules"
)

// Start begins a row under some conditions, which may be nil. It fails if they break a rule.
// The cells of a row that is being filled are the user's own, and may break any; so may a context. Scratch is
// memory that calls can share.
func (t *Table) Start(row *rules.Row, scratch *[]rules.Domain, conditions []Condition) error {
	domains := (*scratch)[:0]
	for _, m := range t.Marginals {
		d := rules.Domain{Blank: m.Blanks > 0}
		d.Lo, d.Hi, d.Filled = m.Range()
		domains = append(domains, d)
	}
	*scratch = domains
	filling := t.Chained
	for j := range conditions {
		t.restrict(&domains[j], j, &conditions[j])
		filling = filling || conditions[j].Mode >= Fill
	}
	err := row.Start(domains, false)
	if err == nil {
		return nil
	}
	// What is given may put a formula's result beyond its stored range.
	for j, c := range conditions {
		if filling && c.Mode != Exact && t.Marginals[j].Ordered() || c.Mode == Free && t.Rules.Decides(j) {
			domains[j].Lo, domains[j].Hi = -math.MaxFloat64, math.MaxFloat64
		}
	}
	return row.Start(domains, filling)
}

func (t *Table) restrict(d *rules.Domain, j int, c *Condition) {
	switch {
	case c.Mode == Exact && math.IsNaN(c.Lo):
		d.Blank, d.Filled = true, false
	case c.Mode >= Exact && c.Mode <= OneOf:
		*d = rules.Domain{Filled: true, Lo: c.Lo, Hi: c.Hi}
	case (c.Mode == Fill || c.Mode == Best) && d.Filled && !t.Rules.GovernsBlanks(j):
		d.Blank = false // which would keep any rule about values, and fill nothing
	}
	if column := &t.Columns.Columns[j]; c.Mode == OneOf && column.HasLevels() {
		d.Levels = make([]uint64, (len(column.Levels)+63)/64)
		for _, v := range c.Values {
			d.Levels[int(v)/64] |= 1 << (int(v) % 64)
		}
	}
}
