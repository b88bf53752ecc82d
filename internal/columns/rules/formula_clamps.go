package rules

import (
	"cmp"
	"math"
	"slices"
)

// findClamps keeps the guesses that hold once they are cut off at a floor or a cap, as in overtime = max(hours - 40, 0).
// It takes none that has exceptions, or that follows from plain relations without any. It returns the relations
// with the clamps, and without those whose exceptions they explain.
func (f *finder) findClamps(plain []*relation) []*relation {
	isNear := func(r *relation) bool { return len(r.ways) > 0 && r.ways[0].entry.Broken > 0 }
	exact := slices.DeleteFunc(slices.Clone(plain), isNear)
	byResult := make([][]guess, len(f.columns))
	for _, g := range f.guesses {
		byResult[g.result] = append(byResult[g.result], g)
	}
	var clamps []*relation
	for result, guesses := range byResult {
		if len(guesses) == 0 || f.decided[result] != nil || f.stopped() {
			continue
		}
		ends := f.sharedEnds(result)
		for _, w := range f.fitBetween(ends, result, guesses, exact) {
			if e := f.clamp(w.entry, ends); e != w.entry && f.mayDecide(e.columns) && f.confirm(e) && !e.Near {
				f.addDecider(e)
				r := &relation{columns: distinct(e.columns), gives: []int{result}, isSure: true, stated: e.Formula}
				clamps, exact = append(clamps, r), append(exact, r)
				break
			}
		}
	}
	if len(clamps) == 0 {
		return plain
	}
	return append(slices.DeleteFunc(plain, func(r *relation) bool { return isNear(r) && follows(r.columns, exact) }), clamps...)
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
func (f *finder) fitBetween(ends []end, column int, guesses []guess, known []*relation) []way {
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
	ways := f.fitGuesses(guesses, func(columns []int) bool { return follows(columns, known) })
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
