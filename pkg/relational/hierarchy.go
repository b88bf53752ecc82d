package relational

import (
	"cmp"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/lists"
)

// A level is a column that holds a row's depth in a hierarchy.
type level struct {
	Column int     `json:"column"`
	Top    float64 `json:"top"` // its cell in a root
}

// depthsOf returns the number of ancestors of each row. A loop is cut where it is first met.
func depthsOf(parents []int32) []float64 {
	const deepest = 1000
	depths, seen := make([]float64, len(parents)), make([]bool, len(parents))
	for i := range parents {
		var trail []int32
		at := int32(i)
		for ; at >= 0 && !seen[at]; at = parents[at] {
			seen[at], depths[at], trail = true, -1, append(trail, at)
		}
		depth := -1.0
		if at >= 0 {
			depth = depths[at]
		}
		for _, row := range slices.Backward(trail) {
			depth = min(depth+1, deepest)
			depths[row] = depth
		}
	}
	return depths
}

// planHierarchy finds what rows share with their parents in the same table, whether those come
// earlier in a sequence, and which column holds the depth.
func (l *learner) planHierarchy(t, k int) {
	p, d, depths := l.Tables[t], &l.Tables[t].Links[k], l.tables[t].cells[linked(k)]
	for _, f := range l.visible(t) {
		r, parents := l.read(t, f), l.read(t, f.through(k))
		ours, theirs := encode(r, p.Rows), encode(parents, p.Rows)
		if r.HasLevels() && len(d.Traits) < mostTraits-1 && dependence(&ours, &theirs) >= significant && mostlyAgree(p.Rows, r, parents) {
			d.Traits = append(d.Traits, f)
		}
		if !f.isOwnCell() || !r.IsNumber() {
			continue
		}
		if f.Index == p.Time && l.holds(t, k, pair{f, f}, 5, func(a, b float64) bool { return a >= b }) {
			d.After = append(d.After, pair{f, f})
		}
		top := r.at(0) - depths[0]
		if len(d.Depths) > 1 && slices.EqualFunc(r.all(p.Rows), depths, func(v, depth float64) bool { return v == top+depth }) {
			d.Level = &level{f.Index, top}
		}
	}
}

// mostlyAgree reports whether two features are equal in most rows that have both.
func mostlyAgree(rows int, a, b reader) bool {
	balance := 0
	for i := range rows {
		if a.at(i) == b.at(i) {
			balance++
		} else if !math.IsNaN(a.at(i) + b.at(i)) {
			balance -= 3
		}
	}
	return balance > 0
}

// linkHierarchy gives each row a parent of less depth in its own table, so there is no loop.
// A root has no parent or, if the key cannot be blank, is its own.
func (s *shard) linkHierarchy(t, k int, c *chooser) {
	r, keepsChecks := s.tables[t], s.lateChecker(t, k)
	depths, needed := s.spreadDepths(r.cells[linked(k)], c.Depths), make([]bool, r.n)
	root := func(i int) int {
		if c.Optional {
			return -1
		}
		return i
	}
	for i := range needed {
		needed[i] = !keepsChecks(i, root(i))
		if needed[i] {
			depths[i] = max(depths[i], 1)
		}
	}
	c.addTrait(s.read(t, own(linked(k))), true)
	for _, f := range c.Traits {
		c.addTrait(s.read(t, f), true)
	}
	wishes := make([]float64, len(c.traits))
	for i := range r.n {
		for at, trait := range c.traits {
			wishes[at] = trait.at(i)
		}
		wishes[0]--
		if depths[i] > 0 {
			r.parents[k][i] = c.insist(needed[i], i, wishes, func(parent int) bool { return depths[parent] < depths[i] && keepsChecks(i, parent) })
		}
		if depths[i] == 0 || r.parents[k][i] < 0 {
			r.parents[k][i] = int32(root(i))
		}
	}
	if c.Level != nil {
		s.setLevels(t, k)
	}
}

// setLevels writes each row's depth, unless that would break a check.
func (s *shard) setLevels(t, k int) {
	p, r, found := s.Tables[t], s.tables[t], s.Tables[t].Links[k].Level
	cells, checks, inheritors := r.cells[cell(found.Column)], slices.Concat(p.checks, p.lateChecks), s.inheritors(t)
	for i, depth := range depthsOf(r.parents[k]) {
		for _, inherit := range inheritors {
			inherit(i)
		}
		drawn := cells[i]
		cells[i] = found.Top + depth
		if !r.keeps(checks, p.schema, i) {
			cells[i] = drawn
		}
	}
}

// spreadDepths keeps the order of some drawn depths, and gives each depth its real share of the rows.
// The top of a hierarchy is too few rows to be learnt.
func (s *shard) spreadDepths(depths []float64, counts []int) []float64 {
	order := lists.UpTo[int32](len(depths))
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
