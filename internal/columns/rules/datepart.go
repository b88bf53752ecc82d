package rules

import (
	"errors"
	"math"
	"sort"

	"github.com/ebb-sampler/ebb/pkg/table"
)

// A datePart says that a column is read off a date: its weekday, say, or the first day of its month.
type datePart struct {
	Date   int    `json:"date"`
	Unit   string `json:"unit"`
	Column int    `json:"column"`
	// For a unit that recurs, Cells has the column's cell for each of Slots. The date falls in no other slot.
	Slots []int     `json:"slots,omitempty"`
	Cells []float64 `json:"cells,omitempty"`
	// Hidden says that the column is not the table's, and has a level for each of Slots.
	Hidden bool `json:"hidden,omitempty"`
	// Followers are the dates that follow the date closely, if the column leads it.
	Followers []int `json:"followers,omitempty"`

	date, column *table.Column
	unit         *unit
	cells        []float64 // by slot, and NaN for the others
}

func (p *datePart) bind(columns []table.Column) (err error) {
	p.unit, err = unitNamed(p.Unit)
	if err := errors.Join(err, checkColumns(columns, isDate, append([]int{p.Date}, p.Followers...)...)); err != nil {
		return err
	}
	p.date = &columns[p.Date]
	if p.unit.slots > 0 || p.Hidden {
		return p.bindSlots(columns)
	}
	suits := isDate
	if p.unit == yearUnit {
		suits = (*table.Column).IsNumber
	}
	if err := errors.Join(checkColumns(columns, isAny, p.names()...), checkColumns(columns, suits, p.Column)); err != nil {
		return err
	}
	p.column = &columns[p.Column]
	return nil
}

func (p *datePart) bindSlots(columns []table.Column) error {
	if _, err := p.unit.setOf(p.Slots); err != nil {
		return err
	}
	if p.Hidden {
		hidden := p.hiddenColumn()
		p.column = &hidden
	} else {
		if err := checkColumns(columns, hasValues, p.names()...); err != nil {
			return err
		}
		p.column = &columns[p.Column]
	}
	p.cells = make([]float64, p.unit.slots)
	for slot := range p.cells {
		p.cells[slot] = math.NaN()
	}
	for k, slot := range p.Slots {
		if len(p.Cells) != len(p.Slots) || !isCell(p.column, p.Cells[k]) {
			return errors.New("it has a cell that its column lacks")
		}
		p.cells[slot] = p.Cells[k]
	}
	return nil
}

func (p *datePart) hide(s *Set, e *entry) { p.Column = s.hide(e, p.hiddenColumn()) }

func (p *datePart) hiddenColumn() table.Column {
	c := table.Column{Name: p.Unit + " of " + p.date.Name, Kind: table.Category}
	for _, slot := range p.Slots {
		c.Levels = append(c.Levels, p.unit.label(slot))
	}
	return c
}

// leads reports whether the column is drawn before its date, so that its own law is learnt.
func (p *datePart) leads() bool {
	return p.Hidden || p.unit == weekdayUnit || p.unit == hourUnit || p.unit == edgeUnit
}

func (p *datePart) names() []int { return []int{p.Date, p.Column} }

func (p *datePart) precedence() [][2]int {
	if p.leads() {
		return [][2]int{{p.Column, p.Date}}
	}
	return [][2]int{{p.Date, p.Column}}
}

func (p *datePart) sentence() string {
	verb := " is the "
	if len(distinct(p.Cells)) < len(p.Cells) {
		verb = " follows the "
	}
	return spellName(p.column.Name) + verb + p.Unit + " of " + spellName(p.date.Name)
}

// cellAt returns the column's cell at a time on the date's wall clock.
func (p *datePart) cellAt(wall float64) float64 {
	switch v := p.unit.of(wall); {
	case p.unit.slots > 0:
		return p.cells[int(v)]
	case p.unit == yearUnit:
		return v
	default:
		return p.column.FromWall(v)
	}
}

func (p *datePart) decide(row []float64) float64 {
	if isBlank(row[p.Date]) {
		return math.NaN()
	}
	return p.cellAt(p.date.Wall(row[p.Date]))
}

func (p *datePart) judge(row []float64) verdict {
	if isBlank(row[p.Date]) || isBlank(row[p.Column]) {
		return moot
	}
	if p.unit == wallClockUnit { // as a clock shows some times twice, and others never
		return keptIf(math.Abs(p.date.Wall(row[p.Date])-p.column.Wall(row[p.Column])) < 1e-6)
	}
	return keptIf(p.decide(row) == row[p.Column])
}

func (p *datePart) narrow(r *Row) bool {
	if p.unit.slots == 0 {
		return p.narrowRising(r)
	}
	d := &r.domains[p.Column]
	_, _, left := p.slotsLeft(r)
	if !p.unit.confine(r, p.Date, left) {
		return false
	}
	if d.isFixed() {
		return true
	}
	left &= p.unit.reach(p.date, &r.domains[p.Date])
	levels, hull := r.levels[:len(d.Levels)], span{math.Inf(1), math.Inf(-1)}
	clear(levels)
	for slot, v := range p.cells {
		if left.has(slot) {
			hull = span{min(hull.lo, v), max(hull.hi, v)}
		}
		if left.has(slot) && d.Levels != nil {
			levels.add(int(v))
		}
	}
	return left != 0 && r.clip(p.Column, hull.lo, hull.hi) && (d.Levels == nil || r.keep(p.Column, levels))
}

func (p *datePart) slotsLeft(r *Row) (date int, u *unit, left slotSet) {
	d := &r.domains[p.Column]
	for slot, v := range p.cells {
		if !d.Filled || !isBlank(v) && d.Allows(v) {
			left |= 1 << slot
		}
	}
	return p.Date, p.unit, left
}

// narrowRising is narrow for a unit that never decreases.
func (p *datePart) narrowRising(r *Row) bool {
	date, d := &r.domains[p.Date], &r.domains[p.Column]
	dates := allDates.meet(span{date.Lo, date.Hi})
	first, last := p.date.Wall(dates.lo), p.date.Wall(dates.hi)
	if p.unit == wallClockUnit {
		given := allDates.meet(span{d.Lo, d.Hi})
		return (d.isFixed() || r.clip(p.Column, p.cellAt(first), p.cellAt(last))) &&
			(date.isFixed() || r.clip(p.Date, p.date.FromWall(p.column.Wall(given.lo)), p.date.FromWall(p.column.Wall(given.hi))))
	}
	if !r.clip(p.Column, p.cellAt(first), p.cellAt(last)) {
		return false
	}
	// firstPast returns the first moment whose cell is above a value.
	firstPast := func(v float64) float64 {
		start, grain := startOf(first, p.unit.grain), p.unit.grain
		k := sort.Search(int((last-start)/grain)+1, func(k int) bool { return p.cellAt(start+float64(float64(k)*grain)) > v })
		return p.date.FromWall(start + float64(float64(k)*grain))
	}
	lo, hi := date.Lo, date.Hi
	if p.cellAt(first) < d.Lo {
		lo = firstPast(math.Nextafter(d.Lo, math.Inf(-1)))
	}
	if p.cellAt(last) > d.Hi {
		hi = below(p.date, firstPast(d.Hi))
	}
	return r.clip(p.Date, lo, hi)
}
