package rules

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ebb-sampler/ebb/pkg/table"
)

// A combination rule lists values of two columns that never occur together.
type combination struct {
	Sides [2]classes `json:"sides"`
	Never [][2]int   `json:"never"` // pairs of classes

	foes [2][][]int // for each side and class, the classes of the other side that it excludes
}

func (c *combination) bind(columns []table.Column) error {
	if err := errors.Join(checkColumns(columns, hasValues, c.names()...), c.Sides[0].bind(columns), c.Sides[1].bind(columns)); err != nil {
		return err
	}
	if len(c.Never) == 0 {
		return errors.New("it lists no combination")
	}
	for side := range 2 {
		c.foes[side] = make([][]int, c.Sides[side].blank())
		for _, pair := range c.Never {
			if pair[side] < 0 || pair[side] >= len(c.foes[side]) {
				return errors.New("it has a class that its column lacks")
			}
			c.foes[side][pair[side]] = append(c.foes[side][pair[side]], pair[1-side])
		}
	}
	return nil
}

func (c *combination) names() []int { return []int{c.Sides[0].Column, c.Sides[1].Column} }

// precedence draws levels before numbers, as only levels can be taken out of the middle of a domain.
func (c *combination) precedence() [][2]int {
	if c.Sides[0].column.HasLevels() && !c.Sides[1].column.HasLevels() {
		return [][2]int{{c.Sides[0].Column, c.Sides[1].Column}}
	}
	return nil
}

// sentence spells out the class that excludes the most, and counts the rest.
func (c *combination) sentence() string {
	side, class := 0, 0
	for s := range 2 {
		for k, foes := range c.foes[s] {
			most := len(c.foes[side][class])
			if len(foes) > most || len(foes) == most && class == c.Sides[side].other() {
				side, class = s, k
			}
		}
	}
	foes := c.foes[side][class]
	var allowed []int
	for k := range c.foes[1-side] {
		if !slices.Contains(foes, k) {
			allowed = append(allowed, k)
		}
	}
	text := "when " + c.Sides[side].spell([]int{class}) + ", " + c.Sides[1-side].spell(allowed)
	switch rest := len(c.Never) - len(foes); rest {
	case 0:
		return text
	case 1:
		return text + ", and 1 more pair of their values never occurs"
	default:
		return fmt.Sprintf("%s, and %d more pairs of their values never occur", text, rest)
	}
}

func (c *combination) judge(row []float64) verdict {
	a, b := row[c.Sides[0].Column], row[c.Sides[1].Column]
	if isBlank(a) || isBlank(b) {
		return moot
	}
	return keptIf(!slices.Contains(c.foes[0][c.Sides[0].of(a)], c.Sides[1].of(b)))
}

// narrow forbids the classes that every possible class of the other side excludes.
func (c *combination) narrow(r *Row) bool {
	for side := range 2 {
		this, that := &c.Sides[side], &c.Sides[1-side]
		if r.spares(that.Column) {
			continue
		}
		for _, class := range c.commonFoes(r, side) {
			excluded := true
			for k := 0; k < len(c.foes[side]) && excluded && !r.domains[this.Column].isFixed(); k++ {
				excluded = !this.possible(r, k) || slices.Contains(c.foes[side][k], class)
			}
			if excluded && !that.forbid(r, class) {
				return false
			}
		}
	}
	return true
}

// commonFoes returns a list that includes all the classes which a whole side excludes.
func (c *combination) commonFoes(r *Row, side int) []int {
	d, classes := &r.domains[c.Sides[side].Column], &c.Sides[side]
	low, high := c.foes[side][classes.of(d.Lo)], c.foes[side][classes.of(d.Hi)]
	if len(high) < len(low) {
		return high
	}
	return low
}
