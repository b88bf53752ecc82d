// Package infer finds the kind and spelling of each column of a [Sheet], and
// reads its cells. Every format with rows and columns hands its cells on as
// text, so that one inference serves them all.
package infer

import (
	"context"
	"strings"
)

// A Sheet is a table whose cells can be gone through as text, any number of times.
type Sheet interface {
	Heading() Heading
	// ExpectRows returns how many rows to make room for, after some were read.
	ExpectRows(read int) int
	// Scan calls visit for each row, until ctx ends. The cells are trimmed, as by
	// [Trim], and the slice is valid during the call.
	Scan(ctx context.Context, visit func(cells []string, line int) error) error
}

// A Heading is what is known of a sheet before its rows are read.
type Heading struct {
	Names      []string
	Rows       [][]string // of a header that has several: see [Heading.SetHeader]
	Headerless bool
	Stored     []Storage  // nil if the file has no types
	Declared   []Declared // likewise
	Delimiter  rune       // 0 unless the file is delimited text
}

// A Storage is how a typed file holds a column.
type Storage int

// The ways to hold a column.
const (
	Untyped Storage = iota
	StoredText
	StoredInteger
	StoredFloat
	StoredTime
	StoredDuration // spelled 1 days 02:03:04.5, as by a [table.Column] of that kind with no layout
	StoredOther    // a list, a map or the like
)

// A Remarker is a sheet that has something to say once it has been scanned to its end.
type Remarker interface {
	// Remarks returns notes for the user on rows that were left out or added.
	Remarks() []string
	// ExplainBlanks adds to an error about blanks where they came from, if that is not plain.
	ExplainBlanks(err error) error
}

// Trim removes the spaces around each cell, and reports whether any has content.
func Trim(cells []string) (filled bool) {
	for j, cell := range cells {
		if n := len(cell); n > 0 && (cell[0]-'!' > '~'-'!' || cell[n-1]-'!' > '~'-'!') {
			cell = strings.TrimSpace(strings.TrimRight(cell, "\x00\x1a"))
			cells[j] = cell
		}
		filled = filled || cell != ""
	}
	return filled
}

// Trimming returns a visitor that trims the cells of a row for another.
func Trimming(visit func(cells []string, line int) error) func(cells []string, line int) error {
	return func(cells []string, line int) error {
		Trim(cells)
		return visit(cells, line)
	}
}
