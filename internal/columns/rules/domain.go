package rules

import (
	"math"
	"math/bits"
	"slices"

	"github.com/ebb-sampler/ebb/pkg/table"
)

// A Domain is what a cell may still be.
type Domain struct {
	Blank, Filled bool    // whether it may be blank, and whether it may have a value
	Lo, Hi        float64 // bound that value, both included; for a level, its index
	// Levels has bit k%64 of word k/64 set if level k is allowed. Nil allows all.
	Levels []uint64
}

// Allows reports whether the cell may be v.
func (d *Domain) Allows(v float64) bool {
	if math.IsNaN(v) {
		return d.Blank
	}
	return d.Filled && d.Lo <= v && v <= d.Hi && (d.Levels == nil || bitset(d.Levels).has(int(v)))
}

// isFixed reports whether one value, or only a blank, is left.
func (d *Domain) isFixed() bool { return !d.Filled || !d.Blank && d.Lo == d.Hi }

// cell returns the cell of a domain that is fixed.
func (d *Domain) cell() float64 {
	if !d.Filled {
		return math.NaN()
	}
	return d.Lo
}

// A change is a domain as it was, less its levels.
type change struct {
	column        int
	blank, filled bool
	lo, hi        float64
}

// A wordChange is a word of levels as it was.
type wordChange struct {
	word *uint64
	was  uint64
}

// A mark is a place in the trail of changes.
type mark struct{ changes, words int }

func (r *Row) mark() mark { return mark{len(r.trail), len(r.wordTrail)} }

// undo takes back the changes since a mark.
func (r *Row) undo(m mark) {
	for k := len(r.trail) - 1; k >= m.changes; k-- {
		c := &r.trail[k]
		d := &r.domains[c.column]
		d.Blank, d.Filled, d.Lo, d.Hi = c.blank, c.filled, c.lo, c.hi
	}
	for k := len(r.wordTrail) - 1; k >= m.words; k-- {
		*r.wordTrail[k].word = r.wordTrail[k].was
	}
	r.trail, r.wordTrail = r.trail[:m.changes], r.wordTrail[:m.words]
}

// update changes a domain, and wakes the rules that name its column.
func (r *Row) update(column int, blank, filled bool, lo, hi float64) {
	d := &r.domains[column]
	r.trail = append(r.trail, change{column, d.Blank, d.Filled, d.Lo, d.Hi})
	d.Blank, d.Filled, d.Lo, d.Hi = blank, filled, lo, hi
	if r.budget > 0 || d.isFixed() {
		r.wake(column)
	}
}

// The methods below narrow one domain, and return false if that would leave it no value.

// clip keeps the values between two bounds that the column can spell.
func (r *Row) clip(column int, lo, hi float64) bool {
	d := &r.domains[column]
	if r.spares(column) || !(lo > d.Lo) && !(hi < d.Hi) {
		return true
	}
	c, newLo, newHi := &r.set.columns[column], d.Lo, d.Hi
	if lo > d.Lo {
		newLo = roundUp(c, lo)
	}
	if hi < d.Hi {
		newHi = roundDown(c, hi)
	}
	if d.Levels != nil && newLo <= newHi {
		newLo, newHi = bitset(d.Levels).within(newLo, newHi)
	}
	if newLo > newHi {
		return false
	}
	if newLo > d.Lo || newHi < d.Hi {
		r.update(column, d.Blank, d.Filled, newLo, newHi)
	}
	return true
}

// keep keeps the levels that are in a set.
func (r *Row) keep(column int, levels bitset) bool {
	if r.spares(column) {
		return true
	}
	d, changed := &r.domains[column], false
	for k := int(d.Lo) / 64; k <= int(d.Hi)/64; k++ {
		if word := &d.Levels[k]; *word&^levels[k] != 0 {
			r.wordTrail = append(r.wordTrail, wordChange{word, *word})
			*word, changed = *word&levels[k], true
		}
	}
	return !changed || r.tighten(column)
}

