package rules

import (
	"errors"

	"github.com/ebb-sampler/ebb/pkg/table"
)

// A schedule says that a date falls only in some slots of a unit: on weekdays, say, or in office hours.
type schedule struct {
	Date  int    `json:"date"`
	Unit  string `json:"unit"`
	Slots []int  `json:"slots"`

	date    *table.Column
	unit    *unit
	allowed slotSet
}

func (s *schedule) bind(columns []table.Column) (err error) {
	s.unit, err = unitNamed(s.Unit)
	if err := errors.Join(err, checkColumns(columns, isDate, s.Date)); err != nil {
		return err
	}
	s.date = &columns[s.Date]
	s.allowed, err = s.unit.setOf(s.Slots)
	return err
}

// setOf refuses an empty list of slots, and any that the unit lacks.
func (u *unit) setOf(slots []int) (set slotSet, err error) {
	for _, slot := range slots {
		if slot < 0 || slot >= u.slots {
			return 0, errors.New("it has a slot that the calendar lacks")
		}
		set |= 1 << slot
	}
	if set == 0 {
		return 0, errors.New("it allows no date")
	}
	return set, nil
}

func (s *schedule) names() []int         { return []int{s.Date} }
func (s *schedule) precedence() [][2]int { return nil }

func (s *schedule) sentence() string {
	var runs []string
	u := s.unit
	for first := range u.slots {
		if !s.allowed.has(first) || u != edgeUnit && s.allowed.has((first+u.slots-1)%u.slots) {
			continue
		}
		last := first
		for u != edgeUnit && s.allowed.has((last+1)%u.slots) {
			last = (last + 1) % u.slots
		}
		switch {
		case u == halfHourUnit:
			runs = append(runs, "from "+u.label(first)+" until "+u.label(last+1))
		case first == last:
			runs = append(runs, u.label(first))
		default:
			runs = append(runs, u.label(first)+" to "+u.label(last))
		}
	}
	verb := map[*unit]string{halfHourUnit: "", hourUnit: "at ", minuteUnit: "at ", monthUnit: "in "}
	preposition, ok := verb[u]
	if !ok {
		preposition = "on "
	}
	return spellName(s.date.Name) + " falls " + preposition + spellList(runs, "or")
}

func (s *schedule) judge(row []float64) verdict {
	if isBlank(row[s.Date]) {
		return moot
	}
	return keptIf(s.allowed.has(s.unit.slot(s.date, row[s.Date])))
}

func (s *schedule) narrow(r *Row) bool { return s.unit.confine(r, s.Date, s.allowed) }

func (s *schedule) slotsLeft(*Row) (int, *unit, slotSet) { return s.Date, s.unit, s.allowed }
