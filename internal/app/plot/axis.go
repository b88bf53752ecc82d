// Package plot counts rows into bins, for the dashboard's charts and for a PNG
// file of any number of points.
package plot

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/ebb-sampler/ebb/pkg/table"
)

const (
	maxLevels = 12    // of a category, the last of which stands for all the rare ones
	judged    = 4096  // values whose quantiles decide what is an outlier
	largest   = 1e300 // beyond which a range's width could overflow
)

// An Axis cuts the usual values of a column into bins of equal width.
type Axis struct {
	Name  string `json:"name"`
	Bins  int    `json:"bins"`
	Ticks []Tick `json:"ticks"`
	// Levels says that each bin is a category, and has a tick.
	Levels bool `json:"levels"`

	low, width float64
	slots      []int // the bin of each level
}

// A Tick is a label, at a share of the way along its axis.
type Tick struct {
	At   float64 `json:"at"`
	Text string  `json:"text"`
}

// Column describes column j of any rows, those of unnamed points too.
func Column(s *table.Schema, j int) *table.Column {
	switch {
	case s.Element == table.Int8:
		return &table.Column{Name: s.Name(j), Kind: table.Integer}
	case s.IsPoints():
		return &table.Column{Name: s.Name(j), Kind: table.Real, Decimals: table.AllDecimals}
	}
	return &s.Columns[j]
}

// Columns returns the first columns that are worth drawing, at most limit: all
// but identifiers.
func Columns(s *table.Schema, limit int) (columns []int) {
	for j, width := 0, s.Width(); j < width && len(columns) < limit; j++ {
		if Column(s, j).Kind != table.Identifier {
			columns = append(columns, j)
		}
	}
	return columns
}

// Pair returns the two of those columns that are drawn unless others are asked
// for: the first reals, or what comes closest. One column is returned twice.
func Pair(s *table.Schema, columns []int) [2]int {
	preferred := []table.Kind{table.Real, table.Integer, table.Duration, table.Date, table.Category, table.Boolean}
	ranked := slices.SortedStableFunc(slices.Values(columns), func(a, b int) int {
		return cmp.Compare(slices.Index(preferred, Column(s, a).Kind), slices.Index(preferred, Column(s, b).Kind))
	})
	return [2]int{ranked[0], ranked[min(1, len(ranked)-1)]}
}

// NewAxis returns an axis for cells like these. A number or a date gets at
// most the bins asked for, each with equally many of the values it can take.
func NewAxis(c *table.Column, cells []float64, bins int) *Axis {
	if c.HasLevels() {
		return levelAxis(c, cells)
	}
	low, high := usualRange(cells)
	margin := float64((high - low) * 0.04)
	if margin < 1e-290 || margin < math.Abs(high)*1e-15 {
		margin = max(1, c.Step(), math.Abs(low)/10)
	}
	low, high = low-margin, high+margin
	a := &Axis{Name: Clip(c.Name), Bins: bins, low: low, width: (high - low) / float64(bins)}
	if step := c.Step(); step > a.width/50 && max(-low, high) < step*1e15 {
		first := math.Ceil(low / step)
		values := max(1, math.Floor(high/step)-first+1)
		each := math.Ceil(values / float64(bins))
		a.Bins, a.low, a.width = int(math.Ceil(values/each)), (first-0.5)*step, each*step
	}
	a.Ticks = a.ticks(c)
	return a
}

// usualRange returns the range of the cells, without blanks and far outliers.
func usualRange(cells []float64) (low, high float64) {
	low, high = largest, -largest
	var some []float64
	for _, v := range cells {
		if v < low {
			low = max(v, -largest)
		}
		if v > high {
			high = min(v, largest)
		}
	}
	if low > high {
		return 0, 0
	}
	for i := 0; i < len(cells); i += len(cells)/judged + 1 {
		if math.Abs(cells[i]) <= largest {
			some = append(some, cells[i])
		}
	}
	if slices.Sort(some); len(some) > 0 {
		first, last := some[len(some)/100], some[len(some)-1-len(some)/100]
		if reach := float64((last - first) / 2); reach > 0 {
			return max(low, first-reach), min(high, last+reach)
		}
	}
	return low, high
}

