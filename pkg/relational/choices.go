package relational

import (
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/pkg/table"
)

// Limits on what a parent is matched by.
const (
	mostTraits = 3
	mostSame   = 3
)

// planChoices says how each parent but the owner is chosen. It returns what the step that
// comes before them draws: whether each is there, and its traits.
func (l *learner) planChoices(t int) (wishes []feature) {
	p := l.Tables[t]
	for at, k := range p.Choices {
		d, parent := &p.Links[k], l.key(t, k).Parent
		known := slices.Concat(p.owners(), p.Choices[:at])
		seen := l.inherited(t, known)
		if p.Time >= 0 {
			seen = append(seen, own(cell(p.Time)).of(previous))
		}
		l.findSame(t, k, l.paths(t, known))
		l.findApart(t, k, known)
		l.findOrders(t, k, seen)
		if d.Optional {
			wishes = append(wishes, own(linked(k)))
		}
		if l.Tables[parent].Copy != nil {
			label := own(variable{Kind: labelKind})
			d.Traits = []feature{label}
			d.Stays = len(d.Same) == 0 && mostlyAgree(p.Rows, l.read(t, label.through(k)), l.read(t, label.through(k).of(previous)))
		} else {
			d.Traits = l.findTraits(t, k, slices.Concat(l.inherited(t, p.owners()), wishes))
		}
		for _, f := range d.Traits {
			wishes = append(wishes, f.through(k))
		}
	}
	return wishes
}

// findTraits returns the features of a parent that depend most on some of the row's, or on
// those of the parent of the row before.
func (l *learner) findTraits(t, k int, known []feature) (traits []feature) {
	candidates := slices.DeleteFunc(l.inherited(t, []int{k}), func(f feature) bool { return f.Kind == countKind })
	for _, s := range l.rank(t, candidates, slices.Concat(known, l.fromSiblings(t, candidates))) {
		if s.score >= significant && len(traits) < mostTraits {
			traits = append(traits, feature{variable: s.variable, Path: s.Path[1:]})
		}
	}
	return traits
}

// findSame finds the ancestors that a row shares with a parent, by some paths from the row,
// and the columns that the link shares with another.
func (l *learner) findSame(t, k int, paths [][]int) {
	p, key := l.Tables[t], l.key(t, k)
	d, number := &p.Links[k], variable{Kind: rowKind}
	for at, j := range key.Columns {
		from := p.Origins[j].From
		if from == nil {
			from = new(own(cell(j)))
		}
		if (len(from.Path) == 0 || from.Path[0] != k) && len(d.Same) < mostSame {
			d.Same = append(d.Same, pair{*from, own(cell(key.ParentColumns[at]))})
		}
	}
	for _, theirs := range slices.Insert(l.paths(key.Parent, l.Tables[key.Parent].early()), 0, nil) {
		for _, ours := range paths {
			if l.follow(t, ours) != l.follow(key.Parent, theirs) || len(d.Same) == mostSame {
				continue
			}
			found := pair{feature{variable: number, Path: ours}, feature{variable: number, Path: theirs}}
			if !slices.ContainsFunc(d.Same, found.follows) && l.holds(t, k, found, 5, func(a, b float64) bool { return a == b }) {
				d.Same = append(d.Same, found)
			}
		}
	}
}

// follows reports whether a pair of rows lies beyond a shorter one by the same links on both sides.
func (p pair) follows(shorter pair) bool {
	n, m := len(shorter.Row.Path), len(shorter.Parent.Path)
	if shorter.Row.Kind != rowKind || n > len(p.Row.Path) || m > len(p.Parent.Path) {
		return false
	}
	rest := p.Row.Path[n:]
	return slices.Equal(p.Row.Path[:n], shorter.Row.Path) && slices.Equal(p.Parent.Path, slices.Concat(shorter.Parent.Path, rest))
}

// findApart finds the links among some others that lead to the same table, and never to the same row.
func (l *learner) findApart(t, k int, known []int) {
	d, number := &l.Tables[t].Links[k], own(variable{Kind: rowKind})
	for _, other := range known {
		found := pair{number.through(other), number}
		if l.key(t, other).Parent == l.key(t, k).Parent && l.holds(t, k, found, 0, func(a, b float64) bool { return a != b }) {
			d.Apart = append(d.Apart, found)
		}
	}
}

// findOrders finds the dates of a parent that never come after, or before, one that the row knows.
func (l *learner) findOrders(t, k int, known []feature) {
	const fewest = 20
	d := &l.Tables[t].Links[k]
	for _, theirs := range l.visible(l.key(t, k).Parent) {
		for _, ours := range known {
			switch found := (pair{ours, theirs}); {
			case l.read(t, ours).Kind != table.Date || l.read(t, theirs.through(k)).Kind != table.Date:
			case l.holds(t, k, found, fewest, func(a, b float64) bool { return a <= b }):
				d.Before = append(d.Before, found)
			case l.holds(t, k, found, fewest, func(a, b float64) bool { return a >= b }):
				d.After = append(d.After, found)
			}
		}
	}
}

// holds reports whether a relation holds in all the real rows that have both features, and
// fails in enough of them once they are paired anew.
func (l *learner) holds(t, k int, features pair, enough int, relation func(row, parent float64) bool) bool {
	ours, theirs, n := l.read(t, features.Row), l.read(t, features.Parent.through(k)), l.tables[t].n
	for i := range n {
		a, b, other := ours.at(i), theirs.at(i), theirs.at((i+n/2)%n)
		if !math.IsNaN(a+b) && !relation(a, b) {
			return false
		}
		if !math.IsNaN(a+b+other) && !relation(a, other) {
			enough--
		}
	}
	return enough <= 0
}

// measureLinks gives real rows the variables that say whether their optional links are filled,
// and how deep they are in a hierarchy.
func (l *learner) measureLinks(t int) {
	r := l.tables[t]
	for k, parents := range r.parents {
		d := &l.Tables[t].Links[k]
		if l.key(t, k).Parent == t {
			depths := depthsOf(parents)
			d.Depths = make([]int, int(slices.Max(depths))+1)
			for _, depth := range depths {
				d.Depths[int(depth)]++
			}
			r.set(linked(k), whole, depths)
		} else if d.Optional {
			filled := make([]float64, r.n)
			for i, parent := range parents {
				filled[i] = float64(min(parent+1, 1))
			}
			r.set(linked(k), truth, filled)
		}
	}
}