// keepAmong keeps some cells. Of a number it keeps all that lies between them.
func (r *Row) keepAmong(column int, cells []float64) bool {
	levels := r.levels[:len(r.domains[column].Levels)]
	if len(levels) == 0 {
		return r.clip(column, slices.Min(cells), slices.Max(cells))
	}
	clear(levels)
	for _, v := range cells {
		levels.add(int(v))
	}
	return r.keep(column, levels)
}

// exclude takes one value away. Of a number it can take only a bound.
func (r *Row) exclude(column int, v float64) bool {
	switch d, c := &r.domains[column], &r.set.columns[column]; {
	case r.spares(column) || !d.Allows(v):
		return true
	case v == d.Lo:
		return r.clip(column, above(c, v), d.Hi)
	case v == d.Hi:
		return r.clip(column, d.Lo, below(c, v))
	case d.Levels != nil:
		word := &d.Levels[int(v)/64]
		r.wordTrail = append(r.wordTrail, wordChange{word, *word})
		*word &^= 1 << (int(v) % 64)
		return r.tighten(column)
	}
	return true
}

// tighten moves the bounds of a column whose levels have changed.
func (r *Row) tighten(column int) bool {
	d := &r.domains[column]
	lo, hi := bitset(d.Levels).within(d.Lo, d.Hi)
	if lo <= hi {
		r.update(column, d.Blank, d.Filled, lo, hi)
	}
	return lo <= hi
}

// makeBlank leaves a cell only its blank.
func (r *Row) makeBlank(column int) bool {
	d := &r.domains[column]
	if d.Blank && d.Filled {
		r.update(column, true, false, d.Lo, d.Hi)
	}
	return d.Blank
}

// makeFilled takes a cell's blank away.
func (r *Row) makeFilled(column int) bool {
	d := &r.domains[column]
	if d.Blank && d.Filled {
		r.update(column, false, true, d.Lo, d.Hi)
	}
	return d.Filled
}

// spares reports whether a column must be left as it is, as another cell of the rule
// in hand may yet be blank.
func (r *Row) spares(column int) bool { return r.doubtful >= 0 && column != r.doubtful }

// roundUp returns the least value from v on that a column can spell.
func roundUp(c *table.Column, v float64) float64 {
	near := c.Round(v)
	if near < v {
		return above(c, near)
	}
	return near
}

// roundDown returns the greatest value up to v that a column can spell.
func roundDown(c *table.Column, v float64) float64 {
	near := c.Round(v)
	if near > v {
		return below(c, near)
	}
	return near
}

// above returns the value that follows v in a column.
func above(c *table.Column, v float64) float64 {
	if next := c.Round(v + c.Step()); next > v {
		return next
	}
	return math.Nextafter(v, math.Inf(1))
}

// below returns the value that v follows in a column.
func below(c *table.Column, v float64) float64 {
	if next := c.Round(v - c.Step()); next < v {
		return next
	}
	return math.Nextafter(v, math.Inf(-1))
}

// A bitset is a set of small numbers.
type bitset []uint64

func newBitset(n int) bitset { return make(bitset, (n+63)/64) }

func (b bitset) has(k int) bool { return b[k>>6]>>(k&63)&1 != 0 }
func (b bitset) add(k int)      { b[k>>6] |= 1 << (k & 63) }

// shared counts the members of both sets.
func (b bitset) shared(other bitset) (n int) {
	for k, word := range b {
		n += bits.OnesCount64(word & other[k])
	}
	return n
}

// meets reports whether the sets have a member in common.
func (b bitset) meets(other bitset) bool {
	for k, word := range b {
		if word&other[k] != 0 {
			return true
		}
	}
	return false
}

func (b bitset) addAll(other bitset) {
	for k, word := range other {
		b[k] |= word
	}
}

// within returns the least and greatest member between two bounds. They cross if there is none.
func (b bitset) within(lo, hi float64) (float64, float64) {
	i, j := int(lo), int(hi)
	for i <= j && !b.has(i) {
		i++
	}
	for i <= j && !b.has(j) {
		j--
	}
	return float64(i), float64(j)
}
