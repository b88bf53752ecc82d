package table

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/madeup"
	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/table/internal/scalar"
)

// A Kind says what the cells of a column mean. In every kind, NaN is a blank.
// A constant column has the kind of its one value.
type Kind string

// The kinds of column, and what a cell of each holds.
const (
	Real     Kind = "real"     // the number
	Integer  Kind = "integer"  // the number
	Date     Kind = "date"     // seconds since 1970 in UTC; for a time of day, since midnight
	Duration Kind = "duration" // seconds
	Category Kind = "category" // an index into Levels
	Boolean  Kind = "boolean"  // 0 or 1; Levels spells false and true
	// An Identifier is a key or free text. Its cells are dropped on reading. The
	// frame holds a number, from which writers make a value up: see [Schema.MadeUp].
	Identifier Kind = "identifier"
)

var kinds = []Kind{Real, Integer, Date, Duration, Category, Boolean, Identifier}

// ParseKind returns the kind with a name, which may be a style: see [Kind.IsStyle].
func ParseKind(name string) (Kind, error) {
	if !slices.Contains(kinds, Kind(name)) && !Kind(name).IsStyle() {
		return "", fmt.Errorf("%q is not a kind of column: use real, integer, date, duration, category, boolean or identifier, or a style of identifier: %s",
			wording.Clip(name), madeup.StyleNames())
	}
	return Kind(name), nil
}

// AllDecimals as a column's Decimals leaves its numbers unrounded.
const AllDecimals = scalar.AllDecimals

// A Column describes the cells of one column and how they are spelled.
type Column struct {
	Name string `json:"name"`
	Kind Kind   `json:"kind"`
	// Blank is how text output spells a blank.
	Blank string `json:"blank,omitempty"`

	// Levels are the values of a category, sorted, or false and true.
	Levels []string `json:"levels,omitempty"`

	// Decimals is the number of decimal places of a real, or of the seconds of a date or duration.
	Decimals int `json:"decimals,omitempty"`
	// Padded says that a real keeps its trailing zeros.
	Padded bool `json:"padded,omitempty"`
	// Prefix and Suffix surround a number in text: a currency, a percent sign or a unit.
	Prefix string `json:"prefix,omitempty"`
	Suffix string `json:"suffix,omitempty"`
	// Quoted says that a number was stored as a string, and is written as one in formats that have types.
	Quoted bool `json:"quoted,omitempty"`

	// Layout spells a date, as in package time. That of a duration is one of a fixed
	// list, such as %h:%M:%S. If it is empty, a duration is spelled 1 days 02:03:04.
	Layout string `json:"layout,omitempty"`
	// FirstYear is the first that a layout with a year of two digits stands for. If it is 0, that is 1969.
	FirstYear int `json:"first_year,omitempty"`
	// Tick is the number of seconds that every duration, or date in its zone, is a multiple of:
	// 86400 for whole days. If it is 0, Decimals decides.
	Tick int `json:"tick,omitempty"`
	// Offset is the zone in which dates are written, in seconds east of UTC.
	Offset int `json:"offset,omitempty"`
	// Zone names a zone whose offset changes, such as Europe/Berlin. Offset is then its least.
	Zone string `json:"zone,omitempty"`

	// Numeric says that an identifier or a category was made of whole numbers,
	// and is written as numbers in formats that have types.
	Numeric bool `json:"numeric,omitempty"`
	// Look is that of an identifier's made-up values. With the zero value they are
	// fake-1, fake-2 and so on, or −1, −2 if Numeric is set.
	Look Look `json:"look,omitzero"`
}

// HasLevels reports whether cells are indices into Levels.
func (c *Column) HasLevels() bool { return c.Kind == Category || c.Kind == Boolean }

// LevelsIn returns the cell that each level has in another column, or −1 where that lacks it.
func (c *Column) LevelsIn(other *Column) []float64 {
	index := make(map[string]int, len(other.Levels))
	for k, level := range other.Levels {
		index[level] = k + 1
	}
	cells := make([]float64, len(c.Levels))
	for k, level := range c.Levels {
		cells[k] = float64(index[level] - 1)
	}
	return cells
}

