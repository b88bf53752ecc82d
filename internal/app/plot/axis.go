// Package plot counts rows into bins, for the dashboard's charts and for a PNG
// file of any number of points.
package plot

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/ebb-sampler/ebb/internal/columns/labels"
	"github.com/ebb-sampler/ebb/internal/lists"
	"github.com/ebb-sampler/ebb/pkg/table"
)

const (
	maxLevels = 12    // of a category, the last of which stands for all the rare ones
	judged    = 4096  // values whose quantiles decide what is an outlier
	largest   = 1e300 // beyond which a range's width could overflow
)

// The room for a text, in Latin letters.
const (
	levelRoom = 16
	NameRoom  = 32  // for a column's name on an axis
	wholeRoom = 200 // for a name that may run over several lines
)

// An Axis cuts the usual values of a column into bins of equal width.
type Axis struct {
	Name    string `json:"name"`
	Whole   string `json:"whole"`   // what Name is short for
	Context string `json:"context"` // what the ticks leave out, such as their day
	Bins    int    `json:"bins"`
	Ticks   []Tick `json:"ticks"`
	// Levels says that each bin is a category, and has a tick.
	Levels bool `json:"levels"`

	low, width float64
	slots      []int // the bin of each level
}

// A Tick is a label, at a share of the way along its axis.
type Tick struct {
	At    float64 `json:"at"`
	Text  string  `json:"text"`
	Whole string  `json:"whole,omitempty"` // the level that Text is short for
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
	var a *Axis
	if c.HasLevels() {
		a = levelAxis(c, cells)
	} else {
		a = numberAxis(c, cells, bins)
	}
	a.Name, a.Whole = labels.Clip(c.Name, NameRoom), labels.Clip(c.Name, wholeRoom)
	return a
}

func numberAxis(c *table.Column, cells []float64, bins int) *Axis {
	low, high := usualRange(cells)
	margin := float64((high - low) * 0.04)
	if margin < 1e-290 || margin < math.Abs(high)*1e-15 {
		margin = max(1, c.Step(), math.Abs(low)/10)
	}
	low, high = low-margin, high+margin
	a := &Axis{Bins: bins, Ticks: []Tick{}, low: low, width: (high - low) / float64(bins)}
	if step := c.Step(); step > a.width/50 && max(-low, high) < step*1e15 {
		first := math.Ceil(low / step)
		values := max(1, math.Floor(high/step)-first+1)
		each := math.Ceil(values / float64(bins))
		a.Bins, a.low, a.width = int(math.Ceil(values/each)), (first-0.5)*step, each*step
	}
	a.mark(c)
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

// mark gives the axis a few round ticks.
func (a *Axis) mark(c *table.Column) {
	ticks, context := labels.Ticks(c, a.low, a.low+float64(a.width*float64(a.Bins)), 6)
	for _, t := range ticks {
		a.Ticks = append(a.Ticks, Tick{At: a.Place(t.Value), Text: t.Text})
	}
	a.Context = context
}

// levelAxis gives the most frequent levels a bin each, in their own order.
func levelAxis(c *table.Column, cells []float64) *Axis {
	counts, shown := make([]int, len(c.Levels)), lists.UpTo[int](len(c.Levels))
	for _, v := range cells {
		if !math.IsNaN(v) {
			counts[int(v)]++
		}
	}

	if len(shown) > maxLevels {
		slices.SortStableFunc(shown, func(a, b int) int { return cmp.Compare(counts[b], counts[a]) })
		shown = slices.Sorted(slices.Values(shown[:maxLevels-1]))
	}
	labels.InCalendarOrder(shown, func(level int) string { return c.Levels[level] })
	a := &Axis{Bins: max(1, min(len(c.Levels), maxLevels)), Ticks: []Tick{}, Levels: true}
	a.slots = slices.Repeat([]int{a.Bins - 1}, len(c.Levels))
	var names []string
	for slot, level := range shown {
		a.slots[level], names = slot, append(names, c.Levels[level])
	}
	if rare := len(c.Levels) - len(shown); rare > 0 {
		names = append(names, strconv.Itoa(rare)+" others")
	}
	for slot, text := range labels.Abbreviate(names, levelRoom) {
		a.Ticks = append(a.Ticks, Tick{(float64(slot) + 0.5) / float64(a.Bins), text, labels.Clip(names[slot], wholeRoom)})
	}
	return a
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
