package cells

import "slices"

// order lists the columns as the file has them, with each after those that the rules put before it.
// Columns of two values come first. Such a cell tells too little to learn its law from, and
// how the others differ between its two values is learnt better.
func (t *Table) order() []int {
	before := make([][]int, len(t.Marginals))
	for _, pair := range t.Rules.Precedence() {
		before[pair[1]] = append(before[pair[1]], pair[0])
	}
	order, placed := make([]int, 0, len(before)), make([]bool, len(before))
	var place func(j int)
	place = func(j int) {
		if placed[j] {
			return
		}
		placed[j] = true
		slices.Sort(before[j])
		for _, earlier := range before[j] {
			place(earlier)
		}
		order = append(order, j)
	}
	for j := range t.Context {
		order, placed[j] = append(order, j), true
	}
	for j, m := range t.Marginals[:t.Columns.Width()] {
		if len(m.Atoms) == 2 && m.Rest == nil && len(before[j]) == 0 {
			place(j)
		}
	}
	for j := range before {
		place(j)
	}
	return order
}
