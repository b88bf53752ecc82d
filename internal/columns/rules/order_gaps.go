package rules

import (
	"math"

	"github.com/ebb-sampler/ebb/internal/lists"
	"github.com/ebb-sampler/ebb/internal/portable"
)

// areComparable reports whether two columns of numbers seem to measure one thing. They rise
// together, they come close to each other away from 0, and a count sometimes equals a fraction.
func (f *finder) areComparable(low, high int, gaps []float64) bool {
	a, b := f.grid[low], f.grid[high]
	near, centre := max(a, b, quantile(gaps, 0.5)/5), mean(f.sample[low])
	ties, closes, covariance := 0, 0, 0.0
	for k, v := range f.sample[low][:min(len(f.rows), pairRows)] {
		gap := f.sample[high][k] - v
		if isBlank(gap) {
			continue
		}
		covariance += float64((v - centre) * f.sample[high][k])
		if v != 0 && gap >= 0 && gap <= near {
			closes++
		}
		if v != 0 && gap == 0 {
			ties++
		}
	}
	// Where an order has exceptions, it must matter to many rows.
	touches := closes > 0 || len(gaps) < 100
	if gaps[0] < 0 {
		touches = closes > len(gaps)/100
	}
	return covariance > 0 && touches && ((a == 1) == (b == 1) || ties > len(gaps)/20)
}

// endsAtZero tells a near order from the tail of a correlation: far more gaps lie just
// above 0 than just below it.
func (f *finder) endsAtZero(low, high int) bool {
	lows, highs := f.sample[low][:min(len(f.rows), pairRows)], f.sample[high]
	var wrong []float64
	for k, v := range lows {
		if v > highs[k] {
			wrong = append(wrong, highs[k]-v)
		}
	}
	depth, near := -median(wrong), 0
	for k, v := range lows {
		if gap := highs[k] - v; gap < depth && gap >= 0 {
			near++
		}
	}
	return near >= 20*(len(wrong)-len(wrong)/2)
}

// boundGap makes an order strict if it never ties. It keeps the least and the greatest gap
// if many subjects share them, so that they are limits and not just the ends of a tail.
func (f *finder) boundGap(e *entry, gaps []float64) {
	o := e.Order
	step := min(o.low.Step(), o.high.Step())
	least, most := math.Inf(1), 0.0
	atLeast, atMost := f.table.NewCounter(o.Low, o.High), f.table.NewCounter(o.Low, o.High)
	var rowsAtLeast, rowsAtMost float64
	for i := range f.table.Frame.Rows {
		gap := f.table.Frame.At(i, o.High) - f.table.Frame.At(i, o.Low)
		if !(gap >= 0) {
			continue
		}
		if gap < least-step/2 {
			least, rowsAtLeast = gap, 0
			atLeast.Reset()
		}
		if gap > most+step/2 {
			most, rowsAtMost = gap, 0
			atMost.Reset()
		}
		if gap <= least+step/2 {
			rowsAtLeast++
			atLeast.Add(i)
		}
		if gap >= most-step/2 {
			rowsAtMost++
			atMost.Add(i)
		}
	}
	o.Strict = least > 0
	// Were the gap's law to go on, about as many rows would lie one step further.
	pile := 2 * needed(1) / f.weight
	if e.Near || step == 0 || most-least < step/2 {
		return
	}
	widest := quantile(lists.SortedFilled(f.sample[o.High][:f.screen]), 1) - quantile(lists.SortedFilled(f.sample[o.Low][:f.screen]), 0)
	tidy := func(gap float64) float64 { return portable.Significant(portable.Mul(math.Round(gap/step), step), 12) }
	if atLeast.Enough() && rowsAtLeast >= pile/2 {
		o.Least = tidy(least)
	}
	if o.Least == 0 && o.low.HasDay() {
		o.Least = f.leastYears(o, least, pile)
	}
	if atMost.Enough() && rowsAtMost >= pile && most < 3*quantile(gaps, 0.75) && most < widest {
		o.Most = tidy(most)
	}
}

// leastYears returns the whole years in the least gap between two dates, if many subjects are within
// three months of that, as people are who were hired at 18. Otherwise it returns 0.
func (f *finder) leastYears(o *order, least, pile float64) float64 {
	years := math.Floor((least + day) / julianYear)
	floor, rows, subjects := math.Floor(years*julianYear/day)*day, 0.0, f.table.NewCounter(o.Low, o.High)
	for i := 0; i < f.table.Frame.Rows && floor > 0; i++ {
		if f.table.Frame.At(i, o.High)-f.table.Frame.At(i, o.Low) < floor+year/4 {
			rows++
			subjects.Add(i)
		}
	}
	if floor > least || rows < pile || !subjects.Enough() {
		return 0
	}
	return floor
}
