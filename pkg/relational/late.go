package relational

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// linkLate fills a link whose parent could not be there before its rows.
func (s *shard) linkLate(t, k int) error {
	r, c := s.tables[t], s.newChooser(t, k)
	if c.Depths != nil {
		s.linkHierarchy(t, k, c)
		return nil
	}
	keepsChecks := s.lateChecker(t, k)
	for i := range r.n {
		if c.Optional && (c.parents == 0 || r.cells[linked(k)][i] == 0) {
			continue
		}
		suits := func(parent int) bool { return keepsChecks(i, parent) }
		r.parents[k][i] = c.choose(i, nil, suits)
		if r.parents[k][i] < 0 && !c.Optional { // the key matters more than what was found of it
			anyone := *c
			anyone.same, anyone.before, anyone.after = nil, nil, nil
			r.parents[k][i] = anyone.choose(i, nil, suits)
		}
		if r.parents[k][i] < 0 && !c.Optional {
			return fmt.Errorf("no row suits the key %s", s.keyName(t, k))
		}
	}
	return nil
}

// lateChecker returns a test of whether a row would keep the checks that name a late link, with some parent.
func (s *shard) lateChecker(t, k int) func(row, parent int) bool {
	p, r, inheritors := s.Tables[t], s.tables[t], s.inheritors(t)
	unfilled := func(j int) bool { return s.isLate(t, j) && p.Origins[j].From.Path[0] > k }
	checks := slices.DeleteFunc(slices.Clone(p.lateChecks), func(c namedCheck) bool { return slices.ContainsFunc(c.Columns(), unfilled) })
	return func(row, parent int) bool {
		if len(checks) == 0 {
			return true
		}
		r.parents[k][row] = int32(parent)
		for _, inherit := range inheritors {
			inherit(row)
		}
		return r.keeps(checks, p.schema, row)
	}
}

// linkHierarchy gives each row a parent of less depth in its own table, so there is no loop.
// A root has no parent or, if the key cannot be blank, is its own.
func (s *shard) linkHierarchy(t, k int, c *chooser) {
	r := s.tables[t]
	depths := s.spreadDepths(r.cells[linked(k)], c.Depths)
	c.addTrait(s.read(t, own(linked(k))), true)
	for _, f := range c.Traits {
		c.addTrait(s.read(t, f), true)
	}
	wishes, keepsChecks := make([]float64, len(c.traits)), s.lateChecker(t, k)
	for i := range r.n {
		for at, trait := range c.traits {
			wishes[at] = trait.at(i)
		}
		wishes[0]--
		if depths[i] > 0 {
			r.parents[k][i] = c.choose(i, wishes, func(parent int) bool { return depths[parent] < depths[i] && keepsChecks(i, parent) })
		}
		if r.parents[k][i] < 0 && !c.Optional {
			r.parents[k][i] = int32(i)
		}
	}
}

// spreadDepths keeps the order of some drawn depths, and gives each depth its real share of the rows.
// The top of a hierarchy is too few rows to be learnt.
func (s *shard) spreadDepths(depths []float64, counts []int) []float64 {
	order := sequence(len(depths))
	s.random.Shuffle(len(order), func(a, b int) { order[a], order[b] = order[b], order[a] })
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(depths[a], depths[b]) })
	total, above, next := 0, 0, 0
	for _, n := range counts {
		total += n
	}
	for depth, n := range counts {
		above += n
		for end := int(math.Ceil(float64(above) / float64(total) * float64(len(order)))); next < min(end, len(order)); next++ {
			depths[order[next]] = float64(depth)
		}
	}
	return depths
}
