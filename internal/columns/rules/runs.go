package rules

import (
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/lists"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// A run is rows that follow each other in the order of one column, and share their cell in another.
type run struct {
	cell   float64
	of     span  // the first column's cells
	values int   // how many of those differ
	rows   []int // of the table
}

// A sorting is some rows of the table in the order of one quantity, without those where it is blank.
type sorting struct {
	of   int
	rows []int
}

func (f *finder) sortBy(of int, rows []int) sorting {
	value := func(i int) float64 { return f.table.Frame.At(i, of) }
	s := sorting{of, slices.DeleteFunc(slices.Clone(rows), func(i int) bool { return isBlank(value(i)) })}
	lists.SortBy(s.rows, value)
	return s
}

func (f *finder) sortAllBy(of int) sorting { return f.sortBy(of, lists.UpTo[int](f.table.Frame.Rows)) }

// runs returns the runs of a column. It returns none if one value of the quantity has two cells,
// or as soon as a test refuses the runs so far. They are good until the next call.
func (f *finder) runs(s sorting, column int, suit func([]run) bool) []run {
	runs, first := f.spareRuns[:0], 0
	defer func() { f.spareRuns = runs }()
	for k, i := range s.rows {
		x, v := f.table.Frame.At(i, s.of), f.table.Frame.At(i, column)
		if isBlank(v) {
			continue
		}
		if n := len(runs); n == 0 || runs[n-1].cell != v {
			if n > 0 && runs[n-1].of.hi == x {
				return nil
			}
			if runs, first = append(runs, run{cell: v, of: span{x, x}, values: 1}), k; !suit(runs) {
				return nil
			}
		}
		last := &runs[len(runs)-1]
		if x > last.of.hi {
			last.of.hi, last.values = x, last.values+1
		}
		last.rows = s.rows[first : k+1]
	}
	return runs
}

// cutBetween returns where a threshold lies that has one value below it and another on or above it.
// It is the roundest value between them, or the one after if that is the lower of the two.
func cutBetween(c *table.Column, under, over float64) float64 {
	middle, cut := under+(over-under)/2, over
	var grids []float64
	if isDate(c) || c.Kind == table.Duration {
		grids = []float64{day, hour, halfHour, minute}
	}
	for power := math.Ceil(portable.Log(max(math.Abs(under), math.Abs(over)))/math.Ln10) + 1; len(grids) < 40; power-- {
		grids = append(grids, portable.Pow(10, power), portable.Pow(10, power)/2)
	}
	if c.HasDay() && monthStart(c.Wall(over), 1, 0) >= c.Wall(under) {
		middle = c.FromWall(monthStart(c.Wall(over), 1, 0))
	}
	offset := 0.0
	if isDate(c) {
		offset = c.Wall(middle) - middle
	}
	for _, grid := range grids {
		if v := c.Round(portable.Significant(float64(math.Round((middle+offset)/grid)*grid), 15) - offset); under <= v && v <= over {
			cut = v
			break
		}
	}
	if cut == under {
		return above(c, cut)
	}
	return cut
}
