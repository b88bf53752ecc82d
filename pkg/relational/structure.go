package relational

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ebb-sampler/ebb/internal/columns/privacy"
	"github.com/ebb-sampler/ebb/internal/lexicon"
	"github.com/ebb-sampler/ebb/pkg/database"
)

// orderTables puts each table after its parents. It makes a link late where that is not possible.
func (l *learner) orderTables() error {
	placed := make([]bool, len(l.Tables))
	waits := func(t, k int) bool { return !l.Tables[t].Links[k].Late && !placed[l.key(t, k).Parent] }
	awaited := func(t int) int {
		for k := range l.Tables[t].Links {
			if waits(t, k) {
				return k
			}
		}
		return -1
	}
	for len(l.Order) < len(l.Tables) {
		t, trail := slices.Index(placed, false), []child(nil)
		for k := awaited(t); k >= 0; k = awaited(t) {
			trail, t = append(trail, child{t, k}), l.key(t, k).Parent
			if at := slices.IndexFunc(trail, func(c child) bool { return c.table == t }); at >= 0 {
				if err := l.breakCycle(trail[at:]); err != nil {
					return err
				}
				trail = trail[:at]
			}
		}
		placed[t], l.Order = true, append(l.Order, t)
	}
	return nil
}

// breakCycle makes one link of a cycle late: an optional one if there is any, and that of the
// smallest table. No other key may need its columns.
func (l *learner) breakCycle(cycle []child) error {
	free := slices.DeleteFunc(slices.Clone(cycle), func(c child) bool {
		columns := l.key(c.table, c.link).Columns
		return l.Tables[c.table].isGenerated() && !slices.ContainsFunc(columns, func(j int) bool { return !l.isNamed(c.table, j) })
	})
	if len(free) == 0 {
		var names []string
		for _, c := range cycle {
			names = append(names, l.keyName(c.table, c.link))
		}
		return fmt.Errorf("these foreign keys form a cycle of primary keys, so no row could come first: %s", strings.Join(names, ", "))
	}
	optional := func(c child) bool { return l.Tables[c.table].Links[c.link].Optional }
	c := slices.MinFunc(free, func(a, b child) int {
		return cmp.Or(compareBools(optional(b), optional(a)), l.Tables[a.table].Rows-l.Tables[b.table].Rows)
	})
	l.Tables[c.table].Links[c.link].Late = true
	return nil
}

// isNamed reports whether a column is part of the primary key, or of one that other rows refer to.
func (m *Model) isNamed(t, column int) bool {
	return slices.Contains(m.Catalog.Tables[t].PrimaryKey, column) ||
		slices.ContainsFunc(m.children(t), func(c child) bool { return slices.Contains(m.key(c.table, c.link).ParentColumns, column) })
}

// describeLinks says what the catalog and the rows tell of each foreign key.
func (l *learner) describeLinks(t int) {
	described, rows := &l.Catalog.Tables[t], l.source.Rows[t]
	for _, key := range described.ForeignKeys {
		var d link
		d.Optional = rows.Len > 0 && !l.Joined && slices.ContainsFunc(key.Columns, func(j int) bool { return slices.Contains(rows.Hashes[j], 0) })
		d.Unique = slices.ContainsFunc(described.Keys(), func(unique []int) bool { return isSubset(unique, key.Columns) })
		l.Tables[t].Links = append(l.Tables[t].Links, d)
	}
}

func isSubset(some, all []int) bool {
	return !slices.ContainsFunc(some, func(j int) bool { return !slices.Contains(all, j) })
}

// chooseOwner picks the parent that says how many rows it has, and orders the others.
// Those that lie deeper are chosen first, since they may decide the rest.
func (l *learner) chooseOwner(t int) {
	p, best := l.Tables[t], 0
	for k, d := range p.Links {
		if d.Late || distinct(l.source.Rows[t].Parents[k]) == 0 {
			continue
		}
		p.Choices = append(p.Choices, k)
		if score := l.ownership(t, k); score > best {
			p.Owner, best = k, score
		}
	}
	p.Choices = slices.DeleteFunc(p.Choices, func(k int) bool { return k == p.Owner })
	place := func(k int) int { return slices.Index(l.Order, l.key(t, k).Parent) }
	slices.SortStableFunc(p.Choices, func(a, b int) int {
		return cmp.Or(compareBools(p.Links[a].Optional, p.Links[b].Optional), place(b)-place(a))
	})
	if p.Owner >= 0 && p.Links[p.Owner].Optional {
		for i, parent := range l.source.Rows[t].Parents[p.Owner] {
			if parent < 0 && slices.ContainsFunc(l.key(t, p.Owner).Columns, func(j int) bool { return l.source.Rows[t].Hashes[j][i] == 0 }) {
				p.Unowned++
			}
		}
	}
}

// ownership scores a parent as a table's owner. One whose rows with children are too few to
// learn their numbers from scores 0.
func (l *learner) ownership(t, k int) int {
	parent, d, parents := l.key(t, k).Parent, l.Tables[t].Links[k], l.source.Rows[t].Parents[k]
	used := distinct(parents)
	if l.Tables[parent].Copy != nil || used < min(privacy.DefaultMinSubjects, l.minSubjects()) {
		return 0
	}
	if l.Joined {
		return len(l.Tables) - k
	}
	above := l.paths(parent, l.Tables[parent].early())
	isSibling := func(path []int) bool {
		return slices.ContainsFunc(l.Catalog.Tables[t].ForeignKeys, func(key database.ForeignKey) bool { return key.Parent == l.follow(parent, path) }) &&
			l.Tables[l.follow(parent, path)].Copy == nil
	}
	isPerson := func(path []int) bool { return l.role(l.follow(parent, path)) == lexicon.Person }
	score := 1
	for _, sign := range []struct {
		worth int
		shown bool
	}{
		{32, d.Unique && !d.Optional},
		{16, !d.Optional},
		{8, strings.HasPrefix(l.stem(t), l.stem(parent))},
		{8, isSubset(l.key(t, k).Columns, l.Catalog.Tables[t].PrimaryKey)},
		{4, slices.ContainsFunc(append(above, nil), isPerson)},
		{2, slices.ContainsFunc(above, isSibling)},
		{1, used == l.Tables[parent].Rows},
	} {
		if sign.shown {
			score += sign.worth
		}
	}
	return score
}