// HasDay reports whether cells are dates, and not only times of day.
func (c *Column) HasDay() bool { return c.Kind == Date && strings.Contains(c.Layout, "06") }

// IsYesOrNo reports whether the levels are a usual spelling of false and true.
func (c *Column) IsYesOrNo() bool {
	return len(c.Levels) == 2 && scalar.Booleans[strings.ToLower(c.Levels[0]+"/"+c.Levels[1])]
}

// IsNumber reports whether cells are amounts, which can be added. Those of a duration are seconds.
func (c *Column) IsNumber() bool { return c.Kind == Real || c.Kind == Integer || c.Kind == Duration }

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
	case (c.Kind == Date || c.Kind == Duration) && c.Tick > 0:
		return float64(c.Tick)
	case c.Kind != Real && c.Kind != Date && c.Kind != Duration:
		return 1
	case c.Decimals == AllDecimals:
		return 0
	}
	return 1 / scalar.PowersOfTen[c.Decimals]
}

// Round returns the value nearest to v that the column can spell.
func (c *Column) Round(v float64) float64 {
	switch step := c.Step(); {
	case step == 0:
		return v
	case step > 3600 && c.Zone != "": // days there differ in length
		return c.FromWall(float64(math.RoundToEven(c.Wall(v)/step) * step))
	case step >= 1:
		zone := float64(c.Offset)
		return float64(math.RoundToEven((v+zone)/step)*step) - zone + 0 // adding 0 turns −0 into 0
	}
	scale := scalar.PowersOfTen[c.Decimals]
	if scaled := v * scale; math.Abs(scaled) < scalar.MaxExact {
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
		return v >= scalar.FirstSecond && v <= scalar.LastSecond
	case c.Kind == Integer:
		return math.Abs(v) <= scalar.MaxExact
	case c.Kind == Identifier:
		return v >= 0 && v <= 1<<64
	}
	return !math.IsInf(v, 0)
}

func (c *Column) validate() error {
	if !slices.Contains(kinds, c.Kind) {
		return fmt.Errorf("%q is not a kind of column", wording.Clip(string(c.Kind)))
	}
	if _, err := loadZone(c.Zone); err != nil {
		return err
	}
	const maxSpelling = 64
	switch {
	case c.Decimals < AllDecimals || c.Decimals > scalar.MaxDecimals:
		return fmt.Errorf("%d decimal places are out of range", c.Decimals)
	case c.Kind == Boolean && len(c.Levels) != 2:
		return errors.New("a boolean needs two levels")
	case !c.HasLevels() && len(c.Levels) > 0:
		return fmt.Errorf("a column of kind %s has no levels", c.Kind)
	case len(c.Levels) > MaxLevels:
		return advice.Mark(ErrLimit, fmt.Errorf("%d levels are more than the limit of %d", len(c.Levels), MaxLevels))
	case c.Kind == Date && c.Layout == "":
		return errors.New("a date needs a layout")
	case c.FirstYear < 0 || c.FirstYear > 9900:
		return fmt.Errorf("the first year, %d, is out of range", c.FirstYear)
	case c.Tick < 0 || c.Tick > scalar.SecondsInDay || c.Offset <= -scalar.SecondsInDay || c.Offset >= scalar.SecondsInDay:
		return errors.New("the tick or the zone is out of range")
	case max(len(c.Blank), len(c.Prefix), len(c.Suffix), len(c.Layout)) > maxSpelling:
		return fmt.Errorf("a blank, unit or layout is longer than %d bytes", maxSpelling)
	case len(c.Name) > scalar.MaxCellBytes || slices.ContainsFunc(c.Levels, func(l string) bool { return len(l) > scalar.MaxCellBytes }):
		return fmt.Errorf("a name or level is longer than %d bytes", scalar.MaxCellBytes)
	case c.Kind == Category && c.Numeric && !scalar.AllWhole(c.Levels):
		return errors.New("a numeric category has a level that is not a whole number")
	case c.Kind == Duration:
		return c.validateDuration()
	}
	return c.validateLook()
}
