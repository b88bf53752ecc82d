package table

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Kind says what the cells of a column mean. In every kind, NaN is a blank.
// A constant column has the kind of its one value.
type Kind string

// The kinds of column, and what a cell of each holds.
const (
	Real     Kind = "real"     // the number
	Integer  Kind = "integer"  // the number
	Date     Kind = "date"     // seconds since 1970 in UTC; for a time of day, since midnight
	Category Kind = "category" // an index into Levels
	Boolean  Kind = "boolean"  // 0 or 1; Levels spells false and true
	// An Identifier is a key or free text. Its cells are dropped on reading. The
	// frame holds a row number, from which writers make a value up.
	Identifier Kind = "identifier"
)

var kinds = []Kind{Real, Integer, Date, Category, Boolean, Identifier}

// ParseKind returns the kind with a name.
func ParseKind(name string) (Kind, error) {
	if !slices.Contains(kinds, Kind(name)) {
		return "", fmt.Errorf("%q is not a kind of column: use real, integer, date, category, boolean or identifier", clip(name))
	}
	return Kind(name), nil
}

// AllDecimals as a column's Decimals leaves its numbers unrounded.
const AllDecimals = -1

const (
	maxDecimals  = 15
	secondsInDay = 86400
	// Dates lie in the years 1 to 9999.
	firstSecond, lastSecond = -62135596800, 253402300799
	// Up to maxExact, a float64 holds every integer.
	maxExact = 1 << 53
)

// A Column describes the cells of one column and how they are spelled.
type Column struct {
	Name string `json:"name"`
	Kind Kind   `json:"kind"`
	// Blank is how text output spells a blank.
	Blank string `json:"blank,omitempty"`

	// Levels are the values of a category, sorted, or false and true.
	Levels []string `json:"levels,omitempty"`

	// Decimals is the number of decimal places of a real, or of a date's seconds.
	Decimals int `json:"decimals,omitempty"`
	// Padded says that a real keeps its trailing zeros.
	Padded bool `json:"padded,omitempty"`
	// Prefix and Suffix surround a number in text: a currency, a percent sign or a unit.
	Prefix string `json:"prefix,omitempty"`
	Suffix string `json:"suffix,omitempty"`

	// Layout spells a date, as in package time.
	Layout string `json:"layout,omitempty"`
	// Tick is the number of seconds that every date is a multiple of in its zone:
	// 86400 for whole days. If it is 0, Decimals decides.
	Tick int `json:"tick,omitempty"`
	// Offset is the zone in which dates are written, in seconds east of UTC.
	Offset int `json:"offset,omitempty"`

	// Numeric says that an identifier or a category was made of whole numbers,
	// and is written as numbers in formats that have types.
	Numeric bool `json:"numeric,omitempty"`
}

// HasLevels reports whether cells are indices into Levels.
func (c *Column) HasLevels() bool { return c.Kind == Category || c.Kind == Boolean }

// IsNumber reports whether cells are plain numbers.
func (c *Column) IsNumber() bool { return c.Kind == Real || c.Kind == Integer }

func (c *Column) cellBytes() int {
	if c.HasLevels() {
		return 4
	}
	return 8
}

// Step returns the gap between neighbouring values that the column can spell,
// or 0 if there is none.
func (c *Column) Step() float64 {
	switch {
	case c.Kind == Date && c.Tick > 0:
		return float64(c.Tick)
	case c.Kind != Real && c.Kind != Date:
		return 1
	case c.Decimals == AllDecimals:
		return 0
	}
	return 1 / powersOfTen[c.Decimals]
}

var powersOfTen = [...]float64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11,
	1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
}

// Round returns the value nearest to v that the column can spell.
func (c *Column) Round(v float64) float64 {
	switch step := c.Step(); {
	case step == 0:
		return v
	case step >= 1:
		zone := float64(c.Offset)
		return float64(math.RoundToEven((v+zone)/step)*step) - zone + 0 // adding 0 turns −0 into 0
	}
	scale := powersOfTen[c.Decimals]
	if scaled := v * scale; math.Abs(scaled) < maxExact {
		return math.RoundToEven(scaled)/scale + 0
	}
	return v
}

// holds reports whether v is a cell of the column.
func (c *Column) holds(v float64) bool {
	switch {
	case math.IsNaN(v):
		return true
	case c.HasLevels():
		return v >= 0 && v < float64(len(c.Levels))
	case c.Kind == Date:
		return v >= firstSecond && v <= lastSecond
	case c.Kind == Integer:
		return math.Abs(v) <= maxExact
	case c.Kind == Identifier:
		return v >= 0 && v <= 1<<64
	}
	return !math.IsInf(v, 0)
}

