package rules

// A timetable is a rule that leaves a date only some slots of a unit.
type timetable interface {
	slotsLeft(r *Row) (date int, u *unit, left slotSet)
}

// Align moves a drawn date within its day, to the hours that the rules leave it. If they
// leave it only the first or last of a month, it also moves it there. Other values come back as they are.
func (r *Row) Align(column int, v float64) float64 {
	if !r.set.Binds(column) || !isDate(&r.set.columns[column]) || !allDates.has(v) {
		return v
	}
	c := &r.set.columns[column]
	edges, halves, minutes := r.slotsOf(column)
	drawn := c.Wall(v)
	wall := drawn
	switch midnight := startOf(wall, day); {
	case edges.has(midMonth) || edges.has(int(monthEdge(wall))):
	case edges.has(firstOfMonth):
		wall += monthStart(wall, 1, 0) - midnight
	default:
		wall += monthStart(wall, 1, 1) - day - midnight
	}
	wall = halfHourUnit.fold(wall, halves)
	if inHalf := minutes & ((1<<30 - 1) << (30 * (int(halfHourUnit.of(wall)) % 2))); inHalf != 0 {
		wall = minuteUnit.fold(wall, inHalf)
	}
	if wall == drawn {
		return v
	}
	return roundDown(c, c.FromWall(wall))
}

// slotsOf returns what the rules in force leave a date of three units.
func (r *Row) slotsOf(column int) (edges, halves, minutes slotSet) {
	edges, halves, minutes = edgeUnit.all(), halfHourUnit.all(), minuteUnit.all()
	for _, k := range r.set.watchers[column] {
		e := r.set.Rules[k]
		t, ok := e.rule.(timetable)
		if !ok || r.off[k] || e.Near && r.domains[e.flag].Lo == 0 {
			continue
		}
		switch date, u, left := t.slotsLeft(r); {
		case date != column:
		case u == edgeUnit:
			edges &= left
		case u == halfHourUnit:
			halves &= left
		case u == minuteUnit:
			minutes &= left
		case u == hourUnit:
			for h := range u.slots {
				if !left.has(h) {
					halves &^= 3 << (2 * h)
				}
			}
		}
	}
	return edges, halves, minutes
}

// fold moves a time whose slot is not allowed to the same place in one that is. It deals
// the other slots out in turn, so that times spread evenly stay so.
func (u *unit) fold(wall float64, allowed slotSet) float64 {
	from := int(u.of(wall))
	if allowed == 0 || allowed.has(from) {
		return wall
	}
	turn := (^allowed & (1<<from - 1)).count() % allowed.count()
	to := 0
	for !allowed.has(to) || (allowed&(1<<to-1)).count() < turn {
		to++
	}
	return wall + float64(float64(to-from)*u.grain)
}
