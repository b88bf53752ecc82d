package rules

import (
	"cmp"
	"math"
	"slices"
)

// findClamps keeps the guesses that hold once they are cut off at a floor or a cap, as in
// overtime = max(hours - 40, 0). It takes none that has exceptions.
func (f *finder) findClamps(guesses []guess) (relations []*relation) {
	byResult := make([][]guess, len(f.columns))
	for _, g := range guesses {
		byResult[g.result] = append(byResult[g.result], g)
	}
	for result, own := range byResult {
		if len(own) == 0 || f.decided[result] != nil || f.stopped() {
			continue
		}
		if e := f.plainestClamp(result, own); e != nil {
			f.addDecider(e)
			relations = append(relations, &relation{columns: distinct(e.columns), gives: []int{result}, isSure: true, stated: e.Formula})
		}
	}
	return relations
}

// plainestClamp returns nil if no guess of a column needs a clamp, or if one with fewer inputs holds without.
func (f *finder) plainestClamp(result int, guesses []guess) *entry {
	ends, fewest := f.sharedEnds(result), math.MaxInt
	for _, w := range f.fitBetween(ends, result, guesses) {
		if len(w.entry.columns) > fewest || !f.mayDecide(w.entry.columns) {
			continue
		}
		switch e := f.clamp(w.entry, ends); {
		case !f.confirm(e) || e.Near:
		case e == w.entry:
			fewest = len(e.columns)
		default:
			return e
		}
	}
	return nil
}

// An end is the least or the greatest value of a column, with the operation that holds a value to it.
type end struct {
	value float64
	op    operation
}

// sharedEnds returns the ends of a column's range that enough subjects reach.
func (f *finder) sharedEnds(column int) []end {
	all := rangeOf(f.sample[column])
	return slices.DeleteFunc([]end{{all.lo, greater}, {all.hi, lesser}}, func(e end) bool {
		subjects, rows := f.table.NewCounter(column), 0
		for k, v := range f.sample[column] {
			if v == e.value {
				subjects.Add(f.rows[k])
				rows++
			}
		}
		return rows < fewestStrays || !subjects.Enough()
	})
}

// fitBetween fits guesses of one column to the rows in which it is at none of some ends. The plainest come first.
func (f *finder) fitBetween(ends []end, column int, guesses []guess) []way {
	if len(ends) == 0 {
		return nil
	}
	cells := f.sample[column]
	defer func() { f.sample[column] = cells }()
	f.sample[column] = slices.Clone(cells)
	for k, v := range cells {
		if slices.ContainsFunc(ends, func(e end) bool { return e.value == v }) {
			f.sample[column][k] = math.NaN()
		}
	}
	ways := f.fitGuesses(guesses, func([]int) bool { return false })
	slices.SortStableFunc(ways, func(a, b way) int { return cmp.Compare(a.cost, b.cost) })
	return ways
}

// clamp returns a formula with those of some ends that it needs. It is the same entry if it needs none.
func (f *finder) clamp(plain *entry, ends []end) *entry {
	best, strays := plain, f.countSample(plain, len(f.rows)).broken
	for _, end := range ends {
		form := *best.Formula
		form.Of = form.Of.with(end.op, number(end.value))
		if e := (&entry{Formula: &form}); f.prepare(e) {
			if left := f.countSample(e, len(f.rows)).broken; left <= strays-fewestStrays {
				best, strays = e, left
			}
		}
	}
	return best
}
