package onehot

import (
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/columns/condition"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// A row of Given holds a Limit for each part and, for each numeric column, a flag
// and the user's two bounds.
const boundsSize = 1 + 2*condition.Packed

// ordered reports whether cells are numbers or dates, and so can lie in a range.
func (c *column) ordered() bool { return !c.HasLevels() && c.Kind != table.Identifier }

func (c *column) setUserBounds(given []float32, lo, hi float64) {
	g := given[c.bounds:][:boundsSize]
	g[0] = 1
	condition.Pack(g[1:], lo)
	condition.Pack(g[1+condition.Packed:], hi)
}

func (c *column) userBounds(given []float32) (lo, hi float64, ok bool) {
	if len(given) == 0 || !c.ordered() || given[c.bounds] == 0 {
		return 0, 0, false
	}
	lo, hi = condition.Unpack(given[c.bounds+1:]), condition.Unpack(given[c.bounds+1+condition.Packed:])
	return lo, hi, max(math.Abs(lo), math.Abs(hi)) <= math.MaxFloat64
}

// fixChoice writes to a row of Given that the cell makes one choice.
func (c *column) fixChoice(given []float32, choice int) {
	for i := range c.digits {
		d := &c.digits[i]
		k := float32(d.of(choice))
		d.setLimit(given, Limit{From: k, To: k + 1})
	}
}

// fixFilled writes that the cell is not blank.
func (c *column) fixFilled(given []float32) {
	if c.Blanks > 0 && len(c.digits) > 0 {
		d := &c.digits[0]
		d.setLimit(given, Limit{From: 1, To: float32(len(d.Prior))})
	}
}

// fixValue writes that the cell is v, which is the given choice.
func (c *column) fixValue(given []float32, choice int, v float64) {
	c.fixChoice(given, choice)
	if q := c.Quantiles; q != nil && choice == c.rest() {
		z := float32(q.score(q.position(v), q.middle))
		c.number.setLimit(given, Limit{z, z, 1})
	}
	if c.ordered() && !math.IsNaN(v) {
		c.setUserBounds(given, v, v)
	}
}

// fixRange writes that the cell lies from lo to hi, which the column can spell.
// It returns false, and writes nothing, if no cell could.
func (c *column) fixRange(given []float32, lo, hi float64) bool {
	first, _ := slices.BinarySearch(c.Atoms.Values, lo)
	end, found := slices.BinarySearch(c.Atoms.Values, hi)
	if found {
		end++
	}
	limit := Limit{From: float32(c.firstAtom + first), To: float32(c.firstAtom + end)}
	if c.Quantiles != nil {
		half := float64(c.Step() / 2) // values this near are rounded into the range
		if from, to := c.Quantiles.scores(lo-half, hi+half); from < to {
			c.number.setLimit(given, Limit{float32(from), float32(to), 1})
			limit.Last = 1
		}
	}
	if first >= end && limit.Last == 0 {
		return false
	}
	if len(c.digits) > 0 {
		c.digits[0].setLimit(given, limit)
	}
	c.setUserBounds(given, lo, hi)
	return true
}
