package quality

import (
	"cmp"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/columns/labels"
	"github.com/ebb-sampler/ebb/internal/lists"
	"github.com/ebb-sampler/ebb/pkg/table"
)

const (
	maxNamedLevels = 12
	tailShare      = 0.004 // of the rows at each end, which must not squeeze the rest into one bin
)

// A Scale is the axis on which a column is drawn. It names no level that few subjects
// share, and its ends are not real extremes.
type Scale struct {
	// Column has the name, the kind and the spelling of the cells.
	Column table.Column
	// Levels are those that have a bin each, "" being a blank. A last bin holds any Others.
	Levels []string
	Others int
	// Numbers have bins of equal width from Low to High, and their tails in the end bins.
	Low, High float64
	Bins      int
}

// IsLevels reports whether the bins are levels.
func (s *Scale) IsLevels() bool { return s.Column.HasLevels() }

// placer returns a function that gives where a row lies: the bin of a level, a number within the ends, or NaN.
func (s *Scale) placer(c *column, side int) func(row int) float64 {
	if !c.isCategory() {
		return func(row int) float64 { return min(max(c.at(side, row), s.Low), s.High) }
	}
	bins := make([]float64, len(c.Levels))
	for l, level := range c.Levels {
		if bins[l] = float64(slices.Index(s.Levels, level)); bins[l] < 0 {
			bins[l] = float64(len(s.Levels))
		}
	}
	return func(row int) float64 { return bins[int(c.at(side, row))] }
}

func (f *Figures) scale(c *column, worstFirst bool) Scale {
	s := Scale{Column: *describedAs(c.frames[0].Schema, c.index[0])}
	if s.Column.Name, s.Column.Kind, s.Column.Levels = c.Name, c.Kind, nil; f.Points {
		s.Column.Decimals = table.AllDecimals
	}
	if c.isCategory() {
		f.chooseLevels(&s, c, worstFirst)
	} else {
		f.chooseBins(&s, c)
	}
	return s
}

// chooseLevels takes the commonest levels, or those whose shares differ most.
func (f *Figures) chooseLevels(s *Scale, c *column, worstFirst bool) {
	weight := func(l int) float64 {
		if worstFirst && len(c.Levels) > maxNamedLevels {
			return math.Abs(math.Sqrt(c.Shares[0][l]) - math.Sqrt(c.Shares[1][l]))
		}
		return max(c.Shares[0][l], c.Shares[1][l])
	}
	order := lists.Order(len(c.Levels), func(l, m int) int { return cmp.Compare(weight(m), weight(l)) })
	for _, l := range order[:min(len(order), 2*maxNamedLevels)] {
		if len(s.Levels) < maxNamedLevels && f.mayName(c, float64(l)) {
			s.Levels = append(s.Levels, c.Levels[l])
		}
	}
	labels.InCalendarOrder(s.Levels, func(level string) string { return level })
	s.Others = len(c.Levels) - len(s.Levels)
	s.Bins = len(s.Levels) + min(s.Others, 1)
}

// chooseBins rounds the ends outwards to a bin's width, which is a power of two.
func (f *Figures) chooseBins(s *Scale, c *column) {
	low, high := math.Inf(1), math.Inf(-1)
	for side := range 2 {
		if from, to, ok := f.innerRange(c, side); ok {
			low, high = min(low, from), max(high, to)
		}
	}
	if low > high {
		low, high = 0, 0
	}
	most := min(max(1.5*math.Sqrt(float64(f.Sizes[0])), 12), 44)
	span := cmp.Or(high/most-low/most, math.Abs(low)/8, 1)
	step := s.Column.Step()
	if step < span/64 || step == 0 {
		step = math.Exp2(math.Ceil(math.Log2(span)))
	}
	// The same number of a column's steps go in each bin, and none lies on an edge.
	width := step * math.Exp2(max(math.Ceil(math.Log2(span/step)), 0))
	half := min(s.Column.Step(), width) / 2
	s.Low = width*math.Floor((low+half)/width) - half
	s.Bins = int(min(high/width-s.Low/width, 2*most)) + 1
	s.High = s.Low + float64(s.Bins)*width
}

// innerRange returns the numbers that enough subjects of a side reach, from each end.
func (f *Figures) innerRange(c *column, side int) (low, high float64, ok bool) {
	var rows []int
	for i := 0; i < c.rows(side); i += c.rows(side)/maxTestedRows + 1 {
		if !math.IsNaN(c.at(side, i)) {
			rows = append(rows, i)
		}
	}
	slices.SortFunc(rows, func(i, k int) int { return cmp.Compare(c.at(side, i), c.at(side, k)) })
	reach := func() (float64, bool) {
		counter := f.counter(side, c)
		for k, i := range rows {
			if counter.Add(i); counter.Enough() && float64(k) >= math.Floor(tailShare*float64(len(rows))) {
				return c.at(side, i), true
			}
		}
		return 0, false
	}
	low, ok = reach()
	slices.Reverse(rows)
	high, _ = reach()
	return min(low, high), max(low, high), ok
}
