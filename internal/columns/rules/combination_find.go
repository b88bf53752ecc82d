package rules

import "slices"

// findCombinations finds pairs of classes that no row has, although many would by chance.
func (f *finder) findCombinations() {
	var parts []*partition
	classCount := 0.0
	for _, j := range f.those(hasValues) {
		if p := f.partition(j); len(p.common) > 1 && !f.isRecoded(j) {
			parts, classCount = append(parts, p), classCount+float64(len(p.common))
		}
	}
	enough := 2 * needed(classCount*classCount/2) // twice, as ordered classes thin out towards their corners
	for place, a := range parts {
		for _, b := range inReach(parts[place+1:], func(p *partition) int { return p.Column }, a.Column, f.reach) {
			never := f.neverInSample(a, b, enough)
			if len(never) > 0 && !f.areRelated(a.Column, b.Column) {
				f.tryCombination(a, b, never)
			}
		}
		if f.stopped() {
			return
		}
	}
}

// isRecoded reports whether a column only follows others by a formula, or one for one by a lookup.
func (f *finder) isRecoded(column int) bool {
	e := f.decided[column]
	if e == nil || e.Lookup == nil {
		return e != nil && e.Formula != nil
	}
	var values []float64
	for entry := range slices.Chunk(e.Lookup.Entries, len(e.columns)) {
		values = append(values, entry[len(entry)-1])
	}
	return len(distinct(values)) == len(values)
}

// areRelated reports whether rules tie two columns already: one decides the other, a third
// decides both, they are of one group, or they are in order.
func (f *finder) areRelated(a, b int) bool {
	for j := range f.columns {
		if (j == a || j == b || len(f.feeds.next[j]) > 0) && f.feeds.reaches(j, a) && f.feeds.reaches(j, b) {
			return true
		}
	}
	return slices.ContainsFunc(f.found, func(e *entry) bool {
		return e.Blank == nil && slices.Contains(e.columns, a) && slices.Contains(e.columns, b)
	})
}

func (f *finder) neverInSample(a, b *partition, enough float64) (never [][2]int) {
	for _, x := range a.common {
		for _, y := range b.common {
			if f.weight*float64(a.sizes[x])*float64(b.sizes[y]) < enough*float64(len(f.rows)) {
				break
			}
			if !a.rows[x].meets(b.rows[y]) && f.expected(a, b, x, y) >= enough {
				never = append(never, [2]int{x, y})
			}
		}
	}
	return never
}

// expected returns the subjects that would have two classes by chance, among the rows with both values.
func (f *finder) expected(a, b *partition, x, y int) float64 {
	filledIn := func(p *partition, rows bitset) float64 {
		return float64(rows.shared(p.known) - rows.shared(p.rows[p.blank()]))
	}
	both := filledIn(a, b.known) - filledIn(a, b.rows[b.blank()])
	return f.weight * filledIn(b, a.rows[x]) * filledIn(a, b.rows[y]) / both
}

// tryCombination keeps the pairs that no row of the whole table has.
func (f *finder) tryCombination(a, b *partition, never [][2]int) {
	if len(f.rows) < f.table.Frame.Rows {
		seen := newBitset(a.count() * b.count())
		for i := range f.table.Frame.Rows {
			seen.add(a.of(f.table.Frame.At(i, a.Column))*b.count() + b.of(f.table.Frame.At(i, b.Column)))
		}
		never = slices.DeleteFunc(never, func(pair [2]int) bool { return seen.has(pair[0]*b.count() + pair[1]) })
	}
	slices.SortFunc(never, func(x, y [2]int) int { return slices.Compare(x[:], y[:]) })
	if e := (&entry{Combination: &combination{Sides: [2]classes{a.classes, b.classes}, Never: never}}); f.prepare(e) {
		f.found = append(f.found, e)
	}
}
