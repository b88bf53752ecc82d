package privacy

import (
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/lexicon"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// arePeople judges the classes of p, which some joined columns make and in which others
// are constant. A town has a county and a product has a price, so that is not enough.
func (t *Table) arePeople(p partition, joined, constant []*column) bool {
	all := slices.Concat(joined, constant)
	has := func(test func(*column) bool) bool { return slices.ContainsFunc(all, test) }
	if has(func(c *column) bool { return c.header.Role == lexicon.Thing && 10*c.values.classes() >= 9*p.classes() }) {
		return false
	}
	facts := len(t.unrelated(p, all))
	switch recurring := p.recurring(); {
	case has(t.isLifeDate):
		return facts >= 2 && (recurring >= leastRecurring || joined[0].birth)
	case has(func(c *column) bool { return c.header.Role == lexicon.Trait }):
		return facts >= 3 && len(constant) > 0 && recurring >= 0.5
	default:
		calendar := has(func(c *column) bool { return c.Kind == table.Date })
		place := joined[0].header.Role == lexicon.Postcode
		return facts >= 3 && len(joined) == 1 && recurring >= 0.9 && !calendar && !place && !isGrid(p, constant)
	}
}

// isGrid reports whether the classes of p are just the pairs of values of two
// columns, as totals are those of a price and a quantity.
func isGrid(p partition, columns []*column) bool {
	const most = 8
	columns = columns[max(0, len(columns)-most):] // the coarsest
	for i, a := range columns {
		for _, b := range columns[:i] {
			cells := a.values.classes() * b.values.classes()
			if 2*b.values.classes() <= p.classes() && 2*cells <= 3*p.classes() && 10*a.values.refine(b.values).classes() >= 9*p.classes() {
				return true
			}
		}
	}
	return false
}

// unrelated leaves out the columns that only restate another: a tax that rises with
// a price, or the region of a county. The classes of p are finer than all the columns.
func (t *Table) unrelated(p partition, columns []*column) []*column {
	const plenty = 3
	var kept []*column
	for _, c := range columns {
		restates := func(other *column) bool {
			coarse := 2*other.values.classes() <= p.classes()
			return t.monotone(p, c, other) || coarse && c.values.follows(other.values.pairs())
		}
		if len(kept) < plenty && !slices.ContainsFunc(kept, restates) {
			kept = append(kept, c)
		}
	}
	return kept
}

// monotone reports whether one column only rises, or only falls, with another.
func (t *Table) monotone(p partition, a, b *column) bool {
	if a.HasLevels() || b.HasLevels() {
		return false
	}
	up, down := 0, 0
	for class := 1; class < min(p.classes(), 1000); class++ {
		i, j := int(p.first[class-1]), int(p.first[class])
		switch slope := (t.Frame.At(i, a.index) - t.Frame.At(j, a.index)) * (t.Frame.At(i, b.index) - t.Frame.At(j, b.index)); {
		case slope > 0:
			up++
		case slope < 0:
			down++
		}
	}
	return 20*min(up, down) <= up+down
}

// isBirth reports whether a column gives the day on which people were born, as a
// date or as a number. A year of birth tells too few apart.
func (t *Table) isBirth(c *column) bool {
	if c.header.Role != lexicon.Birth || c.Kind != table.Integer {
		return c.header.Role == lexicon.Birth && c.Kind == table.Date
	}
	values := t.distinct(c)
	return len(values) > 1 && values[len(values)-1]-values[len(values)/10] > 500
}

// isLifeDate reports whether a column holds dates of birth, or others that are
// scattered over time. The dates of a calendar come at even steps.
func (t *Table) isLifeDate(c *column) bool {
	if c.birth || c.Kind != table.Date {
		return c.birth
	}
	dates := t.distinct(c)
	if len(dates) < 2 {
		return false
	}
	gaps := make([]float64, len(dates)-1)
	for i := range gaps {
		gaps[i] = dates[i+1] - dates[i]
	}
	slices.Sort(gaps)
	const generation = 30 * 365 * 86400
	span := dates[len(dates)-1] - dates[0]
	return gaps[len(gaps)/2] > 3*gaps[0] || span > generation && span > 1.5*gaps[0]*float64(len(gaps))
}

// distinct returns the values of a column, sorted and without blanks.
func (t *Table) distinct(c *column) []float64 {
	var values []float64
	for _, row := range c.values.first {
		if v := t.Frame.At(int(row), c.index); !math.IsNaN(v) {
			values = append(values, v)
		}
	}
	slices.Sort(values)
	return values
}
