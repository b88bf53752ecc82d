package quality

// A Scope says how two frames are a part of two databases. The zero value is for tables that stand alone.
type Scope struct {
	// Subjects has a number from 0 up for each row of each side, equal where rows
	// have an ancestor in common. If it is nil, they are found in the frames.
	Subjects [2][]int32
	// Parts is the number of comparisons that together may raise as many false alarms as one.
	Parts int
	// Joined says that the frames have cells of several tables, so privacy is judged elsewhere.
	Joined bool
	// Split, if above 0, leaves only the pairs of one of the first so many columns with a later one.
	Split int
}

func (s Scope) spans(j, k int) bool { return s.Split == 0 || j < s.Split != (k < s.Split) }

// Exceeds reports whether b cases among some rows are more than chance would give, where a real table has a.
func Exceeds(cases, rows [2]int) bool {
	of := func(side int) rate { return rate{float64(cases[side]) / float64(rows[side]), float64(rows[side])} }
	return cases[1] > 0 && (cases[0] == 0 || against(of(1), of(0), 1).Excess)
}

// List names the first few of some columns or tables.
func List(names []string) string { return list(names) }
