package relational

import (
	"fmt"
	"slices"
)

// planLate says how a late link finds its parent, when all cells are known.
func (l *learner) planLate(t, k int) {
	l.findSame(t, k, append(l.paths(t, l.Tables[t].early()), nil))
	l.findOrders(t, k, l.visible(t))
	if l.key(t, k).Parent == t {
		l.planHierarchy(t, k)
	}
}

// linkLate fills a link whose parent could not be there before its rows.
func (s *shard) linkLate(t, k int) error {
	r, c := s.tables[t], s.newChooser(t, k)
	if c.Depths != nil {
		s.linkHierarchy(t, k, c)
		return nil
	}
	keepsChecks := s.lateChecker(t, k)
	for i := range r.n {
		needed := !c.Optional || !keepsChecks(i, -1)
		if needed || r.cells[linked(k)][i] != 0 {
			r.parents[k][i] = c.insist(needed, i, nil, func(parent int) bool { return keepsChecks(i, parent) })
		}
		if r.parents[k][i] < 0 && !c.Optional {
			return fmt.Errorf("no row suits the key %s", s.keyName(t, k))
		}
	}
	return nil
}

// insist is [chooser.choose]. If a parent is needed, that matters more than the rules that were found of it.
func (c *chooser) insist(needed bool, row int, wishes []float64, suits func(parent int) bool) int32 {
	parent, lax := c.choose(row, wishes, suits), *c
	if parent < 0 && needed {
		lax.before, lax.after = nil, nil
		parent = lax.choose(row, wishes, suits)
	}
	if parent < 0 && needed {
		lax.same = nil
		parent = lax.choose(row, wishes, suits)
	}
	return parent
}

// lateChecker returns a test of whether a row would keep the checks that name a late link, with some parent or −1.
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
