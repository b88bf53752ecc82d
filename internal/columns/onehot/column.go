package onehot

import (
	"errors"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/lists"
	"github.com/ebb-sampler/ebb/pkg/table"
)

const (
	// A choice among more than maxOneHot values is written as digits in a base
	// of at most maxBase, each of them one-hot.
	maxOneHot, maxBase = 128, 64
	// maxAtoms is the most values of a numeric column that are one-hot.
	maxAtoms = 32
)

// A column maps the cells of one column of a table. A cell is first a choice: a
// blank, one of the atoms, or "the rest". A cell among the rest of a numeric
// column is then a normal score.
type column struct {
	Blanks int `json:"blanks,omitempty"`
	// Atoms are numbers in increasing order, or levels with the most frequent first.
	Atoms tally `json:"atoms"`
	// Rest is the number of other cells. An identifier has no Quantiles for them.
	Rest      int        `json:"rest,omitempty"`
	Quantiles *quantiles `json:"quantiles,omitempty"`

	*table.Column `json:"-"`

	atomOf    []int // by level; −1 for a level that no cell had
	firstAtom int   // the choice that atom 0 is; the blank is choice 0
	digits    []digit
	number    Part // with Quantiles
	bounds    int  // where a row of Given holds the user's bounds on a number
}

// A digit is one place of a column's choice.
type digit struct {
	Part
	unit int // what one step of it adds to the choice
}

func (d *digit) of(choice int) int { return choice / d.unit % len(d.Prior) }

func (c *column) validate(spec *table.Column) error {
	if c == nil || min(c.Blanks, c.Rest) < 0 || max(c.Blanks, c.Rest) > maxCount || c.Blanks+c.Rest+len(c.Atoms.Values) == 0 {
		return errors.New("it has no cells")
	}
	if err := c.Atoms.validate(); err != nil {
		return err
	}
	atoms := c.Atoms.Values
	switch {
	case spec.Kind == table.Identifier:
		if len(atoms) > 0 || c.Quantiles != nil {
			return errors.New("an identifier has values")
		}
	case spec.HasLevels():
		notLevel := func(v float64) bool { return v < 0 || v >= float64(len(spec.Levels)) || v != math.Floor(v) }
		if c.Rest > 0 || c.Quantiles != nil || len(atoms) > len(spec.Levels) || slices.ContainsFunc(atoms, notLevel) {
			return errors.New("its values are not its levels")
		}
	case len(atoms) > maxAtoms || !lists.Increasing(atoms) || (c.Rest > 0) != (c.Quantiles != nil):
		return errors.New("its frequent values are too many or out of order, or the others have no quantiles")
	case c.Quantiles != nil:
		return c.Quantiles.validate()
	}
	return nil
}

// rest returns the choice that stands for a value that is no atom.
func (c *column) rest() int { return c.firstAtom + len(c.Atoms.Values) }

// choices returns one more than the last choice.
func (c *column) choices() int { return c.rest() + min(c.Rest, 1) }

// splitChoice sets the digits of the column's choice, with the share of cells
// that each value of each digit has. A blank has the first digit's 0 to itself.
func (c *column) splitChoice() {
	count := len(c.Atoms.Values) + min(c.Rest, 1)
	base, places, unit := count, 1, 1
	if count > maxOneHot {
		for places = 2; power(maxBase, places) < count; places++ {
		}
		for base = 2; power(base, places) < count; base++ {
		}
		unit = power(base, places-1)
	}
	c.firstAtom = unit * min(c.Blanks, 1)
	if c.choices() == 1 {
		return
	}
	cells := make([]int, c.choices()+1)
	cells[0] = c.Blanks
	copy(cells[c.firstAtom:], c.Atoms.Counts)
	cells[c.rest()] += c.Rest
	total := float64(c.Blanks + c.Atoms.total() + c.Rest)
	for size := (c.choices() + unit - 1) / unit; places > 0; places, size, unit = places-1, base, unit/base {
		d := digit{Part{Prior: make([]float32, size)}, unit}
		sums := make([]int, size)
		for choice, n := range cells {
			sums[d.of(choice)] += n
		}
		for k, n := range sums {
			d.Prior[k] = float32(float64(n) / total)
		}
		c.digits = append(c.digits, d)
	}
}

func power(base, n int) int {
	p := 1
	for range n {
		p *= base
	}
	return p
}

// choose returns the choice that a cell is, or false if the column has none for it.
func (c *column) choose(v float64) (choice int, ok bool) {
	switch {
	case math.IsNaN(v):
		return 0, c.Blanks > 0
	case c.HasLevels():
		return c.firstAtom + c.atomOf[int(v)], c.atomOf[int(v)] >= 0
	}
	if k, found := slices.BinarySearch(c.Atoms.Values, v); found {
		return c.firstAtom + k, true
	}
	return c.rest(), c.Rest > 0
}

// decode returns the cell that a finished row x stands for, under what is given.
func (c *column) decode(x, given []float32, row uint64) float64 {
	choice := 0
	for i := range c.digits {
		d := &c.digits[i]
		choice += d.unit * d.largest(x, given)
	}
	if over := choice - c.choices(); over >= 0 {
		// Digits can spell a little more than there is: fold that into the last group.
		last := (c.choices()-1)%c.digits[0].unit + 1
		choice = c.choices() - 1 - over%last
	}
	var v float64
	switch {
	case choice < c.firstAtom:
		return math.NaN()
	case choice < c.rest():
		v = c.Atoms.Values[choice-c.firstAtom]
	case c.Quantiles == nil:
		return float64(row)
	default:
		v = c.Quantiles.value(float64(x[c.number.Offset]))
	}
	if lo, hi, ok := c.userBounds(given); ok {
		return min(max(v, lo), hi)
	}
	return v
}
