package rules

import (
	"slices"

	"github.com/ebb-sampler/ebb/pkg/table"
)

// findDateParts finds the columns that are read off a date. It takes dates with times first,
// so that a month is read off the moment, and not off another of its parts.
func (f *finder) findDateParts() {
	dates := f.those((*table.Column).HasDay)
	slices.SortStableFunc(dates, func(a, b int) int { return int(f.columns[a].Step()/day) - int(f.columns[b].Step()/day) })
	if len(dates) == 0 {
		return
	}
	columns, codings := f.those(hasValues), f.encodeAll(min(len(f.rows), pairRows))
	candidates := float64(len(dates) * len(columns) * (len(dateUnits) + len(recurringUnits)))
	for _, date := range dates {
		if f.decided[date] != nil || f.stopped() {
			continue
		}
		for _, j := range f.around(columns, date) {
			f.findRisingPart(date, j, candidates)
		}
		for _, u := range recurringUnits {
			slots := encode(f.slotsOf(date, u, min(len(f.rows), pairRows)))
			pairs := twins(nil, &slots, &slots, len(slots.codes), make([]int32, slots.count))
			for _, j := range f.around(columns, date) {
				if slots.count > 1 && f.isFree(date, j) && !isDate(&f.columns[j]) && codings[j].agrees(pairs) {
					f.tryRecurringPart(date, j, u, candidates)
				}
			}
		}
	}
}

// isFree reports whether a column could be computed from another.
func (f *finder) isFree(from, column int) bool {
	return f.decided[column] == nil && f.mayDecide([]int{from, column})
}

// slotsOf returns the slots of a date in the first rows of the sample, and NaN for a blank.
func (f *finder) slotsOf(date int, u *unit, rows int) []float64 {
	slots := slices.Clone(f.sample[date][:rows])
	for k, v := range slots {
		if !isBlank(v) {
			slots[k] = float64(u.slot(&f.columns[date], v))
		}
	}
	return slots
}

func (f *finder) findRisingPart(date, column int, candidates float64) {
	var units []*unit
	if c := &f.columns[column]; c.HasDay() {
		units = dateUnits
	} else if c.Kind == table.Integer {
		units = []*unit{yearUnit}
	}
	for _, u := range units {
		a, b := &f.columns[date], &f.columns[column]
		if !f.isFree(date, column) || u == wallClockUnit && a.Wall(0) == b.Wall(0) && a.Wall(year/2) == b.Wall(year/2) {
			continue // in one zone that is a copy, which is a formula
		}
		e := &entry{Part: &datePart{Date: date, Unit: u.name, Column: column}}
		f.prepare(e)
		if f.countSample(e, min(f.screen, 16)).broken > 5 || f.countSample(e, f.screen).rate() > 2*mostBroken {
			continue
		}
		if c, holds := f.verify(e); holds && f.isNoAccident(c, f.countShuffled(e, column).rate(), candidates) {
			f.addDecider(e)
		}
	}
}

func (f *finder) tryRecurringPart(date, column int, u *unit, candidates float64) {
	t := f.tabulate([]int{date, column}, func(row []float64) [2]float64 {
		return [2]float64{float64(u.slot(&f.columns[date], row[date]))}
	})
	if !t.convinces(0.5, candidates) {
		return
	}
	p := &datePart{Date: date, Unit: u.name, Column: column}
	shift := t.entries[0].value - t.entries[0].key[0]
	if f.columns[column].IsNumber() && !slices.ContainsFunc(t.entries, func(e *keyed) bool { return e.value != e.key[0]+shift }) {
		for slot := range u.slots { // a plain count needs no subjects to vouch for it
			p.Slots, p.Cells = append(p.Slots, slot), append(p.Cells, float64(slot)+shift)
		}
	} else {
		for _, e := range t.entries {
			p.Slots, p.Cells = append(p.Slots, int(e.key[0])), append(p.Cells, e.value)
		}
	}
	e := &entry{Part: p}
	f.prepare(e)
	if _, holds := f.verify(e); holds {
		f.addDecider(e)
	}
}
