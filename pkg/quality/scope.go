package quality

import (
	"slices"

	"github.com/ebb-sampler/ebb/pkg/table"
)

// A Scope says how two frames are a part of two databases, or of a model's training. The zero value is for tables that stand alone.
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

	// Protection is that of the model which made B.
	Protection Protection
	// MadeUp are columns that the model makes up. Like identifiers, they are not compared.
	MadeUp []string
	// Learnt, if not nil, compares B with the rows that it was made from, and A was held out
	// of those. Copies, privacy and rules are then judged against them, where a leak shows.
	Learnt *Figures
}

// match pairs the columns that are compared.
func (s Scope) match(a, b *table.Frame) ([]*column, error) {
	columns, err := match(a, b)
	if kept := slices.DeleteFunc(slices.Clone(columns), func(c *column) bool { return slices.Contains(s.MadeUp, c.Name) }); len(kept) > 0 {
		columns = kept
	}
	return columns, err
}

func (s Scope) spans(j, k int) bool { return s.Split == 0 || j < s.Split != (k < s.Split) }

// Exceeds reports whether b cases among some rows are more than chance would give, where a real table has a.
func Exceeds(cases, rows [2]int) bool {
	of := func(side int) rate { return rate{float64(cases[side]) / float64(rows[side]), float64(rows[side])} }
	return cases[1] > 0 && (cases[0] == 0 || against(of(1), of(0), 1).Excess)
}
