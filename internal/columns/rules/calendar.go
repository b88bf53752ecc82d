package rules

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"time"

	"github.com/ebb-sampler/ebb/pkg/table"
)

// Lengths of time, in seconds.
const (
	minute   = 60
	halfHour = 1800
	hour     = 3600
	day      = 86400
	year     = 365 * day

	julianYear = 365.25 * day
)

// allDates holds every date that a column can spell.
var allDates = span{-62135596800, 253402300799}

// A unit is something that can be read off a date, such as its weekday or the first day of its month.
type unit struct {
	name  string
	grain float64 // the seconds for which it stays the same
	// of reads it off a wall clock, in seconds since 1970.
	of func(wall float64) float64

	// A unit that recurs has slots, numbered from 0, and a period in seconds. The others never decrease.
	slots  int
	period float64
	label  func(slot int) string
}

// Slots of the month's edge.
const (
	midMonth = iota
	firstOfMonth
	lastOfMonth
)

// The units that recur.
var (
	edgeUnit = &unit{"place in the month", day, monthEdge, 3, 31 * day, func(k int) string {
		return []string{"mid-month", "the first of the month", "the last of the month"}[k]
	}}
	quarterUnit = &unit{"quarter", day, func(w float64) float64 { return float64((civil(w).Month() - 1) / 3) }, 4, year + day,
		func(k int) string { return fmt.Sprint("quarter ", k+1) }}
	weekdayUnit = &unit{"weekday", day, func(w float64) float64 { return cycle(w+3*day, day, 7) }, 7, 7 * day,
		func(k int) string { return time.Weekday((k + 1) % 7).String() }}
	monthUnit = &unit{"month", day, func(w float64) float64 { return float64(civil(w).Month() - 1) }, 12, year + day,
		func(k int) string { return time.Month(k + 1).String() }}
	hourUnit = &unit{"hour", hour, func(w float64) float64 { return cycle(w, hour, 24) }, 24, day,
		func(k int) string { return fmt.Sprintf("%02d:00", k) }}
	dayUnit = &unit{"day of the month", day, func(w float64) float64 { return float64(civil(w).Day() - 1) }, 31, 62 * day,
		func(k int) string { return fmt.Sprint("day ", k+1) }}
	halfHourUnit = &unit{"half hour", halfHour, func(w float64) float64 { return cycle(w, halfHour, 48) }, 48, day,
		func(k int) string { return fmt.Sprintf("%02d:%02d", k/2, k%2*30) }}
	minuteUnit = &unit{"minute", minute, func(w float64) float64 { return cycle(w, minute, 60) }, 60, hour,
		func(k int) string { return fmt.Sprint("minute ", k) }}

	recurringUnits = []*unit{edgeUnit, quarterUnit, weekdayUnit, monthUnit, hourUnit, dayUnit, halfHourUnit, minuteUnit}
)

// The units that never decrease. All but the year are dates.
var (
	yearUnit      = &unit{name: "year", grain: day, of: func(w float64) float64 { return float64(civil(w).Year()) }}
	wallClockUnit = &unit{name: "wall-clock time", of: func(w float64) float64 { return w }}

	dateUnits = []*unit{
		wallClockUnit,
		{name: "start of the hour", grain: hour, of: func(w float64) float64 { return startOf(w, hour) }},
		{name: "day", grain: day, of: func(w float64) float64 { return startOf(w, day) }},
		{name: "Monday of the week", grain: day, of: func(w float64) float64 { return startOf(w+3*day, 7*day) - 3*day }},
		{name: "Sunday that starts the week", grain: day, of: func(w float64) float64 { return startOf(w+4*day, 7*day) - 4*day }},
		{name: "first day of the month", grain: day, of: func(w float64) float64 { return monthStart(w, 1, 0) }},
		{name: "last day of the month", grain: day, of: func(w float64) float64 { return monthStart(w, 1, 1) - day }},
		{name: "first day of the quarter", grain: day, of: func(w float64) float64 { return monthStart(w, 3, 0) }},
		{name: "first day of the year", grain: day, of: func(w float64) float64 { return monthStart(w, 12, 0) }},
	}
)

func unitNamed(name string) (*unit, error) {
	for _, u := range slices.Concat(recurringUnits, dateUnits, []*unit{yearUnit}) {
		if u.name == name {
			return u, nil
		}
	}
	return nil, fmt.Errorf("%.40q is not a part of a date", name)
}

func civil(wall float64) time.Time { return time.Unix(int64(math.Floor(wall)), 0).UTC() }

func startOf(wall, length float64) float64 { return float64(math.Floor(wall/length) * length) }

// cycle returns which of some slots of one length a time falls in.
func cycle(wall, length float64, slots int64) float64 {
	return float64((int64(math.Floor(wall/length))%slots + slots) % slots)
}

// monthStart returns the start of the run of months that a time is in, and then some months later.
func monthStart(wall float64, run, later time.Month) float64 {
	y, m, _ := civil(wall).Date()
	return float64(time.Date(y, m-(m-1)%run+later, 1, 0, 0, 0, 0, time.UTC).Unix())
}

func monthEdge(wall float64) float64 {
	switch d := civil(wall).Day(); {
	case d == 1:
		return firstOfMonth
	case d >= 28 && civil(wall+day).Day() == 1:
		return lastOfMonth
	}
	return midMonth
}

// slot returns the slot of a date.
func (u *unit) slot(c *table.Column, v float64) int { return int(u.of(c.Wall(v))) }

// A slotSet has a bit for each slot of a unit.
type slotSet uint64

func (s slotSet) has(slot int) bool { return s>>slot&1 != 0 }
func (s slotSet) count() int        { return bits.OnesCount64(uint64(s)) }

func (u *unit) all() slotSet { return 1<<u.slots - 1 }

// confine moves the bounds of a date inwards, each to the first moment in an allowed slot.
func (u *unit) confine(r *Row, column int, allowed slotSet) bool {
	d, c := &r.domains[column], &r.set.columns[column]
	if allowed == 0 || allowed == u.all() {
		return allowed != 0
	}
	lo, hi := d.Lo, d.Hi
	if allDates.has(lo) && !allowed.has(u.slot(c, lo)) {
		wall := startOf(c.Wall(lo), u.grain)
		for !allowed.has(int(u.of(wall))) {
			wall += u.grain
		}
		lo = max(c.FromWall(wall), above(c, lo))
	}
	if allDates.has(hi) && !allowed.has(u.slot(c, hi)) {
		wall := startOf(c.Wall(hi), u.grain)
		for !allowed.has(int(u.of(wall - u.grain))) {
			wall -= u.grain
		}
		hi = below(c, min(c.FromWall(wall), hi))
	}
	return r.clip(column, lo, hi)
}

// reach returns the slots that a date may fall in.
func (u *unit) reach(c *table.Column, d *Domain) (slots slotSet) {
	if !(d.Hi-d.Lo < u.period) || !allDates.has(d.Lo) {
		return u.all()
	}
	for wall, last := startOf(c.Wall(d.Lo), u.grain), c.Wall(d.Hi); wall <= last; wall += u.grain {
		slots |= 1 << int(u.of(wall))
	}
	return slots | 1<<u.slot(c, d.Lo) | 1<<u.slot(c, d.Hi) // which the loop misses where clocks go back
}
