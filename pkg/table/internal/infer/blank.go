package infer

import (
	"slices"
	"strings"
)

// isBlankText reports whether a cell is a blank in a column of any kind.
func isBlankText(cell string) bool {
	switch cell {
	case "", EmptyText, "?", "NA", "N/A", "n/a", "<NA>", "NaN", "nan", "NaT", "NULL", "null", `\N`,
		"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!":
		return true
	}
	return false
}

// isBlankNumber reports whether a cell is a blank among numbers or dates. Among
// words, "-" and "none" are labels.
func isBlankNumber(cell string) bool {
	if isBlankText(cell) {
		return true
	}
	if last := cell[len(cell)-1]; last-'0' <= 9 || len(cell) > len("missing") {
		return false
	}
	switch strings.ToLower(cell) {
	case "-", "--", "–", "—", ".", "..", "na", "n/a", "n.a.", "nan", "-nan", "none", "null", "nil", "missing":
		return true
	}
	return false
}

// isBlank applies the user's spellings over a usual test.
func (b *builder) isBlank(cell string, usual func(string) bool) bool {
	if usual(cell) {
		return cell == "" || !slices.Contains(b.o.NotBlanks, cell)
	}
	return slices.Contains(b.o.Blanks, cell)
}

// isBlankWord reports whether a cell is a blank among this column's words.
func (b *builder) isBlankWord(cell string) bool {
	if b.declared.Nulls {
		return cell == "" || slices.Contains(b.o.Blanks, b.level(cell))
	}
	return b.isBlank(cell, isBlankText)
}

// IsInfinity reports whether a cell is how PostgreSQL spells a number or a date that has no end.
func IsInfinity(cell string) bool {
	return strings.EqualFold(strings.TrimPrefix(cell, "-"), "infinity")
}
