package rules

import (
	"maps"
	"slices"

	"github.com/ebb-sampler/ebb/internal/portable"
)

// findExtremes finds the columns that are the greatest or the least of some others.
func (f *finder) findExtremes() {
	columns := f.those(isQuantity)
	for _, result := range slices.Backward(columns) {
		for _, op := range []operation{greater, lesser} {
			if f.decided[result] != nil || f.stopped() {
				break
			}
			e := &entry{Formula: &formula{Result: result, Of: f.extremeOf(result, op, f.around(columns, result)), Fit: nearest}}
			if len(e.Formula.Of) < 3 || !f.prepare(e) || !f.mayDecide(e.columns) {
				continue
			}
			if c := f.countSample(e, f.screen); c.broken == 0 && f.eachWins(e, len(columns)) && f.confirm(e) && !e.Near {
				f.addDecider(e)
			}
		}
	}
}

// extremeOf joins the fewest columns that never pass a result, and between them equal it in each screened row.
// It picks them greedily, and returns what it has if they do not suffice.
func (f *finder) extremeOf(result int, op operation, columns []int) (of expression) {
	ties := map[int]bitset{}
	for _, j := range columns {
		if rows := f.tiesWithin(j, result, op); rows != nil {
			ties[j] = rows
		}
	}
	var chosen []int
	for covered := newBitset(f.screen); len(ties) > 0; {
		gain := func(j int) int { return ties[j].shared(ties[j]) - ties[j].shared(covered) }
		best := slices.MaxFunc(slices.Sorted(maps.Keys(ties)), func(a, b int) int { return gain(a) - gain(b) })
		if gain(best) == 0 {
			break
		}
		covered.addAll(ties[best])
		chosen = append(chosen, best)
	}
	for _, j := range distinct(chosen) {
		if of == nil {
			of = cell(j)
		} else {
			of = of.with(op, cell(j))
		}
	}
	return of
}

// tiesWithin returns the screened rows in which a column equals a result. It is nil if there are
// none, or if the column passes the result in some row.
func (f *finder) tiesWithin(column, result int, op operation) (ties bitset) {
	if column == result || isDate(&f.columns[column]) != isDate(&f.columns[result]) {
		return nil
	}
	for k, v := range f.sample[column][:f.screen] {
		switch r := f.sample[result][k]; {
		case op == greater && v > r, op == lesser && v < r:
			return nil
		case v == r && ties == nil:
			ties = newBitset(f.screen)
			fallthrough
		case v == r:
			ties.add(k)
		}
	}
	return ties
}

// eachWins reports whether an extreme is no accident, and each of its inputs alone gives it in some rows.
func (f *finder) eachWins(e *entry, width int) bool {
	form := e.Formula
	wins := make([]int, len(form.inputs))
	for k := range f.rows {
		row := f.loadSample(k, e.columns)
		equals := func(j int) bool { return row[j] == row[form.Result] }
		if first := slices.IndexFunc(form.inputs, equals); first >= 0 && !slices.ContainsFunc(form.inputs[first+1:], equals) {
			wins[first]++
		}
	}
	candidates := portable.Pow(2*float64(width), float64(len(e.columns)))
	return slices.Min(wins) >= fewestStrays && f.isNoAccident(f.countSample(e, len(f.rows)), f.countShuffled(e, form.Result).rate(), candidates)
}
