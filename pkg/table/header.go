package table

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// A verdict says what the first row of a file is.
type verdict int

const (
	unclear verdict = iota
	isData
	isHeader
	likelyHeader // nothing speaks against the convention
)

// isTyped reports whether a cell is a number, a code or a date.
func isTyped(cell string) bool {
	return isDigits(cell) || len(numberSpellings(cell)) > 0 || len(dateSpellings(cell)) > 0
}

// judgeHeader compares each cell of the first row with those below it.
func judgeHeader(first []string, body []record) verdict {
	const sample = 20 // cells that show whether a column is typed
	var (
		overTyped, novel int      // words above numbers; words above others, that do not recur
		recurring        int      // words that recur below, or are an address
		typed, below     []string // numbers and dates in the first row; some cells under them
	)
	for j, cell := range first {
		var column []string
		for _, row := range body {
			if j < len(row.cells) && !isBlankNumber(row.cells[j]) {
				column = append(column, row.cells[j])
			}
		}
		some := column[:min(sample, len(column))]
		switch {
		case isBlankNumber(cell):
		case isTyped(cell):
			typed, below = append(typed, cell), append(below, some...)
		case 2*countFunc(some, isTyped) > len(some):
			overTyped++
		case slices.Contains(column, cell) || address.MatchString(cell):
			recurring++
		default:
			novel++
		}
	}
	switch numbered := judgeNumberedNames(typed, below, len(first)); {
	case numbered != isData:
		return numbered
	case overTyped > 0 && overTyped >= len(typed):
		return isHeader
	case overTyped > 0:
		return unclear
	case len(typed) > 0 || recurring > novel:
		return isData
	case recurring == 0 || novel > 3*recurring:
		return likelyHeader
	}
	return unclear
}

// judgeNumberedNames tells from data the names 0, 1, 2… that pandas gives, and years.
func judgeNumberedNames(names, below []string, width int) verdict {
	if len(names) == 0 || len(below) == 0 {
		return isData
	}
	number := func(cell string) float64 {
		v, _ := strconv.ParseFloat(cell, 64)
		return v
	}
	isYear := func(cell string) bool { return len(cell) == 4 && math.Abs(number(cell)-2000) <= 100 }
	if countFunc(names, isYear) == len(names) && len(names) > 1 && 2*countFunc(below, isYear) < len(below) {
		return isHeader
	}
	for j, name := range names {
		if name != strconv.Itoa(j) {
			return isData
		}
	}
	switch fractions := 2*countFunc(below, isDigits) < len(below); {
	case len(names) < max(2, width-1):
		return isData
	case fractions && len(names) > 2:
		return isHeader
	case fractions || len(names) > 3:
		return unclear
	}
	return isData
}

// isUnitsRow reports whether the row below the header has words where the later
// rows have numbers, in several columns, and nothing that looks like data; or
// has only dashes.
func isUnitsRow(cells []string, body []record) bool {
	if len(body) == 0 || slices.ContainsFunc(cells, isTyped) {
		return false
	}
	if dashes := countFunc(cells, isDashes); dashes > 1 && dashes == countFunc(cells, isFilled) {
		// No column has a unit, unless that is how the file spells a blank.
		return !slices.ContainsFunc(body, func(r record) bool { return slices.ContainsFunc(r.cells, isDashes) })
	}
	units := 0
	for j, cell := range cells {
		if j < len(body[0].cells) && !isBlankNumber(cell) && isTyped(body[0].cells[j]) {
			units++
		}
	}
	return units > 1 && judgeHeader(cells, body) == isHeader
}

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

// columnNames returns a distinct name for each column.
func columnNames(h heading, o *ReadOptions) []string {
	names, taken := make([]string, len(h.names)), map[string]bool{}
	for j, name := range h.names {
		name = cleanText(name)
		if h.headerless || name == "" && j > 0 {
			name = positionName(j)
		}
		for names[j] = name; taken[names[j]]; {
			names[j] += "_" + strconv.Itoa(j+1)
		}
		if taken[names[j]] = true; names[j] != name {
			o.note("column %d repeats the name %q, and is now %q", j+1, name, names[j])
		}
	}
	return names
}

// cleanText gives one spelling to texts that look the same, and undoes the
// guard that writers put before a formula.
func cleanText(text string) string {
	if rest, ok := strings.CutPrefix(text, "'"); ok && isFormula(rest) {
		text = rest
	}
	return norm.NFC.String(strings.ReplaceAll(text, "\u00a0", " "))
}
