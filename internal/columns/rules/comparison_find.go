package rules

import (
	"cmp"
	"math"
	"slices"
)

// findComparisons finds the columns of two or three values that compare two quantities. It takes none that has exceptions.
func (f *finder) findComparisons() {
	const effort = 2e6 // triples of columns
	codings, quantities := f.encodeAll(f.screen), f.those(isQuantity)
	flags := slices.DeleteFunc(f.those(hasValues), func(j int) bool {
		return j < f.context || codings[j].count < 2 || codings[j].count > 3
	})
	quantities = slices.DeleteFunc(quantities, func(j int) bool { return codings[j].count <= 3 }) // a lookup serves for those
	most := int(math.Sqrt(2 * effort / float64(max(len(flags), 1))))
	for _, j := range flags {
		place, _ := slices.BinarySearch(quantities, j)
		near := quantities[max(0, place-most/2):min(len(quantities), place+most/2)]
		for k := 0; k < len(near) && !f.stopped(); k++ {
			for _, b := range near[k+1:] {
				if f.decided[j] == nil && isDate(&f.columns[near[k]]) == isDate(&f.columns[b]) {
					f.tryComparison(near[k], b, j, float64(len(flags)*len(near)*len(near)))
				}
			}
		}
	}
}

// outcomes returns a column's cell in the rows of the sample where a is less than b, equal to it, and greater.
// A cell is NaN if there is no such row. It reports false if two such rows differ.
func (f *finder) outcomes(a, b, column int) (cells [3]float64, ok bool) {
	cells = [3]float64{math.NaN(), math.NaN(), math.NaN()}
	for k, v := range f.sample[column] {
		x, y := f.sample[a][k], f.sample[b][k]
		if isBlank(x + y + v) {
			continue
		}
		if cell := &cells[1+cmp.Compare(x, y)]; isBlank(*cell) {
			*cell = v
		} else if *cell != v {
			return cells, false
		}
	}
	return cells, !isBlank(cells[0]) && !isBlank(cells[2]) && cells[0] != cells[2]
}

func (f *finder) tryComparison(a, b, column int, candidates float64) {
	cells, ok := f.outcomes(a, b, column)
	if !ok || !f.areEverBothSet(a, b) {
		return
	}
	c := &comparison{A: a, B: b, Column: column, Cells: cells, NoTies: isBlank(cells[1])}
	if c.NoTies {
		c.Cells[1] = cells[0]
	}
	e := &entry{Comparison: c}
	if !f.prepare(e) || !f.mayDecide(e.columns) {
		return
	}
	seen, holds := f.verify(e)
	// Each quantity must matter, or the other would decide the column alone.
	if holds && seen.broken == 0 && !slices.ContainsFunc(e.columns, func(j int) bool { return !f.isNoAccident(seen, f.countShuffled(e, j).rate(), candidates) }) {
		f.addDecider(e)
	}
}

// areEverBothSet is false for a credit and a debit, of which one is always 0. Combinations say more of those.
func (f *finder) areEverBothSet(a, b int) bool {
	return f.rowsWhere(a, isSet).meets(f.rowsWhere(b, isSet))
}

func isSet(v float64) bool { return v != 0 && !isBlank(v) }
