package rules

import (
	"slices"

	"github.com/ebb-sampler/ebb/internal/lists"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// hideDateParts adds a hidden column for each unit in which a date is unevenly spread.
// A model draws it first, and so learns the rhythm of the day, the week and the month.
func (f *finder) hideDateParts() {
	for _, e := range f.found {
		if p := e.Part; p != nil && p.leads() {
			p.Followers = f.followers(p.Date)
		}
	}
	dates := f.those((*table.Column).HasDay)
	for _, date := range dates {
		sorted := lists.SortedFilled(f.sample[date])
		if date < f.context || f.decided[date] != nil || f.isTied(date, sorted) {
			continue
		}
		for _, u := range []*unit{edgeUnit, weekdayUnit, hourUnit} {
			open := f.openSlots(date, u)
			s := f.takeCensus(date, u, sorted)
			if s == nil || open.count() < 2 || !s.isUneven(open, float64(3*len(dates))) {
				continue
			}
			p := &datePart{Date: date, Unit: u.name, Slots: u.list(open), Hidden: true, Followers: f.followers(date)}
			for level := range p.Slots {
				p.Cells = append(p.Cells, float64(level))
			}
			f.found = append(f.found, &entry{Part: p})
		}
	}
}

// isTied reports whether a date follows closely on another, which then sets its rhythm.
func (f *finder) isTied(date int, sorted []float64) bool {
	return slices.ContainsFunc(f.found, func(e *entry) bool {
		return e.Order != nil && e.Order.High == date && f.areClose(e.Order.Low, date, sorted)
	})
}

// areClose reports whether the gap between two dates varies far less than their sorted values do.
func (f *finder) areClose(a, b int, sorted []float64) bool {
	gaps := f.gaps(a, b)
	return quantile(gaps, 0.75)-quantile(gaps, 0.25) < min((quantile(sorted, 0.75)-quantile(sorted, 0.25))/10, 21*day)
}

// followers returns the dates that keep close to one, and are not just read off it.
func (f *finder) followers(date int) []int {
	sorted := lists.SortedFilled(f.sample[date][:f.screen])
	return slices.DeleteFunc(slices.Clone(f.around(f.usable, date)), func(j int) bool {
		by := f.decided[j]
		return j == date || !f.columns[j].HasDay() || by != nil && len(by.columns) == 2 && by.columns[0] == date || !f.areClose(date, j, sorted)
	})
}

// isOverruled reports whether a follower is given. It then places the date far better than
// a weekday or hour, which would pull the two apart.
func (p *datePart) isOverruled(domains []Domain) bool {
	own := &domains[p.Date]
	return own.Lo < own.Hi && slices.ContainsFunc(p.Followers, func(j int) bool {
		d := &domains[j]
		return d.Filled && !d.Blank && d.Hi-d.Lo < 0.9*(own.Hi-own.Lo)
	})
}

// overrule frees dates from the parts that lead them, where followers are given. A hidden part
// is left out. One that the table has must still hold, so its date is drawn before it.
func (r *Row) overrule(domains []Domain) {
	r.early = r.early[:0]
	for k, e := range r.set.Rules {
		overruled := e.Part != nil && e.Part.isOverruled(domains)
		r.off[k] = overruled && e.Part.Hidden
		if !overruled || e.Part.Hidden {
			continue
		}
		r.early = append(r.early, e.Part.Date)
		for _, watcher := range r.set.watchers[e.Part.Date] {
			if near := r.set.Rules[watcher]; near.Near {
				r.early = append(r.early, near.flag)
			}
		}
	}
}

// Early lists the columns that this row should draw before the others. The caller must not change it.
func (r *Row) Early() []int { return r.early }

// openSlots returns the slots that schedules leave a date. It returns none if a column
// of the table tells the slot already.
func (f *finder) openSlots(date int, u *unit) slotSet {
	open := u.all()
	for _, e := range f.found {
		switch p, s := e.Part, e.Schedule; {
		case p != nil && p.Date == date && p.unit == u && len(distinct(p.Cells)) == len(p.Cells):
			return 0
		case s == nil || s.Date != date:
		case s.unit == u:
			open &= s.allowed
		case s.unit == dayUnit && u == edgeUnit:
			return 0
		case s.unit == halfHourUnit && u == hourUnit:
			for h := range u.slots {
				if s.allowed>>(2*h)&3 == 0 {
					open &^= 1 << h
				}
			}
		}
	}
	return open
}

// isUneven reports whether the shares of some slots differ from what is expected, by a
// G-test, and by enough to matter.
func (s *census) isUneven(slots slotSet, candidates float64) bool {
	seen, expected, _ := s.sum(slots)
	divergence := 0.0
	for _, slot := range s.unit.list(slots) {
		divergence += entropyTerm(s.rows[slot]/s.total/seen, s.expected[slot]/expected)
	}
	const matters = 0.002 // about 6% from slot to slot
	return divergence >= matters && float64(divergence*s.trials) >= needed(candidates)+float64(slots.count()-1)
}
