package rules

import (
	"cmp"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/pkg/table"
)

// A Chain says how a table depends on related ones.
type Chain struct {
	// Context is the number of leading columns that are always given: cells of a row's parents
	// and of the rows before it. No rule speaks of them alone.
	Context int
	// Rough are columns that no rule should name, since their new cells only guide others.
	Rough []int
	// Time is the column by which rows follow each other, and Previous has its cell in the
	// row before. Both are 0 if there is no such order.
	Time, Previous int
	// Loose skips the stated and dropped rules that do not fit, as they are for another table.
	Loose bool
}

// beginChain adds what is known before any search.
func (f *finder) beginChain(c *Chain) {
	f.context = c.Context
	if c.Time > 0 && isQuantity(&f.columns[c.Time]) && isQuantity(&f.columns[c.Previous]) {
		f.addGap(c.Previous, c.Time)
	}
	f.usable = slices.DeleteFunc(f.usable, func(j int) bool { return c.Time > 0 && j == c.Previous || slices.Contains(c.Rough, j) })
}

// endChain adds the rules that only a chain has, and takes out those that would decide the context.
func (f *finder) endChain(c *Chain) {
	f.found = slices.DeleteFunc(f.found, func(e *entry) bool {
		return slices.Max(e.columns) < c.Context || e.Lookup != nil && e.Lookup.Value < c.Context || e.Blank != nil && e.Blank.Column < c.Context
	})
	f.findEchoes()
	f.findContextOrders()
	f.keepYearsApart()
}

// findContextOrders keeps each order that no row breaks between a time of the context and one
// of the row. Such times need not come close: nobody plays a season in the year of their birth.
func (f *finder) findContextOrders() {
	times := slices.DeleteFunc(slices.Clone(f.usable), func(j int) bool { return !f.columns[j].HasDay() && !AreYears(&f.columns[j], f.sample[j]) })
	for _, given := range times {
		for _, own := range times {
			if given >= f.context || own < f.context || isDate(&f.columns[given]) != isDate(&f.columns[own]) {
				continue
			}
			for _, o := range []*order{{Low: given, High: own}, {Low: own, High: given}} {
				e := &entry{Order: o}
				known := slices.ContainsFunc(f.found, func(e *entry) bool { return e.Order != nil && e.Order.Low == o.Low && e.Order.High == o.High })
				if known || !f.prepare(e) || f.countSample(e, f.screen).broken > 0 || f.countShuffled(e, given).broken == 0 {
					continue
				}
				if _, holds := f.verify(e); holds && !e.Near {
					if !isDate(&f.columns[own]) {
						o.Least = f.leastGap(o)
					}
					f.found = append(f.found, e)
				}
			}
		}
	}
}

// keepYearsApart gives each order of dates the whole years that lie between them, as between
// a birth and a death. The rows of children may need that room.
func (f *finder) keepYearsApart() {
	for _, e := range f.found {
		if o := e.Order; o != nil && !e.Near && o.Least+o.Most == 0 && f.columns[o.Low].HasDay() {
			o.Least = math.Floor(f.leastGap(o)/year) * year
		}
	}
}

// leastGap returns the least gap of an order that enough subjects reach.
func (f *finder) leastGap(o *order) float64 {
	gap := func(i int) float64 { return f.table.Frame.At(i, o.High) - f.table.Frame.At(i, o.Low) }
	rows := slices.DeleteFunc(slices.Clone(f.rows), func(i int) bool { return isBlank(gap(i)) })
	slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(gap(a), gap(b)) })
	subjects := f.table.NewCounter(o.Low, o.High)
	for _, i := range rows {
		if subjects.Add(i); subjects.Enough() {
			return max(gap(i), 0)
		}
	}
	return 0
}

// AreYears reports whether some cells of a column look like years.
func AreYears(c *table.Column, cells []float64) bool {
	return c.Kind == table.Integer && slices.ContainsFunc(cells, func(v float64) bool { return !math.IsNaN(v) }) &&
		!slices.ContainsFunc(cells, func(v float64) bool { return v < 1500 || v > 2200 })
}

// fitting returns those of some stated or dropped rules that suit the table.
func (f *finder) fitting(texts []string, dropped bool) []string {
	return slices.DeleteFunc(slices.Clone(texts), func(text string) bool {
		if dropped {
			return !slices.ContainsFunc(f.found, func(e *entry) bool { return e.isMeantBy(text, f.columns) })
		}
		_, err := parse(text, f.columns)
		return err != nil
	})
}

// Tied returns the columns that formulas and orders join to some others, directly or not.
func (s *Set) Tied(columns []int) []int {
	tied := slices.Clone(columns)
	for at := 0; at < len(tied); at++ {
		for k := 0; s.Binds(tied[at]) && k < len(s.watchers[tied[at]]); k++ {
			if e := s.Rules[s.watchers[tied[at]][k]]; e.Formula != nil || e.Order != nil {
				tied = append(tied, slices.DeleteFunc(slices.Clone(e.columns), func(j int) bool { return slices.Contains(tied, j) })...)
			}
		}
	}
	return tied
}
