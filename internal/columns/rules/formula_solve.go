package rules

import "sync"

// solve keeps a relation in its best way that computes a free column. It returns false if there is none,
// or if that way says less than the best of all, as days = fee / rate says less than fee = days * rate.
func (f *finder) solve(r *relation) bool {
	for _, w := range r.ways {
		if f.decided[w.entry.Formula.Result] == nil && f.mayDecide(w.entry.columns) && f.confirm(w.entry) {
			f.addDecider(w.entry)
			r.isSure = !w.entry.Near
			return !r.isSure || r.isTight(w) || f.pins(w.entry, r.ways[0].entry.Formula.Result)
		}
	}
	return len(r.ways) == 0
}

// keepUnsolved keeps relations in their best way, if that has no exceptions and computed rows would break it.
func (f *finder) keepUnsolved(relations []*relation) {
	null := sync.OnceValue(f.nullTable)
	for _, r := range relations {
		e := r.ways[0].entry
		if !f.confirm(e) || e.Near {
			continue
		}
		var c count
		for i := range f.nullRows() {
			for _, j := range e.columns {
				f.row[j] = null()[j][i]
			}
			c.add(e.rule.judge(f.row))
		}
		if c.broken > 0 {
			f.found, r.isSure = append(f.found, e), true
		}
	}
}

// isTight reports whether a way leaves about as little room as the best.
func (r *relation) isTight(w way) bool {
	return w.rank < r.ways[0].rank+2 || w.entry.Formula.Of.isSum() && w.entry.Formula.Fit != floor
}

// pins reports whether a formula breaks when one of its columns moves by a step.
func (f *finder) pins(e *entry, column int) bool {
	var c count
	for k := range f.screen {
		row := f.loadSample(k, e.columns)
		row[column] = above(&f.columns[column], row[column])
		c.add(e.rule.judge(row))
	}
	return c.broken == c.rows
}
