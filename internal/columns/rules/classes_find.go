package rules

import "slices"

const (
	// maxClassLevels is the most levels of a column that get a class each.
	maxClassLevels = 2000
	// maxClassValues is the most values of a number that do. Of more, only a very common one does.
	maxClassValues = 8
)

// A partition is the classes of a column, with the rows of the sample in each.
type partition struct {
	classes
	rows   []bitset
	sizes  []int
	known  bitset // the rows that are not withheld
	common []int  // the classes of values, the largest first
}

// partition returns the classes of a column. Every value that they list has enough subjects.
func (f *finder) partition(column int) *partition {
	c, cells := &f.columns[column], f.sample[column]
	p := &partition{classes: classes{Column: column, column: c}, known: newBitset(len(cells))}
	switch {
	case c.HasLevels() && len(c.Levels) <= maxClassLevels:
		for k := range c.Levels {
			p.Values = append(p.Values, float64(k))
		}
	case c.IsNumber():
		p.Values = f.commonValues(column)
	}
	p.rows, p.sizes = make([]bitset, p.count()), make([]int, p.count())
	for class := range p.rows {
		p.rows[class] = newBitset(len(cells))
	}
	for k, v := range cells {
		if isBlank(v) && f.table.Withheld(f.rows[k], column) {
			continue
		}
		class := p.of(v)
		p.rows[class].add(k)
		p.known.add(k)
		p.sizes[class]++
	}
	for class := range p.blank() {
		if p.sizes[class] > 0 {
			p.common = append(p.common, class)
		}
	}
	slices.SortStableFunc(p.common, func(a, b int) int { return p.sizes[b] - p.sizes[a] })
	return p
}

// commonValues returns the values of a column that has few, or else 0 if that is common.
func (f *finder) commonValues(column int) []float64 {
	var values []float64
	zeros := 0
	for _, v := range f.sample[column] {
		if v == 0 {
			zeros++
		}
		if len(values) <= maxClassValues && !isBlank(v) && !slices.Contains(values, v) {
			values = append(values, v)
		}
	}
	if len(values) > maxClassValues {
		values = []float64{0}[:min(1, 50*zeros/len(f.rows))]
	}
	slices.Sort(values)
	return slices.DeleteFunc(values, func(v float64) bool {
		subjects := f.table.NewCounter(column)
		for k := 0; k < len(f.rows) && !subjects.Enough(); k++ {
			if f.sample[column][k] == v {
				subjects.Add(f.rows[k])
			}
		}
		return !subjects.Enough()
	})
}
