package rules

import "math"

const (
	// maxProbes is the most values of one column that Start tries.
	maxProbes = 1024
	// maxJumps is the most values that Nearest tries on each side.
	maxJumps = 512
)

// probe tries each value of a column that has few, and takes away those that fail.
func (r *Row) probe(column int) bool {
	d, c := &r.domains[column], &r.set.columns[column]
	if d.isFixed() || !(d.Hi-d.Lo <= maxProbes*c.Step()) {
		return true
	}
	// Of a number only the bounds can move, so the search stops at a value that works.
	for v := d.Lo; v <= d.Hi; v = max(d.Lo, above(c, v)) {
		accepted := r.accepts(column, v)
		if accepted && d.Levels == nil {
			break
		}
		r.budget = revisions
		if !accepted && !r.exclude(column, v) {
			return r.makeBlank(column) && r.propagate()
		}
		if !r.propagate() {
			return false
		}
	}
	return true
}

// Nearest returns the value nearest to v that Fix would accept, if it finds one.
// It is for cells whose allowed values are too sparse to be hit by drawing.
func (r *Row) Nearest(column int, v float64) (float64, bool) {
	d := &r.domains[column]
	if isBlank(v) && r.accepts(column, v) || !d.Filled {
		return math.NaN(), d.Blank
	}
	if isBlank(v) {
		v = max(d.Lo, min(d.Hi, 0))
	}
	v = max(d.Lo, min(d.Hi, v))
	up, down := r.seek(column, v, true), r.seek(column, v, false)
	switch {
	case isBlank(up) && isBlank(down):
		return math.NaN(), r.accepts(column, math.NaN())
	case isBlank(down) || up-v < v-down:
		return up, true
	}
	return down, true
}

// seek returns the first value from v on, upwards or downwards, that Fix would accept, or
// NaN. It cuts the domain at v, and lets the rules move that bound past what they forbid.
func (r *Row) seek(column int, v float64, upwards bool) float64 {
	d, c := &r.domains[column], &r.set.columns[column]
	defer r.undo(r.mark())
	for range maxJumps {
		lo, hi := v, d.Hi
		if !upwards {
			lo, hi = d.Lo, v
		}
		r.budget = revisions
		left := r.makeFilled(column) && r.clip(column, lo, hi)
		if !r.propagate() || !left {
			break
		}
		bound, next := d.Lo, above(c, d.Lo)
		if !upwards {
			bound, next = d.Hi, below(c, d.Hi)
		}
		if r.accepts(column, bound) {
			return bound
		}
		v = next
	}
	return math.NaN()
}
