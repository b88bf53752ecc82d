package rules

import (
	"slices"
	"sync"

	"github.com/ebb-sampler/ebb/internal/columns/privacy"
)

// mostBands is the number of bands that thresholds may make.
const mostBands = 64

func areFew(runs []run) bool { return len(runs) <= mostBands }

// findThresholds finds the columns that a quantity decides by bands. It takes none that has exceptions. Bands replace a
// lookup that has gaps or exceptions, since they also hold for values that are rare or new.
func (f *finder) findThresholds() {
	codings, columns := f.encodeAll(min(len(f.rows), pairRows)), f.those(hasValues)
	quantities := f.those(isQuantity)
	// A coarse quantity places a threshold exactly, and a fine one behind it only nearly.
	slices.SortStableFunc(quantities, func(a, b int) int { return codings[a].count - codings[b].count })
	for _, of := range quantities {
		screened := f.sortBy(of, f.rows[:f.screen])
		all := sync.OnceValue(func() sorting { return f.sortAllBy(of) })
		for _, j := range f.around(columns, of) {
			by := f.decided[j]
			onlyFills := by != nil && by.Lookup != nil && !by.Lookup.Closed && slices.Equal(by.Lookup.Keys, []int{of})
			isWanted := by == nil || onlyFills || by.Lookup != nil && by.Near || f.skipsBlanks(of, by)
			if j == of || j < f.context || !isWanted || f.stopped() {
				continue
			}
			if !onlyFills && !isBanded(f.runs(screened, j, areFew), codings[j].unlike/3) || !f.mayDecide([]int{of, j}) {
				continue
			}
			runs := f.runs(all(), j, areFew)
			if onlyFills && isBanded(runs, 0.5) || f.areNoAccident(runs, len(quantities)*len(columns)) {
				f.tryThresholds(of, j, runs)
			}
		}
	}
}

// skipsBlanks reports whether a quantity decides the only input of a rule, and that input has blanks.
func (f *finder) skipsBlanks(of int, by *entry) bool {
	input := by.columns[0]
	return len(by.columns) == 2 && input != of && f.gappy[input] && f.feeds.reaches(of, input)
}

// changes counts the steps from one value of a quantity to the next, and those at which a new run begins.
func changes(runs []run) count {
	c := count{rows: -1, broken: len(runs) - 1}
	for _, r := range runs {
		c.rows += r.values
	}
	return c
}

// isBanded reports whether a column changes, and at no more than a share of the steps.
func isBanded(runs []run, share float64) bool { return len(runs) > 1 && changes(runs).rate() <= share }

// areNoAccident reports whether there are far fewer runs than the quantity's values would make in any order.
// It is the runs test of Wald and Wolfowitz.
func (f *finder) areNoAccident(runs []run, candidates int) bool {
	c, values := changes(runs), map[float64]int{}
	for _, r := range runs {
		values[r.cell] += r.values
	}
	alike := 0
	for _, n := range values {
		alike += n * (n - 1)
	}
	return len(runs) > 1 && f.isNoAccident(c, 1-float64(alike)/float64(c.rows*(c.rows+1)), float64(candidates))
}

// tryThresholds keeps the cuts between runs, if enough subjects are in each.
func (f *finder) tryThresholds(of, column int, runs []run) {
	t := &thresholds{Of: of, Column: column}
	for k, r := range runs {
		subjects := f.table.NewCounter(of, column)
		filled := slices.DeleteFunc(slices.Clone(r.rows), func(i int) bool { return isBlank(f.table.Frame.At(i, column)) })
		for _, i := range filled {
			subjects.Add(i)
		}
		if len(filled) < privacy.DefaultMinSubjects || !subjects.Enough() {
			return
		}
		if t.Cells = append(t.Cells, r.cell); k > 0 {
			t.Cuts = append(t.Cuts, cutBetween(&f.columns[of], runs[k-1].of.hi, r.of.lo))
		}
	}
	if old := f.decided[column]; old != nil && !f.skipsBlanks(of, old) {
		f.found, f.decided[column] = slices.DeleteFunc(f.found, func(e *entry) bool { return e == old }), nil
	}
	e := &entry{Thresholds: t}
	f.prepare(e)
	f.addDecider(e)
}
