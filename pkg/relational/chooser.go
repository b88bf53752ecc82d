package relational

import (
	"math"
	"math/rand/v2"

	"github.com/ebb-sampler/ebb/internal/columns/numbering"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// A chooser finds the parents of one link among the rows of a shard. Each parent has a ticket for
// each child that its own row calls for, so popular parents stay popular.
type chooser struct {
	*link
	random               *rand.Rand
	counts               []float64 // of each parent; nil for a copied table
	parents              int
	same                 [][2]reader // of the row, and of a parent
	apart, before, after [][2]reader
	traits               []reader
	classes              []func(float64) float64 // in which traits are matched
	taken                []bool                  // if the link is unique
	urns                 map[selection]map[bucket]*urn
}

// A selection says which of a link's conditions sort the parents: some of those that must be the
// same, and so many traits.
type selection struct {
	same   [mostSame]bool
	traits int
}

// A bucket has the values of those conditions.
type bucket [mostSame + mostTraits + 1]uint64

func (s *shard) newChooser(t, k int) *chooser {
	parent := s.key(t, k).Parent
	c := &chooser{
		link: &s.Tables[t].Links[k], random: s.random, parents: s.tables[parent].n, counts: s.tables[parent].cells[count(child{t, k})],
		urns: map[selection]map[bucket]*urn{},
	}
	readers := func(pairs []pair) (all [][2]reader) {
		for _, p := range pairs {
			ours := s.read(t, p.Row)
			all = append(all, [2]reader{ours, s.read(parent, p.Parent).as(ours.Column)})
		}
		return all
	}
	c.same, c.apart, c.before, c.after = readers(c.Same), readers(c.Apart), readers(c.Before), readers(c.After)
	if c.Unique {
		c.taken = make([]bool, c.parents)
	}
	return c
}

// addTrait has parents matched by one more of their features: exactly, or by its quantile.
func (c *chooser) addTrait(r reader, exact bool) {
	class := func(v float64) float64 { return v }
	if !exact && r.Kind != table.Identifier {
		quantile := quantileOf(r.all(c.parents))
		class = func(v float64) float64 { return float64(quantile(v)) + float64(0*v) } // a blank stays one
	}
	c.traits, c.classes = append(c.traits, r), append(c.classes, class)
}

// choose returns a parent for a row, with as many of the wished traits as any has, or −1.
func (c *chooser) choose(row int, wishes []float64, suits func(parent int) bool) int32 {
	var by selection
	var key bucket
	for k, both := range c.same {
		if v := both[0].at(row); !math.IsNaN(v) {
			by.same[k], key[k] = true, numbering.Key(v)
		}
	}
	for k, v := range wishes {
		key[mostSame+k] = numbering.Key(c.classes[k](v))
	}
	accepts := func(parent int32) bool {
		return (c.taken == nil || !c.taken[parent]) && c.keepsRules(row, int(parent)) && (suits == nil || suits(int(parent)))
	}
	for by.traits = len(wishes); by.traits >= 0; by.traits-- {
		clear(key[mostSame+by.traits:])
		if parent := c.sorted(by)[key].draw(c.random, accepts); parent >= 0 {
			c.hold(parent, true)
			return parent
		}
	}
	return -1
}

// follow is choose, but keeps the parent of the row before if the link stays, and that parent has the wished label.
func (c *chooser) follow(row int, wishes []float64, before int32, parents []int32) int32 {
	if c.Stays && before >= 0 && parents[before] >= 0 && len(wishes) == 1 {
		if parent := int(parents[before]); c.traits[0].at(parent) == wishes[0] && c.keepsRules(row, parent) {
			return parents[before]
		}
	}
	return c.choose(row, wishes, nil)
}

// hold marks a parent of a unique link as taken, or as free again.
func (c *chooser) hold(parent int32, taken bool) {
	if c.taken != nil && parent >= 0 {
		c.taken[parent] = taken
	}
}

func (c *chooser) keepsRules(row, parent int) bool {
	for _, both := range c.apart {
		if both[0].at(row) == both[1].at(parent) && c.parents > 1 {
			return false
		}
	}
	for _, both := range c.before {
		if both[0].at(row) > both[1].at(parent) {
			return false
		}
	}
	for _, both := range c.after {
		if both[0].at(row) < both[1].at(parent) {
			return false
		}
	}
	return true
}

// sorted returns the urns of the parents under a selection.
func (c *chooser) sorted(by selection) map[bucket]*urn {
	if c.urns[by] != nil {
		return c.urns[by]
	}
	urns := map[bucket]*urn{}
	for parent := range c.parents {
		var key bucket
		for k, both := range c.same {
			if by.same[k] {
				key[k] = numbering.Key(both[1].at(parent))
			}
		}
		for k := range by.traits {
			key[mostSame+k] = numbering.Key(c.classes[k](c.traits[k].at(parent)))
		}
		if urns[key] == nil {
			urns[key] = new(urn)
		}
		u := urns[key]
		u.members = append(u.members, int32(parent))
		for n := 0; c.counts != nil && float64(n) < c.counts[parent]; n++ {
			u.tickets = append(u.tickets, int32(parent))
		}
	}
	c.urns[by] = urns
	return urns
}

// An urn deals tickets without replacement, and takes them all back when none is left.
type urn struct {
	members []int32
	tickets []int32 // those that were dealt come first
	dealt   int
}

// draw returns a parent that is accepted, or −1. If tickets fail, any member will do.
func (u *urn) draw(random *rand.Rand, accepts func(parent int32) bool) int32 {
	const tries = 32
	if u == nil {
		return -1
	}
	if u.dealt == len(u.tickets) {
		u.dealt = 0
	}
	left := u.tickets[u.dealt:]
	for range min(tries, 2*len(left)) {
		if k := random.IntN(len(left)); accepts(left[k]) {
			left[0], left[k] = left[k], left[0]
			u.dealt++
			return left[0]
		}
	}
	first := random.IntN(len(u.members))
	for k := range min(len(u.members), 8*tries) {
		if parent := u.members[(first+k)%len(u.members)]; accepts(parent) {
			return parent
		}
	}
	return -1
}
