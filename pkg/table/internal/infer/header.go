package infer

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ebb-sampler/ebb/internal/lazy"
)

// A Verdict says what the first row of a file is.
type Verdict int

// The verdicts on a first row.
const (
	Unclear Verdict = iota
	IsData
	IsHeader
	LikelyHeader // nothing speaks against the convention
)

// IsTyped reports whether a cell is a number, a code, a date or a duration.
func IsTyped(cell string) bool {
	return isDigits(cell) || len(numberSpellings(cell)) > 0 || len(dateSpellings(cell)) > 0 || isCompound(cell) && len(durationSpellings(cell)) > 0
}

// JudgeHeader compares each cell of the first row with those below it.
func JudgeHeader(first []string, body [][]string) Verdict {
	const sample = 20 // cells that show whether a column is typed
	var (
		overTyped, novel int      // words above numbers; words above others, that do not recur
		recurring        int      // words that recur below, or are an address
		typed, below     []string // numbers and dates in the first row; some cells under them
	)
	for j, cell := range first {
		column := columnOf(body, j)
		some := column[:min(sample, len(column))]
		switch {
		case isBlankNumber(cell):
		case IsTyped(cell):
			typed, below = append(typed, cell), append(below, some...)
		case 2*countFunc(some, IsTyped) > len(some):
			overTyped++
		case slices.Contains(column, cell) || address().MatchString(cell):
			recurring++
		default:
			novel++
		}
	}
	switch numbered := judgeNumberedNames(typed, below, len(first)); {
	case numbered != IsData:
		return numbered
	case overTyped > 0 && overTyped >= len(typed):
		return IsHeader
	case overTyped > 0:
		return Unclear
	case len(typed) > 0 || recurring > novel:
		return IsData
	case recurring == 0 || novel > 3*recurring:
		return LikelyHeader
	}
	return Unclear
}

// judgeNumberedNames tells from data the names 0, 1, 2… that pandas gives, and years.
func judgeNumberedNames(names, below []string, width int) Verdict {
	if len(names) == 0 || len(below) == 0 {
		return IsData
	}
	number := func(cell string) float64 {
		v, _ := strconv.ParseFloat(cell, 64)
		return v
	}
	isYear := func(cell string) bool { return len(cell) == 4 && math.Abs(number(cell)-2000) <= 100 }
	if countFunc(names, isYear) == len(names) && len(names) > 1 && 2*countFunc(below, isYear) < len(below) {
		return IsHeader
	}
	for j, name := range names {
		if name != strconv.Itoa(j) {
			return IsData
		}
	}
	switch fractions := 2*countFunc(below, isDigits) < len(below); {
	case len(names) < max(2, width-1):
		return IsData
	case fractions && len(names) > 2:
		return IsHeader
	case fractions || len(names) > 3:
		return Unclear
	}
	return IsData
}

// IsUnitsRow reports whether the row below the header has words where the later
// rows have numbers, in several columns, and nothing that looks like data; or
// has only dashes, and at most one well-known unit.
func IsUnitsRow(cells []string, body [][]string) bool {
	if len(body) == 0 || slices.ContainsFunc(cells, IsTyped) {
		return false
	}
	if dashes := countFunc(cells, isDashes); dashes > 1 && dashes == countFunc(cells, func(cell string) bool { return cell != "" }) {
		// No column has a unit, unless that is how the file spells a blank.
		return !slices.ContainsFunc(body, func(row []string) bool { return slices.ContainsFunc(row, isDashes) })
	}
	units := 0
	for j, cell := range cells {
		if j < len(body[0]) && !isBlankNumber(cell) && IsTyped(body[0][j]) {
			units++
		}
	}
	if units == 1 && len(cells) > 1 && countFunc(cells, isBlankNumber) == len(cells)-1 {
		return slices.ContainsFunc(cells, unitAlone().MatchString)
	}
	return units > 1 && JudgeHeader(cells, body) == IsHeader
}

var unitAlone = lazy.Regexp(`^[(\[]?([%\p{Sc}]|°[CF]?|[kmc]?m|[km]?g|ms|ml|USD|EUR|GBP)[)\]]?$`)

func isDashes(cell string) bool { return cell != "" && strings.Trim(cell, "-–—") == "" }

func countFunc[T any](items []T, test func(T) bool) int {
	n := 0
	for _, item := range items {
		if test(item) {
			n++
		}
	}
	return n
}

// IsNumber reports whether a cell is a number in some spelling.
func IsNumber(cell string) bool { return len(numberSpellings(cell)) > 0 }
