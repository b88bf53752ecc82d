package table

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/table/internal/duration"
	"github.com/ebb-sampler/ebb/pkg/table/internal/scalar"
)

// Format returns the text of a cell.
func (c *Column) Format(v float64) string { return string(c.AppendCell(nil, v)) }

// AppendCell appends the text of a cell.
func (c *Column) AppendCell(b []byte, v float64) []byte {
	switch {
	case math.IsNaN(v):
		return append(b, c.Blank...)
	case c.HasLevels():
		return append(b, c.Levels[int(v)]...)
	case c.Kind == Date:
		return c.Time(v).AppendFormat(b, c.Layout)
	case c.Kind == Duration:
		return duration.Find(c.Layout).Append(b, v, c.Decimals)
	case c.Look.Style != "":
		return c.Look.Append(b, v)
	case c.Kind == Identifier:
		// Real keys are not negative, so a made-up number cannot be one of them.
		if !c.Numeric {
			b = append(b, "fake"...)
		}
		return strconv.AppendFloat(append(b, '-'), v+1, 'f', 0, 64)
	}
	if c.Prefix != "" {
		if v < 0 {
			b, v = append(b, '-'), -v
		}
		b = append(b, c.Prefix...)
	}
	return append(c.appendNumber(b, v), c.Suffix...)
}

func (c *Column) appendNumber(b []byte, v float64) []byte {
	if c.Decimals == AllDecimals {
		return scalar.AppendShortest(b, v, 64)
	}
	return scalar.AppendFixed(b, v, c.Decimals, c.Padded)
}

// Time returns the moment that a cell of a date stands for.
func (c *Column) Time(v float64) time.Time {
	whole := math.Floor(v)
	return time.Unix(int64(whole), 1000*int64(math.Round((v-whole)*1e6))).In(c.location())
}

// Parse returns the cell that a user means by text. A number may have the
// column's unit, and a boolean any usual spelling. It does not round.
func (c *Column) Parse(text string) (float64, error) {
	switch c.Kind {
	case Identifier:
		return 0, fmt.Errorf("column %q holds identifiers, which are not learnt", c.Name)
	case Category, Boolean:
		if i := slices.Index(c.Levels, text); i >= 0 {
			return float64(i), nil
		}
		if pair, v, ok := scalar.BooleanPair(text); ok && c.Kind == Boolean && pair[0] != "0" { // words, not digits
			return float64(v), nil
		}
		return 0, fmt.Errorf("column %q has no level %q", c.Name, wording.Clip(text))
	case Duration:
		return c.parseDuration(text)
	case Date:
		for _, layout := range []string{c.Layout, time.DateOnly, time.DateTime, time.RFC3339} {
			if t, err := time.ParseInLocation(layout, text, c.location()); err == nil {
				return scalar.Seconds(scalar.InCentury(t, layout, c.FirstYear)), nil
			}
		}
		return 0, fmt.Errorf("column %q holds dates such as %s, and %q is not one", c.Name, c.Format(1e9), wording.Clip(text))
	}
	v, err := strconv.ParseFloat(c.withoutUnit(text), 64)
	if err != nil || !portable.Finite(v) {
		return 0, fmt.Errorf("column %q holds numbers such as %s, and %q is not one", c.Name, c.Format(c.Round(1234.5)), wording.Clip(text))
	}
	return v, nil
}

// withoutUnit returns the text of a number less the column's prefix and suffix.
func (c *Column) withoutUnit(text string) string {
	text = strings.TrimSpace(strings.TrimSuffix(text, strings.TrimSpace(c.Suffix)))
	rest, negative := strings.CutPrefix(text, "-")
	rest = strings.TrimSpace(strings.TrimPrefix(rest, strings.TrimSpace(c.Prefix)))
	if negative {
		return "-" + rest
	}
	return rest
}

// AppendPoint appends the numbers of one point, with a separator between them.
func (f *Frame) AppendPoint(b []byte, row int, separator byte) []byte {
	width := f.Schema.Width()
	for k := row * width; k < (row+1)*width; k++ {
		b = append(f.appendElement(b, k), separator)
	}
	return b[:len(b)-1]
}

func (f *Frame) appendElement(b []byte, k int) []byte {
	switch {
	case f.Float32 != nil:
		return scalar.AppendFloat32(b, f.Float32[k])
	case f.Float64 != nil:
		return scalar.AppendShortest(b, f.Float64[k], 64)
	}
	return scalar.AppendFixed(b, float64(f.Int8[k]), 0, false)
}
