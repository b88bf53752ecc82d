package infer

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Subheaders counts the rows below the first that belong to the header too, as in the
// exports of surveys: a question's text, its choices, its key. A row of units is none.
func Subheaders(first []string, rest [][]string) int {
	const most = 3
	wordy := 0
	for wordy < min(most, len(rest)) && !slices.ContainsFunc(rest[wordy], IsTyped) {
		wordy++
	}
	n := 0
	for n < wordy && isSubheader(first, rest[n], rest[wordy:]) {
		n++
	}
	isLong := func(cell string) bool { return utf8.RuneCountInString(cell) > 20 || isResponse(cell) }
	if n == 1 && IsUnitsRow(rest[0], rest[1:]) && completes(first, rest[0]) == 0 && !slices.ContainsFunc(rest[0], isLong) {
		return 0
	}
	return n
}

func isResponse(cell string) bool { return cell == "Response" || cell == "Open-Ended Response" }

// isSubheader reports whether a row of words cannot be one of the body's. The header is
// stored in models and written out, so a row in doubt is data.
func isSubheader(first, row []string, body [][]string) bool {
	const leastRows = 3
	if len(body) < leastRows || slices.ContainsFunc(row, address().MatchString) {
		return false
	}
	var overTyped, overLevels, overText, recurring, gaps int
	for j, cell := range row {
		column := columnOf(body, j)
		some := column[:min(20, len(column))]
		typed := len(some) > 0 && countFunc(some, IsTyped) == len(some)
		switch {
		case cell == "" && typed && len(column) == len(body):
			gaps++
		case isBlankNumber(cell) || len(column) == 0:
		case slices.Contains(column, cell):
			recurring++
		case typed:
			overTyped++
		case areLevels(column):
			overLevels++
		default:
			overText++
		}
	}
	odd := overTyped + overLevels
	switch {
	case slices.ContainsFunc(row, isResponse) && odd+overText > 0:
		return true
	case completes(first, row) > 0 && odd > 0 && odd+gaps > 1:
		return true
	}
	return recurring == 0 && (overTyped > 0 && odd > 1+min(1, overText) || overLevels > 2)
}

// columnOf returns the cells of a column that are not blank.
func columnOf(rows [][]string, j int) (cells []string) {
	for _, row := range rows {
		if j < len(row) && !isBlankNumber(row[j]) {
			cells = append(cells, row[j])
		}
	}
	return cells
}

// areLevels reports whether cells recur so much that a new word is unlikely among them.
func areLevels(cells []string) bool {
	return len(cells) >= 4*len(slices.Compact(slices.Sorted(slices.Values(cells))))
}

// needsName reports, for each column, whether the first row leaves its name blank or shares it.
func needsName(first []string) []bool {
	counts, needs := map[string]int{}, make([]bool, len(first))
	for _, name := range first {
		counts[name]++
	}
	for j, name := range first {
		needs[j] = name == "" || counts[name] > 1
	}
	return needs
}

// completes counts the columns, after the first, to which a row gives the name that they lack.
func completes(first, row []string) (n int) {
	for j, needs := range needsName(first) {
		if needs && j > 0 && j < len(row) && row[j] != "" {
			n++
		}
	}
	return n
}

// SetHeader gives a heading several rows. The first names the columns, and the second
// adds to the names that are blank or shared.
func (h *Heading) SetHeader(rows [][]string) {
	h.Rows = make([][]string, len(rows))
	for i, row := range rows {
		h.Rows[i] = make([]string, len(h.Names))
		copy(h.Rows[i], row)
	}
	h.Names = slices.Clone(h.Rows[0])
	for j, needs := range needsName(h.Names) {
		if needs {
			h.Names[j] = strings.TrimSpace(h.Names[j] + " " + h.Rows[1][j])
		}
	}
}

// headerRows returns the rows of a header over the columns that were read.
func headerRows(h Heading, builders []*builder) (rows [][]string) {
	for _, row := range h.Rows {
		kept := make([]string, len(builders))
		for j, b := range builders {
			kept[j] = cleanText(row[b.position])
		}
		rows = append(rows, kept)
	}
	return rows
}
