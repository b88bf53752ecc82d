package quality

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/ebb-sampler/ebb/internal/columns/labels"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/quality/internal/twosample"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// Percent spells a share from 0 to 1 to about two digits. Only 0 is "0%", and only 1 is "100%".
func Percent(share float64) string {
	switch v := 100 * share; {
	case v > 99.5 && v < 100-1e-9:
		return fmt.Sprintf("%.1f%%", min(v, 99.9))
	case v >= 9.95 || v == 0:
		return fmt.Sprintf("%.0f%%", v)
	case v < 0.001:
		return "0.001%"
	default:
		return fmt.Sprintf("%.*f%%", min(1-int(math.Floor(math.Log10(v))), 3), v)
	}
}

// quoteRoom is the room for a name or a level in a sentence, in Latin letters.
const quoteRoom = 80

func quote(text string) string { return strconv.Quote(labels.Clip(text, quoteRoom)) }

// List names the first few of some columns or tables.
func List(names []string) string {
	const most = 5
	words := slices.Clone(names)
	for k, name := range labels.Abbreviate(names[:min(len(names), most)], quoteRoom) {
		words[k] = quote(name)
	}
	return wording.Join(words, "and", most)
}

// spellRegion completes "the column is". A derived feature is a gap from this column.
func (s *study) spellRegion(c *column, f *twosample.Feature, r twosample.Region) string {
	low, high := f.Ranges[r.First][0], f.Ranges[r.Last][1]
	switch {
	case c.Levels != nil && low != high:
		return "one of its rarest levels"
	case low == high && !f.Derived && (c.Levels != nil || r.Last > 0) && !s.mayName(c, low):
		return "one of its rare values"
	case c.Levels != nil && c.Levels[int(low)] != "":
		return quote(c.Levels[int(low)])
	case c.Levels != nil || r.Last == 0:
		return "blank"
	}
	// Enough digits to tell the ends apart, and from the next bin's.
	next := f.Ranges[min(r.Last+1, f.Bins-1)][0]
	spell := func(v float64) string {
		if !f.Derived {
			v = s.hideExtreme(c, v)
		}
		return c.spell(v, cmp.Or(high-low, next-high, math.Abs(v), 1), f.Derived)
	}
	switch {
	case low == high:
		return c.spell(low, 0, f.Derived)
	case r.First == 1 && r.Last == f.Bins-1:
		return "filled"
	case r.First == 1:
		return "at most " + spell(high)
	case r.Last == f.Bins-1:
		return "at least " + spell(low)
	}
	return "between " + spell(low) + " and " + spell(high)
}

// spell writes a cell, or a gap between two, to a hundredth of a width.
func (c *Column) spell(v, width float64, gap bool) string {
	const day = 86400
	timed := c.Kind == table.Duration || c.Kind == table.Date && gap
	switch {
	case timed && math.Abs(v) >= day:
		return fmt.Sprintf("%.4g days", v/day)
	case timed:
		return time.Duration(v * float64(time.Second)).Round(time.Millisecond).String()
	case c.Kind == table.Date && c.Low >= -1 && c.High <= day:
		return time.Unix(int64(v), 0).UTC().Format(time.TimeOnly)
	case c.Kind == table.Date && (width > 30*day || math.Mod(v, day) == 0):
		return time.Unix(int64(v), 0).UTC().Format(time.DateOnly)
	case c.Kind == table.Date:
		return time.Unix(int64(v), 0).UTC().Format(time.DateTime)
	}
	digits := 6
	if width > 0 && v != 0 {
		digits = min(max(int(math.Log10(math.Abs(v))-math.Log10(width))+3, 3), 15)
	}
	rounded := portable.Significant(v, digits)
	if size := math.Abs(v); size > 1e-4 && size < 1e12 {
		return strconv.FormatFloat(rounded, 'f', -1, 64)
	}
	return strconv.FormatFloat(rounded, 'g', -1, 64)
}
