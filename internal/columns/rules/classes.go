package rules

import (
	"errors"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/pkg/table"
)

// classes sort the cells of a column into a few kinds: one for each listed value, then one
// for all other values, and last one for a blank.
type classes struct {
	Column int       `json:"column"`
	Values []float64 `json:"values,omitempty"` // sorted

	column *table.Column
}

func (c *classes) bind(columns []table.Column) error {
	if err := checkColumns(columns, isAny, c.Column); err != nil {
		return err
	}
	c.column = &columns[c.Column]
	for k, v := range c.Values {
		if !hasValues(c.column) || !isCell(c.column, v) || k > 0 && v <= c.Values[k-1] {
			return errors.New("it has a cell that its column lacks")
		}
	}
	return nil
}

func (c *classes) other() int { return len(c.Values) }
func (c *classes) blank() int { return len(c.Values) + 1 }
func (c *classes) count() int { return len(c.Values) + 2 }

// of returns the class of a cell.
func (c *classes) of(v float64) int {
	if isBlank(v) {
		return c.blank()
	}
	if c.listsAll() {
		return int(v)
	}
	if k, ok := slices.BinarySearch(c.Values, v); ok {
		return k
	}
	return c.other()
}

// possible reports whether a cell may be of a class.
func (c *classes) possible(r *Row, class int) bool {
	switch d := &r.domains[c.Column]; {
	case class == c.blank():
		return d.Blank
	case class < c.other():
		return d.Allows(c.Values[class])
	case !d.Filled || c.listsAll():
		return false
	default:
		return d.Lo < d.Hi || c.of(d.Lo) == c.other()
	}
}

// forbid takes a class away from a cell, as far as its domain can show that.
func (c *classes) forbid(r *Row, class int) bool {
	switch {
	case class == c.blank():
		return r.makeFilled(c.Column)
	case !c.possible(r, class):
		return true
	case class < c.other():
		return r.exclude(c.Column, c.Values[class]) || r.doubtful < 0 && r.makeBlank(c.Column)
	}
	d, hull := &r.domains[c.Column], span{math.Inf(1), math.Inf(-1)}
	for _, v := range c.Values {
		if d.Allows(v) {
			hull = span{min(hull.lo, v), v}
		}
	}
	return hull.lo <= hull.hi && r.clip(c.Column, hull.lo, hull.hi) || r.doubtful < 0 && r.makeBlank(c.Column)
}

// spell states that a cell is of one of some classes, or of none of the rest if that is shorter.
func (c *classes) spell(some []int) string {
	var in, out []string
	for class, v := range c.Values {
		if slices.Contains(some, class) {
			in = append(in, spellCell(c.column, v))
		} else {
			out = append(out, spellCell(c.column, v))
		}
	}
	name, mayBeBlank := spellName(c.column.Name), slices.Contains(some, c.blank())
	switch {
	case slices.Contains(some, c.other()) && len(out) == 0:
		return name + " is not blank"
	case len(in) > 0 && c.listsAll() && len(in) <= len(out), !slices.Contains(some, c.other()):
		if mayBeBlank {
			in = append(in, "blank")
		}
		return name + " is " + spellList(in, "or")
	}
	return name + " is not " + spellList(out, "or")
}

// listsAll reports whether each level has a class of its own.
func (c *classes) listsAll() bool {
	return c.column.HasLevels() && len(c.Values) == len(c.column.Levels)
}

// hasAll reports whether each of some numbers is a class.
func (c *classes) hasAll(some []int) bool {
	return !slices.ContainsFunc(some, func(class int) bool { return class < 0 || class >= c.count() })
}
