// Package scalar holds single cells for package table and the formats: their
// limits, their digits, and the compact vectors in which a column keeps them.
package scalar

import (
	"math"
	"slices"
	"strconv"
	"time"
)

// Limits on a cell.
const (
	MaxDecimals  = 15
	MaxCellBytes = 1 << 20 // of one cell, level or name
	SecondsInDay = 86400
	// Dates lie in the years 1 to 9999.
	FirstSecond, LastSecond = -62135596800, 253402300799
	// Up to MaxExact, a float64 holds every integer.
	MaxExact = 1 << 53
)

// AllDecimals as a number of decimal places leaves numbers unrounded.
const AllDecimals = -1

// IsBlank reports whether a cell is a blank.
func IsBlank(v float64) bool { return math.IsNaN(v) }

// Booleans are the usual spellings of false and true, in lower case.
var Booleans = map[string]bool{"false/true": true, "no/yes": true, "n/y": true, "f/t": true, "off/on": true}

// PowersOfTen are those that a float64 holds exactly.
var PowersOfTen = [...]float64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11,
	1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
}

// Seconds returns the cell that stands for a moment.
func Seconds(t time.Time) float64 {
	if t.Year() == 0 && t.YearDay() == 1 { // a time of day
		t = t.AddDate(1970, 0, 0)
	}
	if t.Nanosecond() == 0 {
		return float64(t.Unix())
	}
	return float64(t.UnixMicro()) / 1e6
}

// AllWhole reports whether every level is an int64 in its plain spelling.
func AllWhole(levels []string) bool {
	return !slices.ContainsFunc(levels, func(level string) bool {
		n, err := strconv.ParseInt(level, 10, 64)
		return err != nil || strconv.FormatInt(n, 10) != level
	})
}
