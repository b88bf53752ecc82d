package rules

import (
	"cmp"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/lists"
)

// An orderSearch finds the orders of a table, less those that follow from others.
type orderSearch struct {
	*finder
	null       [][]float64
	ranges     []span     // of each column there
	below      []vicinity // for each column, those that are known not to exceed it
	filled     []bitset   // the rows of the sample in which it has a value
	candidates float64
}

// findOrders takes the columns from the lowest up, and tries the nearest below each first.
// An order that follows from two others is then known before its turn.
func (f *finder) findOrders() {
	columns := slices.DeleteFunc(f.those(isQuantity), func(j int) bool { // a copy has the orders of its source
		return f.decided[j] != nil && f.decided[j].Formula != nil && len(f.decided[j].Formula.Of) == 1 && !f.decided[j].Near
	})
	s := orderSearch{
		finder: f, null: f.nullTable(), ranges: make([]span, len(f.columns)),
		below: make([]vicinity, len(f.columns)), filled: make([]bitset, len(f.columns)),
		candidates: float64(len(columns)) * float64(len(columns)),
	}
	means := make([]float64, len(f.columns))
	for _, j := range columns {
		s.below[j], s.filled[j] = f.newVicinity(j), f.rowsWhere(j, func(v float64) bool { return !isBlank(v) })
		means[j], s.ranges[j] = mean(f.sample[j]), rangeOf(s.null[j])
	}
	slices.SortStableFunc(columns, func(a, b int) int { return cmp.Compare(means[a], means[b]) })
	for _, e := range f.found {
		if e.Order != nil && s.filled[e.Order.Low] != nil && s.filled[e.Order.High] != nil {
			s.record(e.Order.Low, e.Order.High)
		}
	}
	stated, ranked := len(f.found), f.newRanking(columns)
	for place, high := range columns {
		if f.stopped() {
			break
		}
		for _, low := range slices.Backward(f.rankedAround(ranked, high)) {
			if ranked.place[low] < place && !s.below[high].has(low) && !s.below[low].has(high) && !s.try(low, high) {
				s.try(high, low) // as blanks and strays can mislead a mean
			}
		}
	}
	f.findSumOrders(f.found[stated:])
}

// rowsWhere returns the rows of the sample whose cell in a column passes a test.
func (f *finder) rowsWhere(column int, passes func(float64) bool) bitset {
	rows := newBitset(len(f.rows))
	for k, v := range f.sample[column] {
		if passes(v) {
			rows.add(k)
		}
	}
	return rows
}

func mean(cells []float64) float64 {
	sum, n := 0.0, 0.0
	for _, v := range cells {
		if !isBlank(v) {
			sum, n = sum+v, n+1
		}
	}
	return sum / n
}

// rangeOf returns the least and the greatest cell. They cross if all are blank.
func rangeOf(cells []float64) span {
	r := span{math.Inf(1), math.Inf(-1)}
	for _, v := range cells {
		if !isBlank(v) {
			r = span{min(r.lo, v), max(r.hi, v)}
		}
	}
	return r
}

func (s *orderSearch) record(low, high int) {
	s.below[high].add(low)
	if s.filled[high].shared(s.filled[low]) == s.filled[high].shared(s.filled[high]) {
		s.below[high].addAll(s.below[low])
	}
}

// try keeps an order if it holds, and reports whether it does.
func (s *orderSearch) try(low, high int) bool {
	a, b := &s.columns[low], &s.columns[high]
	if isDate(a) != isDate(b) || !looksOrdered(s.sample[low][:s.screen], s.sample[high][:s.screen]) ||
		a.HasDay() != b.HasDay() || a.Prefix != b.Prefix || a.Suffix != b.Suffix {
		return false
	}
	var null count
	if s.ranges[low].hi > s.ranges[high].lo {
		null = countOrdered(s.null[low], s.null[high])
	}
	// Under 2% by chance, the ranges alone all but keep the order.
	const leastChance = 0.02
	chance := null.rate()
	if null.broken == 0 && s.alwaysOrdered(low, high) {
		s.record(low, high)
	}
	if chance < leastChance || !s.isNoAccident(count{rows: s.table.Frame.Rows}, chance, s.candidates) {
		return false
	}
	// A flag that is mostly below a count only rises with it.
	isFlag := s.grid[low] == 1 && s.ranges[low].hi-s.ranges[low].lo <= 1
	if isFlag && !s.alwaysOrdered(low, high) || !s.endsAtZero(low, high) {
		return false
	}
	gaps := s.gaps(low, high)
	if len(gaps) == 0 || !isDate(a) && !s.areComparable(low, high, gaps) {
		return false
	}
	e := &entry{Order: &order{Low: low, High: high}}
	s.prepare(e)
	c, holds := s.verify(e)
	if !holds || !s.isNoAccident(c, chance, s.candidates) {
		return false
	}
	s.boundGap(e, gaps)
	s.prepare(e)
	s.found = append(s.found, e)
	s.record(low, high)
	return true
}

// countOrdered counts the rows that have both cells, and those in which low exceeds high.
func countOrdered(low, high []float64) (c count) {
	for i, v := range low {
		var kept, broken int // and not one switch, so that there is no branch to mispredict
		if v <= high[i] {
			kept = 1
		}
		if v > high[i] {
			broken = 1
		}
		c = count{c.rows + kept + broken, c.broken + broken}
	}
	return c
}

func (f *finder) alwaysOrdered(low, high int) bool {
	for k, v := range f.sample[low] {
		if v > f.sample[high][k] {
			return false
		}
	}
	return true
}

// looksOrdered gives up as soon as clearly too many rows are out of order.
func looksOrdered(low, high []float64) bool {
	wrong := 0
	for k, v := range low {
		if v > high[k] {
			wrong++
			if wrong > 4+k/12 {
				return false
			}
		}
	}
	return true
}

// gaps returns the differences in the first rows of the sample, sorted.
func (f *finder) gaps(low, high int) []float64 {
	gaps := make([]float64, min(len(f.rows), pairRows))
	for k := range gaps {
		gaps[k] = f.sample[high][k] - f.sample[low][k]
	}
	return lists.SortedFilled(gaps)
}
