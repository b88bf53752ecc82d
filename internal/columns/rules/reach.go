package rules

import (
	"slices"
	"sort"
)

// reachOf returns how far apart two columns of a table may lie and still be tried together. That is
// any distance in up to 500 columns. Beyond, it keeps the work from growing with the square of the width.
func reachOf(width int) int {
	const pairs, least = 250_000, 32
	return max(least, pairs/max(width, 1))
}

// inReach returns those of some items, which are in the order of their columns, that lie within reach of a column.
func inReach[T any](items []T, columnOf func(T) int, column, reach int) []T {
	from := sort.Search(len(items), func(k int) bool { return columnOf(items[k]) >= column-reach })
	to := sort.Search(len(items), func(k int) bool { return columnOf(items[k]) > column+reach })
	return items[from:to]
}

// around returns those of some sorted columns that lie within reach of one.
func (f *finder) around(columns []int, column int) []int {
	return inReach(columns, func(j int) int { return j }, column, f.reach)
}

// A ranking is some columns in an order other than the table's.
type ranking struct {
	order   []int
	columns []int // sorted
	place   []int // of each in the order
}

func (f *finder) newRanking(order []int) *ranking {
	r := &ranking{order: order, columns: distinct(order), place: make([]int, len(f.columns))}
	for place, j := range order {
		r.place[j] = place
	}
	return r
}

// rankedAround returns the columns of a ranking that lie within reach of one, in its order.
func (f *finder) rankedAround(r *ranking, column int) []int {
	near := slices.Clone(f.around(r.columns, column))
	for k, j := range near {
		near[k] = r.place[j]
	}
	slices.Sort(near)
	for k, place := range near {
		near[k] = r.order[place]
	}
	return near
}

// neighbours returns at most some of the columns, those nearest to one of them, without that one.
// It is for searches among three columns or more, which cannot afford all that are within reach.
func neighbours(columns []int, place, most int) []int {
	from := max(0, min(place-most/2, len(columns)-most-1))
	to := min(len(columns), from+most+1)
	return append(columns[from:place:place], columns[place+1:to]...)
}

// A vicinity is a set of the columns within reach of one. It ignores any other.
type vicinity struct {
	first int // word of the whole table's bitset
	words bitset
}

func (f *finder) newVicinity(column int) vicinity {
	first, last := max(0, column-f.reach)/64, min(len(f.columns), column+f.reach)/64
	return vicinity{first, make(bitset, last-first+1)}
}

func (v vicinity) covers(column int) bool {
	return column/64 >= v.first && column/64 < v.first+len(v.words)
}
func (v vicinity) has(column int) bool { return v.covers(column) && v.words.has(column-64*v.first) }

func (v vicinity) add(column int) {
	if v.covers(column) {
		v.words.add(column - 64*v.first)
	}
}

func (v vicinity) addAll(other vicinity) {
	for word := max(v.first, other.first); word < min(v.first+len(v.words), other.first+len(other.words)); word++ {
		v.words[word-v.first] |= other.words[word-other.first]
	}
}
