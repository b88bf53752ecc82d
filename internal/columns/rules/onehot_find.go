package rules

import (
	"slices"

	"github.com/ebb-sampler/ebb/internal/portable"
)

// An indicator is a column of 0 and 1.
type indicator struct {
	column int
	ones   bitset // rows of the sample
	count  int
}

// findOneHots gathers, from each column on, those whose ones avoid the ones so far.
func (f *finder) findOneHots() {
	var free []indicator
	for _, j := range f.those(mayBeIndicator) {
		ones := f.rowsWhere(j, func(v float64) bool { return v == 1 })
		count := ones.shared(ones)
		if count > 0 && count < len(f.rows) && !slices.ContainsFunc(f.sample[j], func(v float64) bool { return v != 0 && v != 1 && !isBlank(v) }) {
			free = append(free, indicator{j, ones, count})
		}
	}
	candidates := float64(len(free)) * float64(len(free))
	for len(free) > 1 && !f.stopped() {
		group := f.gatherGroup(free, candidates)
		free = free[1:]
		if len(group) < 2 {
			continue
		}
		for _, exact := range []bool{true, false} {
			e := &entry{OneHot: &oneHot{Columns: group, Exact: exact}}
			f.prepare(e)
			// Where a level was dropped, none is 1 in its rows. That is no exception.
			if _, holds := f.verify(e); holds && (!exact || !e.Near) {
				f.found = append(f.found, e)
				free = slices.DeleteFunc(free, func(x indicator) bool { return slices.Contains(group, x.column) })
				break
			}
		}
	}
}

// gatherGroup returns the group of the first column, or nil if it could be an accident.
// A column that does not adjoin the group must show on its own that it belongs.
func (f *finder) gatherGroup(free []indicator, candidates float64) []int {
	group, union, covered := []int{free[0].column}, slices.Clone(free[0].ones), free[0].count
	total, rows := 0.0, float64(len(f.rows))
	for _, x := range free[1:] {
		if x.column > group[len(group)-1]+f.reach {
			break
		}
		clashes := x.ones.shared(union)
		if clashes > x.count/100 {
			continue
		}
		own := evidence(f.weight*float64(x.count), float64(clashes)/float64(x.count), float64(covered)/rows)
		if x.column != group[len(group)-1]+1 && own < needed(candidates) {
			continue
		}
		group, covered, total = append(group, x.column), covered+x.count-clashes, total+own
		union.addAll(x.ones)
	}
	// Each column of a run had its chance to end it.
	if total < needed(candidates)+portable.Mul(float64(len(group)), 0.7) {
		return nil
	}
	return group
}

// inOneGroup reports whether a one-hot rule names both columns.
func (f *finder) inOneGroup(a, b int) bool {
	return slices.ContainsFunc(f.found, func(e *entry) bool {
		return e.OneHot != nil && slices.Contains(e.columns, a) && slices.Contains(e.columns, b)
	})
}
