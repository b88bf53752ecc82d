package rules

import (
	"math"
	"sort"

	"github.com/ebb-sampler/ebb/internal/lists"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// mostLimited is the most levels of a column that can each limit a number.
const mostLimited = 200

// An edge is the least or the greatest value under a level, and the rows that have it.
type edge struct {
	value float64
	rows  float64
}

// reach moves the edge out to a value, which lies further out if it is greater by a sign.
func (e *edge) reach(v, sign float64) {
	switch {
	case e.rows == 0 || float64(sign*v) > float64(sign*e.value):
		*e = edge{v, 1}
	case v == e.value:
		e.rows++
	}
}

// An extent is the rows of a level that have a number, and their edges.
type extent struct {
	rows      float64
	low, high edge
}

// findLimits finds the levels under which a number stops short: many subjects are at its last value,
// none is beyond, and many would be by chance.
func (f *finder) findLimits() {
	keys := f.those(func(c *table.Column) bool { return c.HasLevels() && len(c.Levels) <= mostLimited })
	numbers := f.those((*table.Column).IsNumber)
	enough := 2 * needed(float64(len(keys)*len(numbers)*mostLimited))
	for _, j := range numbers {
		if len(keys) == 0 || j < f.context || f.decided[j] != nil || f.stopped() {
			continue
		}
		sorted := lists.SortedFilled(f.sample[j])
		for _, by := range f.around(keys, j) {
			sampled := extentsOf(&f.columns[by], len(f.rows), func(k int) (float64, float64) { return f.sample[by][k], f.sample[j][k] })
			if len(f.limitsOf(sampled, sorted, enough)) > 0 && (f.bandsOf(j, by) != nil || !f.areRelated(by, j)) {
				f.tryLimits(by, j, sorted)
			}
		}
	}
}

// bandsOf returns the thresholds by which a number decides a column, or nil.
func (f *finder) bandsOf(column, by int) *thresholds {
	if e := f.decided[by]; e != nil && e.Thresholds != nil && e.Thresholds.Of == column {
		return e.Thresholds
	}
	return nil
}

// extentsOf returns the extent of a number under each level of a column.
func extentsOf(by *table.Column, rows int, cells func(row int) (level, v float64)) []extent {
	extents := make([]extent, len(by.Levels))
	for i := range rows {
		if level, v := cells(i); !isBlank(level) && !isBlank(v) {
			e := &extents[int(level)]
			e.rows++
			e.low.reach(v, -1)
			e.high.reach(v, 1)
		}
	}
	return extents
}

// limitsOf returns the edges that are limits, given all the number's values in order.
func (f *finder) limitsOf(extents []extent, sorted []float64, enough float64) (ranges []limit) {
	for level, e := range extents {
		// A tail thins out before it ends. At a limit there are still many rows.
		isLimit := func(at edge, beyond int) bool {
			return f.weight*at.rows >= needed(1) && f.weight*e.rows*float64(beyond) >= enough*float64(len(sorted))
		}
		r := limit{Level: level}
		if isLimit(e.low, sort.SearchFloat64s(sorted, e.low.value)) {
			r.Least = &e.low.value
		}
		if isLimit(e.high, len(sorted)-sort.SearchFloat64s(sorted, math.Nextafter(e.high.value, math.Inf(1)))) {
			r.Most = &e.high.value
		}
		if r.Least != nil || r.Most != nil {
			ranges = append(ranges, r)
		}
	}
	return ranges
}

// tryLimits keeps the limits of the whole table that enough subjects reach, and that no thresholds set already.
// As one level has shown that there are limits, the others need less evidence.
func (f *finder) tryLimits(by, column int, sorted []float64) {
	const enough = 2
	frame, bands := f.table.Frame, f.bandsOf(column, by)
	all := extentsOf(&f.columns[by], frame.Rows, func(i int) (float64, float64) { return frame.At(i, by), frame.At(i, column) })
	l := &limits{By: by, Column: column}
	for _, r := range f.limitsOf(all, sorted, enough) {
		keep := func(end *float64, next func(*table.Column, float64) float64) *float64 {
			if end == nil || bands != nil && bands.bandOf(*end) != bands.bandOf(next(&f.columns[column], *end)) {
				return nil
			}
			if reached, _ := f.table.NewCounter(by, column).AddWhere(frame.Rows, func(i int) bool {
				return frame.At(i, by) == float64(r.Level) && frame.At(i, column) == *end
			}); !reached {
				return nil
			}
			return end
		}
		if r.Least, r.Most = keep(r.Least, below), keep(r.Most, above); r.Least != nil || r.Most != nil {
			l.Ranges = append(l.Ranges, r)
		}
	}
	if e := (&entry{Limits: l}); f.prepare(e) {
		f.found = append(f.found, e)
	}
}
