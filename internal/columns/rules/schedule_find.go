package rules

import (
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/columns/privacy"
	"github.com/ebb-sampler/ebb/internal/lists"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// A census counts a column's dates in each slot of a unit.
type census struct {
	unit     *unit
	rows     []float64
	total    float64
	first    [][]int   // some rows of each slot, from which to count subjects
	expected []float64 // the share of each slot in the dates' range
	trials   float64   // the subjects or the distinct dates, whichever are fewer
	subjects *privacy.Counter
}

// takeCensus returns nil if the unit is finer than the dates, or recurs too seldom in their range.
func (f *finder) takeCensus(date int, u *unit, sorted []float64) *census {
	const mostRows = 256
	c := &f.columns[date]
	from, to := c.Wall(quantile(sorted, 0.01)), c.Wall(quantile(sorted, 0.99))
	if len(sorted) == 0 || u.grain < c.Step() || to-from < 2*u.period {
		return nil
	}
	s := &census{
		unit: u, rows: make([]float64, u.slots), first: make([][]int, u.slots), expected: make([]float64, u.slots),
		subjects: f.table.NewCounter(date),
	}
	for i := range f.table.Frame.Rows {
		v := f.table.Frame.At(i, date)
		if isBlank(v) {
			continue
		}
		slot := u.slot(c, v)
		s.rows[slot]++
		s.total++
		if len(s.first[slot]) < mostRows {
			s.first[slot] = append(s.first[slot], i)
		}
	}
	steps := math.Round(min(to-from, 4*u.period) / u.grain)
	for k := range int(steps) {
		s.expected[int(u.of(from+portable.Mul(float64(k), u.grain)))] += 1 / steps
	}
	s.trials = min(f.weight*s.total, float64(len(slices.Compact(slices.Clone(sorted))))*s.total/float64(len(sorted)))
	return s
}

// sum returns the share of rows in some slots, the share expected there, and whether enough subjects are there.
func (s *census) sum(slots slotSet) (seen, expected float64, enough bool) {
	s.subjects.Reset()
	for slot, rows := range s.rows {
		if !slots.has(slot) {
			continue
		}
		seen, expected = seen+rows/s.total, expected+s.expected[slot]
		for k := 0; k < len(s.first[slot]) && !s.subjects.Enough(); k++ {
			s.subjects.Add(s.first[slot][k])
		}
	}
	return seen, expected, seen > 0 && s.subjects.Enough()
}

// isClosed reports whether some slots have only a few strays, where many rows are expected.
func (s *census) isClosed(slots slotSet, candidates float64) bool {
	seen, expected, enough := s.sum(slots)
	return !enough && seen <= 0.01 && seen <= expected/50 && evidence(s.trials, seen, expected) >= needed(candidates)
}

// closed returns the slots in which no date falls. Either the rest are all well filled, or
// each run of closed slots is convincing on its own, with enough subjects near both its ends.
func (s *census) closed(candidates float64) (closed slotSet) {
	n, thinnest := s.unit.slots, s.total
	for slot, rows := range s.rows {
		if _, _, enough := s.sum(1 << slot); !enough {
			closed |= 1 << slot
		} else {
			thinnest = min(thinnest, rows)
		}
	}
	if closed != s.unit.all() && thinnest/s.total*s.trials >= needed(float64(n)) && s.isClosed(closed, candidates) {
		return closed
	}
	run := func(first, length int) (slots slotSet) {
		for k := range length {
			slots |= 1 << ((first + k + n) % n)
		}
		return slots
	}
	closed = 0
	for length, near := n-1, max(1, n/8); length > 0; length-- {
		for first := range n {
			if run(first-1, length+2)&closed != 0 || !s.isClosed(run(first, length), candidates*float64(n*n)) {
				continue
			}
			_, _, before := s.sum(run(first-near, near))
			_, _, after := s.sum(run(first+length, near))
			if before && after || s.unit.grain == day && s.unit.slots <= 7 {
				closed |= run(first, length)
			}
		}
	}
	return closed
}

// findSchedules finds the slots in which each date never falls.
func (f *finder) findSchedules() {
	dates := f.those((*table.Column).HasDay)
	for _, date := range dates {
		if f.decided[date] != nil || f.stopped() {
			continue
		}
		clock, onEdge, sorted := halfHourUnit, false, lists.SortedFilled(f.sample[date])
		if f.columns[date].Step() == hour {
			clock = hourUnit
		}
		for _, u := range []*unit{edgeUnit, dayUnit, weekdayUnit, monthUnit, clock, minuteUnit} {
			s := f.takeCensus(date, u, sorted)
			if s == nil || u == dayUnit && onEdge {
				continue
			}
			closed := s.closed(float64(len(dates) * len(recurringUnits)))
			if closed == 0 || u == edgeUnit && !closed.has(midMonth) {
				continue
			}
			e := &entry{Schedule: &schedule{Date: date, Unit: u.name, Slots: u.list(^closed)}}
			if f.prepare(e) {
				f.found, onEdge = append(f.found, e), u == edgeUnit
			}
		}
	}
}

// list returns the slots of a set, in order.
func (u *unit) list(set slotSet) (slots []int) {
	for slot := range u.slots {
		if set.has(slot) {
			slots = append(slots, slot)
		}
	}
	return slots
}
