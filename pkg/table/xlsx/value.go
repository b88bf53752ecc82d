package xlsx

import (
	"math"
	"strings"

	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/internal/scalar"
	"github.com/ebb-sampler/ebb/pkg/table/internal/typed"
)

// valueOf returns a cell as a workbook stores it, or as text where it has no way
// to: for a zone, a day before March 1900, a negative duration or a long code.
func valueOf(c *table.Column, v float64, start epoch) any {
	const mostExact = 1e15 // a workbook keeps 15 digits
	switch typed.Of(c) {
	case typed.Truth:
		return typed.Number(c, v) != 0
	case typed.Real:
		return v
	case typed.Whole:
		if c.Kind == table.Integer {
			return v
		} else if n := typed.Integer(c, v); math.Abs(float64(n)) < mostExact {
			return n
		}
	case typed.Clock, typed.Span:
		if v >= 0 && typed.Zone(c) == "" {
			return v / scalar.SecondsInDay
		}
	case typed.Day, typed.Moment:
		if days := v/scalar.SecondsInDay - float64(start); days >= firstSound && typed.Zone(c) == "" {
			return days
		}
	}
	return c.Format(v)
}

// formatOf returns the code of the number format that shows a column, or "" for the general one.
func formatOf(c *table.Column) string {
	fraction := func(most int) string {
		return strings.TrimSuffix("."+strings.Repeat("0", max(0, min(most, c.Decimals))), ".")
	}
	quoted := func(unit string) string { return strings.TrimPrefix(`"`+strings.ReplaceAll(unit, `"`, "")+`"`, `""`) }
	switch t := typed.Of(c); {
	case t == typed.Day:
		return "yyyy-mm-dd"
	case t == typed.Moment:
		return "yyyy-mm-dd hh:mm:ss" + fraction(3)
	case t == typed.Clock:
		return "hh:mm:ss" + fraction(3)
	case t == typed.Span:
		return "[h]:mm:ss" + fraction(3)
	case t == typed.Whole, t == typed.Real && c.Decimals != table.AllDecimals && (c.Padded || c.Prefix+c.Suffix != ""):
		return quoted(c.Prefix) + "0" + fraction(scalar.MaxDecimals) + quoted(c.Suffix)
	}
	return ""
}
