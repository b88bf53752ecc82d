package quality

import (
	"math"
	"sync"

	"github.com/ebb-sampler/ebb/internal/columns/privacy"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// Protection says who the subjects of a table are, beside those that are found, and which columns are public.
type Protection = privacy.Options

// census returns a function that finds the subjects of a side, when they are first needed.
// A report is handed on, so its threshold is never under the default.
func (s Scope) census(side int, f *table.Frame) func() *privacy.Table {
	o := s.Protection
	if o.MinSubjects = max(o.MinSubjects, privacy.DefaultMinSubjects); s.Subjects[side] != nil {
		o.Relatives = []privacy.Relatives{{Of: s.Subjects[side]}}
	}
	return sync.OnceValue(func() *privacy.Table { return privacy.Census(f, o) })
}

// MinSubjects is how many subjects share whatever is drawn or named of the rows.
func (f *Figures) MinSubjects() int {
	return max(f.scope.Protection.MinSubjects, privacy.DefaultMinSubjects)
}

// counter returns an empty one for the subjects of a side, in something to be shown of some columns.
func (f *Figures) counter(side int, columns ...*column) *privacy.Counter {
	places := make([]int, len(columns))
	for k, c := range columns {
		places[k] = c.index[side]
	}
	return f.censuses[side]().NewCounter(places...)
}

// mayName reports whether a cell is one that enough real subjects share. If no
// real row has it, enough of B's must.
func (f *Figures) mayName(c *column, v float64) bool {
	if math.IsNaN(v) || c.isCategory() && c.Levels[int(v)] == "" {
		return true
	}
	for side := range 2 {
		enough, found := f.counter(side, c).AddWhere(c.rows(side), func(row int) bool { return c.at(side, row) == v })
		if found {
			return enough
		}
	}
	return false
}

// hideExtreme returns a number, unless it is a real extreme. For that it returns the nearest that enough subjects reach.
func (f *Figures) hideExtreme(c *column, v float64) float64 {
	enough, found := f.counter(0, c).AddWhere(c.rows(0), func(row int) bool { return c.at(0, row) == v })
	if !found || enough {
		return v
	}
	low, high, _ := f.innerRange(c, 0)
	return min(max(v, low), high)
}