// Format returns the text of a cell.
func (c *Column) Format(v float64) string { return string(c.appendCell(nil, v)) }

func (c *Column) appendCell(b []byte, v float64) []byte {
	switch {
	case math.IsNaN(v):
		return append(b, c.Blank...)
	case c.HasLevels():
		return append(b, c.Levels[int(v)]...)
	case c.Kind == Date:
		return c.time(v).AppendFormat(b, c.Layout)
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
		return appendShortest(b, v, 64)
	}
	return appendFixed(b, v, c.Decimals, c.Padded)
}

// time returns the moment that a cell of a date stands for.
func (c *Column) time(v float64) time.Time {
	whole := math.Floor(v)
	t := time.Unix(int64(whole), 1000*int64(math.Round((v-whole)*1e6))).UTC()
	if c.Offset != 0 {
		t = t.In(time.FixedZone("", c.Offset))
	}
	return t
}

// seconds is the inverse of [Column.time].
func seconds(t time.Time) float64 {
	if t.Year() == 0 && t.YearDay() == 1 { // a time of day
		t = t.AddDate(1970, 0, 0)
	}
	if t.Nanosecond() == 0 {
		return float64(t.Unix())
	}
	return float64(t.UnixMicro()) / 1e6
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
		if v, ok := parseBoolean(text); ok && c.Kind == Boolean {
			return v, nil
		}
		return 0, fmt.Errorf("column %q has no level %q", c.Name, clip(text))
	case Date:
		for _, layout := range []string{c.Layout, time.DateOnly, time.DateTime, time.RFC3339} {
			if t, err := time.ParseInLocation(layout, text, c.time(0).Location()); err == nil {
				return seconds(t), nil
			}
		}
		return 0, fmt.Errorf("column %q holds dates such as %s, and %q is not one", c.Name, c.Format(1e9), clip(text))
	}
	v, err := strconv.ParseFloat(c.withoutUnit(text), 64)
	if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
		return 0, fmt.Errorf("column %q holds numbers such as %s, and %q is not one", c.Name, c.Format(c.Round(1234.5)), clip(text))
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

// parseBoolean returns 0 or 1 for a usual spelling of false or true.
func parseBoolean(text string) (v float64, ok bool) {
	for pair := range booleans {
		if i := slices.Index(strings.Split(pair, "/"), strings.ToLower(text)); i >= 0 {
			return float64(i), true
		}
	}
	return 0, false
}

func (c *Column) validate() error {
	if _, err := ParseKind(string(c.Kind)); err != nil {
		return err
	}
	const maxSpelling = 64
	switch {
	case c.Decimals < AllDecimals || c.Decimals > maxDecimals:
		return fmt.Errorf("%d decimal places are out of range", c.Decimals)
	case c.Kind == Boolean && len(c.Levels) != 2:
		return errors.New("a boolean needs two levels")
	case !c.HasLevels() && len(c.Levels) > 0:
		return fmt.Errorf("a column of kind %s has no levels", c.Kind)
	case len(c.Levels) > MaxLevels:
		return fmt.Errorf("%d levels are more than the limit of %d", len(c.Levels), MaxLevels)
	case c.Kind == Date && c.Layout == "":
		return errors.New("a date needs a layout")
	case c.Tick < 0 || c.Tick > secondsInDay || c.Offset <= -secondsInDay || c.Offset >= secondsInDay:
		return errors.New("the tick or the zone is out of range")
	case max(len(c.Blank), len(c.Prefix), len(c.Suffix), len(c.Layout)) > maxSpelling:
		return fmt.Errorf("a blank, unit or layout is longer than %d bytes", maxSpelling)
	case len(c.Name) > maxCellBytes || slices.ContainsFunc(c.Levels, func(l string) bool { return len(l) > maxCellBytes }):
		return fmt.Errorf("a name or level is longer than %d bytes", maxCellBytes)
	case c.Kind == Category && c.Numeric && !allWhole(c.Levels):
		return errors.New("a numeric category has a level that is not a whole number")
	}
	return nil
}

// allWhole reports whether every level is an int64 in its plain spelling.
func allWhole(levels []string) bool {
	return !slices.ContainsFunc(levels, func(level string) bool {
		n, err := strconv.ParseInt(level, 10, 64)
		return err != nil || strconv.FormatInt(n, 10) != level
	})
}
