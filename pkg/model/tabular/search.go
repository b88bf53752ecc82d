package tabular

import (
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/columns/marginal"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// A search looks for the anchors of one column, on some of the training rows.
type search struct {
	*dataset
	column  int
	curve   *marginal.Curve
	some    []int32 // rows whose cell is on the curve
	numbers []int   // the ordered columns that may be used, from the most closely related down
}

const (
	searchRows, leastSearchRows = 2000, 30
	maxTerms                    = 24
	maxLevelColumns             = 12
)

// findAnchors returns the anchors of a column among some others, the best first. With singles,
// it adds some that need one cell alone, for when few are given.
func (d *dataset) findAnchors(column int, others []int, singles bool) []anchor {
	m := d.table.Marginals[column]
	if !m.Ordered() || m.Rest == nil {
		return nil
	}
	s := &search{dataset: d, column: column, curve: m.Rest}
	for _, i := range d.training {
		if v := d.row(int(i))[column]; len(s.some) < searchRows && !math.IsNaN(v) && m.Atom(v) < 0 {
			s.some = append(s.some, i)
		}
	}
	if len(s.some) < leastSearchRows {
		return nil
	}
	var fits []anchor
	tried := 0
	for _, j := range others {
		if other := d.table.Marginals[j]; other.Ordered() && len(s.numbers) < maxTerms {
			s.numbers = append(s.numbers, j)
		} else if other.Column.HasLevels() && len(fits) < 4 && tried < maxLevelColumns {
			fits, tried = append(fits, s.byLevel(j)...), tried+1
		}
	}
	fits = s.closest(slices.Concat(fits, s.line(s.numbers, false), s.line(s.numbers, true)))
	fits = append(fits, s.sums(fits, maxSumTerms)...)
	if !singles {
		return fits
	}
	var alone []anchor
	for k := range min(2, len(s.numbers)) {
		alone = append(alone, s.closest(slices.Concat(s.line(s.numbers[k:k+1], false), s.line(s.numbers[k:k+1], true)))...)
	}
	return union(fits, append(alone, s.sums(alone, 1)...))
}

// line fits the column to others, or its logarithm to theirs. It leaves out those that
// would leave too few whole rows.
func (s *search) line(others []int, log bool) []anchor {
	keep := func(rows []int32, j int) []int32 {
		return slices.DeleteFunc(slices.Clone(rows), func(i int32) bool { v := s.row(int(i))[j]; return math.IsNaN(v) || log && v <= 0 })
	}
	rows, columns := keep(s.some, s.column), []int(nil)
	for _, j := range others {
		if log && (s.table.Marginals[j].Column.Kind == table.Date || s.table.Marginals[s.column].Column.Kind == table.Date) {
			continue
		}
		if whole := keep(rows, j); 10*len(whole) >= 7*len(s.some) && len(whole) >= 10*(len(columns)+1) {
			rows, columns = whole, append(columns, j)
		}
	}
	if len(columns) == 0 {
		return nil
	}
	values := func(j int) []float64 {
		all := make([]float64, len(rows))
		for k, i := range rows {
			all[k] = s.row(int(i))[j]
			if log {
				all[k] = portable.QuickLog(all[k])
			}
		}
		return all
	}
	var x [][]float64
	for _, j := range columns {
		x = append(x, values(j))
	}
	l := regress(values(s.column), x)
	a := anchor{Weights: l.weights, Intercept: l.intercept, Log: log}
	for _, k := range l.inputs {
		a.Columns = append(a.Columns, columns[k])
	}
	if len(a.Columns) == 0 || !portable.Finite(a.Intercept) {
		return nil
	}
	return []anchor{a}
}

// byLevel returns the anchor that is the column's usual value for each level of another,
// if that is close. A level with too few subjects gets the column's middle.
func (s *search) byLevel(j int) []anchor {
	rows := make([][]int32, len(s.table.Marginals[j].Column.Levels))
	for _, i := range s.training {
		if row := s.row(int(i)); !math.IsNaN(row[j]) && !math.IsNaN(row[s.column]) {
			rows[int(row[j])] = append(rows[int(row[j])], i)
		}
	}
	a, subjects := anchor{Columns: []int{j}}, s.newCounter(j, s.column)
	var distances []float64
	for _, same := range rows {
		subjects.Reset()
		sum, n := 0.0, float64(len(same))
		for _, i := range same {
			subjects.Add(int(s.source[i]))
			sum += s.curve.Middle(s.row(int(i))[s.column])
		}
		mean := s.curve.Cells() / 2
		if subjects.Enough() && n > 1 {
			mean = sum / n
		}
		for _, i := range same {
			distances = append(distances, math.Abs(s.curve.Middle(s.row(int(i))[s.column])-mean)*n/max(n-1, 1))
		}
		v, _ := s.curve.Value(mean)
		a.ByLevel = append(a.ByLevel, v)
	}
	// Where levels have few rows each, their means follow those rows too closely to be trusted unless they are very near.
	if len(distances) == 0 || len(distances) < 50*len(rows) && median(distances) > s.curve.Cells()/16 {
		return nil
	}
	return []anchor{a}
}

// distances returns how far each row's cell is from an anchor, as a share of the curve. It is 1 where there is no anchor.
func (s *search) distances(a *anchor) []float64 {
	all := make([]float64, len(s.some))
	for k, i := range s.some {
		row := s.row(int(i))
		all[k] = 1
		if value := a.value(row); !math.IsNaN(value) {
			all[k] = math.Abs(s.curve.Middle(row[s.column])-s.curve.Middle(value)) / s.curve.Cells()
		}
	}
	return all
}

// closest returns the two closest anchors that are close at all, with their scales set. With no anchor
// a cell is about a quarter of the curve from the middle.
func (s *search) closest(fits []anchor) (kept []anchor) {
	distances := make([]float64, len(fits))
	for k := range fits {
		distances[k] = median(s.distances(&fits[k]))
	}
	for limit := 0.12; len(fits) > 0 && len(kept) < 2; {
		k := slices.Index(distances, slices.Min(distances))
		if distances[k] > limit {
			break
		}
		s.setScale(&fits[k])
		kept, limit, distances[k] = append(kept, fits[k]), min(limit, 2*distances[k]), 2
	}
	return kept
}

// setScale finds the usual distance from an anchor, of the cells that are at none of its offsets.
func (s *search) setScale(a *anchor) {
	least := max(s.curve.Step/2, 1e-9*math.Abs(s.curve.Values[0]), 1e-300)
	var plain, relative []float64
	for _, i := range s.some {
		row := s.row(int(i))
		value := a.value(row)
		if !math.IsNaN(value) && !slices.ContainsFunc(a.Offsets, func(d float64) bool { return isAt(s.curve, row[s.column], value, d) }) {
			distance := min(math.Abs(row[s.column]-value), math.MaxFloat64/4) + least
			plain, relative = append(plain, portable.QuickLog(distance)), append(relative, portable.QuickLog(distance)-portable.QuickLog(math.Abs(value)+least))
		}
	}
	a.Scale = least
	if len(plain) < leastSearchRows/2 {
		return
	}
	_, logPlain, plainSpread := standardised(plain)
	_, logRelative, relativeSpread := standardised(relative)
	a.Scale, a.Relative = 1.5*portable.Exp(logPlain), relativeSpread < 0.98*plainSpread
	if a.Relative {
		a.Scale = 1.5 * portable.Exp(logRelative)
	}
}

// union returns the anchors of a, and those of b that add something to them.
func union(a, b []anchor) []anchor {
	for _, next := range b {
		columns := slices.Sorted(slices.Values(next.Columns))
		covers := func(have anchor) bool {
			return slices.Equal(slices.Sorted(slices.Values(have.Columns)), columns) &&
				(len(next.Offsets) == 0 || len(have.Offsets) > 0 && slices.Equal(have.Weights, next.Weights))
		}
		if !slices.ContainsFunc(a, covers) {
			a = append(a, next)
		}
	}
	return a
}
