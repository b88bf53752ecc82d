package rules

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// A relation is a set of columns that a formula ties, with the ways to solve it for one of them.
type relation struct {
	columns []int // sorted
	gives   []int // the columns that the others give about as precisely as they are written
	ways    []way // the best first
	cost    float64
	isSure  bool     // that every new row keeps it
	stated  *formula // if it is the user's, which has no ways
}

// A way is a formula that fits the sample.
type way struct {
	entry *entry
	guess *guess
	cost  float64 // is lower for a plainer and surer formula
	rank  float64 // is lower for a better way to solve one relation
}

func byRank(a, b way) int { return cmp.Compare(a.rank, b.rank) }

// urgency is what is lost if a relation cannot be solved in its best way. A sum loses
// nothing, and a near rule must not displace a sure one.
func (r *relation) urgency() float64 {
	switch {
	case len(r.ways) == 0 || r.ways[0].entry.Broken > 0.02:
		return -2
	case r.ways[0].entry.Formula.Of.isSum():
		return -1
	case len(r.ways) == 1:
		return math.Inf(1)
	}
	return max(0, r.ways[1].rank-r.ways[0].rank)
}

// findFormulas chooses relations that do not follow from each other, the plainest first.
// Then it solves each for a column of its own, so that a row can be computed from its free cells.
func (f *finder) findFormulas() {
	columns := f.those(isQuantity)
	var chosen []*relation
	for _, e := range f.found {
		if f.decided[e.columns[len(e.columns)-1]] == e {
			chosen = append(chosen, &relation{columns: distinct(e.columns), gives: e.columns[len(e.columns)-1:], isSure: !e.Near, stated: e.Formula})
		}
	}
	short, long := f.guessFormulas(columns)
	short = append(short, f.guessSums(columns)...)
	f.guesses = slices.Concat(short, long)
	for _, guesses := range [][]guess{short, long} {
		for _, r := range f.relations(guesses, func(some []int) bool { return follows(some, chosen) }) {
			if !follows(r.columns, chosen) {
				chosen = append(chosen, r)
			}
		}
	}
	chosen = f.findClamps(chosen)
	f.each(len(chosen), func(f *finder, k int) { f.sharpenAll(chosen[k]) })
	slices.SortStableFunc(chosen, func(a, b *relation) int { return cmp.Compare(b.urgency(), a.urgency()) })
	var left []*relation
	for _, r := range chosen {
		if !f.solve(r) {
			left = append(left, r)
		}
	}
	f.keepUnsolved(left)
	f.chosen = chosen
}

func (f *finder) sharpenAll(r *relation) {
	for k, w := range r.ways {
		r.ways[k] = f.sharpen(w)
	}
	slices.SortStableFunc(r.ways, byRank)
}

// relations fits the guesses whose columns are not known to be tied, and groups them. The cheapest come first.
func (f *finder) relations(guesses []guess, known func(columns []int) bool) (relations []*relation) {
	index := make(map[string]*relation)
	for _, w := range f.fitGuesses(guesses, known) {
		columns := w.guess.columns()
		key := fmt.Sprint(columns)
		if index[key] == nil {
			index[key] = &relation{columns: columns, cost: w.cost}
			relations = append(relations, index[key])
		}
		index[key].ways, index[key].cost = append(index[key].ways, w), min(index[key].cost, w.cost)
	}
	for _, r := range relations {
		slices.Reverse(r.ways) // so that of two as good, the later column is the result
		slices.SortStableFunc(r.ways, byRank)
		solved := make(map[int]bool)
		r.ways = slices.DeleteFunc(r.ways, func(w way) bool {
			again := solved[w.entry.Formula.Result]
			solved[w.entry.Formula.Result] = true
			return again
		})
		for _, w := range r.ways {
			if r.isTight(w) || len(w.entry.Formula.Rounded) == 0 && f.pins(r.ways[0].entry, w.entry.Formula.Result) {
				r.gives = append(r.gives, w.entry.Formula.Result)
			}
		}
	}
	slices.SortStableFunc(relations, func(a, b *relation) int { return cmp.Compare(a.cost, b.cost) })
	return relations
}

// follows reports whether known relations give one of some columns from the rest.
func follows(columns []int, known []*relation) bool {
	for place, wanted := range columns {
		have := slices.Delete(slices.Clone(columns), place, place+1)
		for size := 0; size < len(have); {
			size = len(have)
			for _, r := range known {
				lacks := func(j int) bool { return !slices.Contains(have, j) }
				if k := slices.IndexFunc(r.columns, lacks); k >= 0 && !slices.ContainsFunc(r.columns[k+1:], lacks) && slices.Contains(r.gives, r.columns[k]) {
					have = append(have, r.columns[k])
				}
			}
		}
		if slices.Contains(have, wanted) {
			return true
		}
	}
	return false
}
