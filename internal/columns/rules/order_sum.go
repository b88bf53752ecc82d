package rules

import (
	"cmp"
	"slices"
)

// findSumOrders grows each order between numbers into a bound on a sum, as
// total >= fare + tip + tolls, where that sum makes up most of the column.
func (f *finder) findSumOrders(orders []*entry) {
	var parts []int
	means := make([]float64, len(f.columns))
	for _, j := range f.those(isQuantity) {
		means[j] = mean(f.sample[j][:f.screen])
		if !isDate(&f.columns[j]) && means[j] > 0 && !slices.ContainsFunc(f.sample[j], func(v float64) bool { return v < 0 }) {
			parts = append(parts, j)
		}
	}
	grown := make([]*entry, len(f.columns))
	for _, e := range orders {
		low, high := e.Order.Low, e.Order.High
		place := slices.Index(parts, high)
		if place < 0 || grown[high] != nil || f.decided[high] != nil || !slices.Contains(parts, low) || f.stopped() {
			continue
		}
		others := neighbours(parts, place, 32)
		slices.SortStableFunc(others, func(a, b int) int { return cmp.Compare(means[b], means[a]) })
		if sum := f.growSum(e, others, means); sum != nil {
			*e, grown[high] = *sum, e
		}
	}
	orders = slices.Clone(orders)
	f.found = slices.DeleteFunc(f.found, func(e *entry) bool { // as no part exceeds a sum
		return e.Order != nil && slices.Contains(orders, e) && grown[e.Order.High] != nil && !grown[e.Order.High].Near &&
			slices.Contains(grown[e.Order.High].columns, e.Order.Low)
	})
}

// growSum adds the largest parts first, for as long as the bound holds as well as the order did.
func (f *finder) growSum(start *entry, others []int, means []float64) (best *entry) {
	low, high := start.Order.Low, start.Order.High
	sum, rest := cell(low), means[high]-means[low]
	already := f.countSample(start, f.screen).broken
	for _, j := range others {
		a, b := &f.columns[j], &f.columns[high]
		if j == low || means[j] < rest/20 || means[j] > rest || (f.grid[j] == 1) != (f.grid[high] == 1) || a.Prefix != b.Prefix || a.Suffix != b.Suffix {
			continue
		}
		e := &entry{Formula: &formula{Result: high, Of: sum.with('+', cell(j)), Fit: atLeast}}
		if !f.prepare(e) || f.countSample(e, f.screen).broken > already || slices.ContainsFunc(e.columns[:len(e.columns)-1], func(k int) bool {
			return f.feeds.reaches(high, k)
		}) {
			continue
		}
		c, holds := f.verify(e)
		if holds && e.Near == start.Near && e.Broken <= 2*start.Broken &&
			f.isNoAccident(c, f.countShuffled(e, j).rate(), float64(len(means))*float64(len(others))) {
			best, sum, rest = e, e.Formula.Of, rest-means[j]
		}
	}
	if rest > means[high]/4 {
		return nil
	}
	return best
}