// ticks returns a few round values.
func (a *Axis) ticks(c *table.Column) []Tick {
	length := float64(a.width * float64(a.Bins))
	unit, most := 1.0, 6.0
	switch c.Kind {
	case table.Duration:
		unit, most = max(c.Step(), DurationUnit(length)), 4
	case table.Date:
		unit, most = max(1, c.Step()), 3 // dates are long
	}
	step := unit * RoundStep(max(length/most, c.Step())/unit)
	ticks := []Tick{}
	for i := 0.0; i <= most; i++ {
		v := float64((math.Ceil(a.low/step) + i) * step)
		if at := a.Place(v); at >= 0 && at <= 1 {
			text := strconv.FormatFloat(v+0, 'g', 10, 64)
			if c.Kind == table.Date || c.Kind == table.Duration {
				text = c.Format(v)
			}
			ticks = append(ticks, Tick{at, text})
		}
	}
	return ticks
}

// DurationUnit returns the seconds in the unit by which an axis of some length is marked.
func DurationUnit(length float64) float64 {
	for _, unit := range [...]float64{86400, 3600, 60} {
		if length >= 3*unit {
			return unit
		}
	}
	return 1
}

// RoundStep returns the least of 1, 2 and 5 times a power of ten that is rough or more.
func RoundStep(rough float64) float64 {
	for exponent := -307; exponent < 308; exponent++ {
		for _, digit := range [...]float64{1, 2, 5} {
			if step := digit * math.Pow10(exponent); step >= rough {
				return step
			}
		}
	}
	return rough
}

// levelAxis gives the most frequent levels a bin each, in their own order.
func levelAxis(c *table.Column, cells []float64) *Axis {
	counts, shown := make([]int, len(c.Levels)), make([]int, len(c.Levels))
	for _, v := range cells {
		if !math.IsNaN(v) {
			counts[int(v)]++
		}
	}
	for level := range shown {
		shown[level] = level
	}
	if len(shown) > maxLevels {
		slices.SortStableFunc(shown, func(a, b int) int { return cmp.Compare(counts[b], counts[a]) })
		shown = slices.Sorted(slices.Values(shown[:maxLevels-1]))
	}
	a := &Axis{Name: Clip(c.Name), Bins: max(1, min(len(c.Levels), maxLevels)), Ticks: []Tick{}, Levels: true}
	a.slots = slices.Repeat([]int{a.Bins - 1}, len(c.Levels))
	for slot, level := range shown {
		a.slots[level] = slot
		a.Ticks = append(a.Ticks, Tick{a.Place(float64(level)), Clip(c.Levels[level])})
	}
	if rare := len(c.Levels) - len(shown); rare > 0 {
		a.Ticks = append(a.Ticks, Tick{1 - 0.5/maxLevels, strconv.Itoa(rare) + " others"})
	}
	return a
}

// Clip cuts a name or a level to the length of a label.
func Clip(text string) string { return ClipTo(text, 60) }

// ClipTo shortens text to n characters.
func ClipTo(text string, n int) string {
	if runes := []rune(text); len(runes) > n {
		return string(runes[:n-1]) + "…"
	}
	return text
}

// Place returns the share of the way along the axis at which a cell lies. It is
// NaN for a blank, and outside [0, 1) for an outlier.
func (a *Axis) Place(v float64) float64 {
	if a.Levels && !math.IsNaN(v) {
		return (float64(a.slots[int(v)]) + 0.5) / float64(a.Bins)
	}
	return (v - a.low) / (a.width * float64(a.Bins))
}

// bin returns the bin of a cell, or -1 if it has none.
func (a *Axis) bin(v float64) int {
	if at := a.Place(v); at >= 0 && at < 1 {
		return min(int(at*float64(a.Bins)), a.Bins-1)
	}
	return -1
}
