// Package typed holds what the formats with types share: the type in which each
// column is stored, and the text that inference gets for a stored value.
package typed

import (
	"math"
	"strconv"
	"strings"

	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/internal/infer"
	"github.com/ebb-sampler/ebb/pkg/table/internal/scalar"
)

// A Type is how a format with types stores a column.
type Type int

// The types of column.
const (
	Text Type = iota
	Truth
	Whole
	Real
	Day
	Clock  // a time of day
	Moment // a day and a time, in the zone that [Zone] gives
	Span   // a duration
)

// Of returns the type in which a column is stored.
func Of(c *table.Column) Type {
	switch {
	case c.Quoted:
		return Text
	case c.IsTruth():
		return Truth
	case c.Kind == table.Integer, c.Numeric && (c.Kind == table.Category || c.Kind == table.Identifier):
		return Whole
	case c.Kind == table.Real:
		return Real
	case c.Kind == table.Duration:
		return Span
	case c.Kind != table.Date:
		return Text
	case !strings.Contains(c.Layout, "04"):
		return Day
	case !strings.Contains(c.Layout, "06"):
		return Clock
	}
	return Moment
}

// Integers returns the function that gives the integer for a cell that is neither
// text nor a real: 1 for true, days for a [Day], and microseconds for other times.
func Integers(c *table.Column) func(v float64) int64 {
	switch t := Of(c); {
	case c.HasLevels():
		levels := make([]int64, len(c.Levels))
		for i := range levels {
			levels[i] = Integer(c, float64(i))
		}
		return func(v float64) int64 { return levels[int(v)] }
	case c.Kind == table.Identifier:
		return func(v float64) int64 { return Integer(c, v) }
	case t == Whole:
		return func(v float64) int64 { return int64(v) }
	case t == Day:
		return func(v float64) int64 { return int64(math.Floor(c.Wall(v) / scalar.SecondsInDay)) }
	}
	return func(v float64) int64 {
		whole := math.Floor(v)
		return int64(whole)*1e6 + int64(math.Round((v-whole)*1e6))
	}
}

// Number returns what a cell stands for, where numbers or booleans were read as levels.
func Number(c *table.Column, v float64) float64 {
	if !c.HasLevels() {
		return v
	}
	if _, truth, ok := scalar.BooleanPair(c.Format(v)); ok {
		return float64(truth)
	}
	v, _ = strconv.ParseFloat(c.Format(v), 64)
	return v
}

// Integer is like [Number], rounded, and is exact for a long code.
func Integer(c *table.Column, v float64) int64 {
	n, err := strconv.ParseInt(c.Format(v), 10, 64)
	if err != nil {
		return int64(math.Round(Number(c, v)))
	}
	return n
}

// Clamp returns the integer of some bits that is nearest to n. A model of other rows may go beyond a column's type.
func Clamp(n int64, bits int, unsigned bool) int64 {
	most := int64(math.MaxInt64) >> max(0, 64-bits)
	if unsigned {
		return max(0, min(n, max(most, 2*most+1)))
	}
	return max(-most-1, min(n, most))
}

// Zone returns the zone of a [Moment] as Arrow names it: Europe/Berlin, +05:30
// or UTC. It is empty for times that have none.
func Zone(c *table.Column) string {
	switch {
	case !infer.HasZone(c.Layout):
		return ""
	case c.Zone != "":
		return c.Zone
	case c.Offset == 0:
		return "UTC"
	}
	return c.Time(0).Format("-07:00")
}
