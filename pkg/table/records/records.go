// Package records reads the result of a database's query as a table.
//
// The cells come as text, and go through the same inference as those of a file. But
// among words only NULL is a blank, and no text is trimmed or normalised.
package records

import (
	"bytes"
	"context"
	"encoding/binary"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/internal/duration"
	"github.com/ebb-sampler/ebb/pkg/table/internal/infer"
	"github.com/ebb-sampler/ebb/pkg/table/internal/input"
)

// MaxCells is the most cells that are read, as from a file.
const MaxCells = input.MaxCells

// A Type says what a column is declared to hold.
type Type int

// The types.
const (
	Any     Type = iota // numbers if all its cells are, and otherwise text
	Text                // which may be dates, or many different numbers
	Code                // text that is never read as a number
	Number              // whole or not; any other cell is an error
	Float               // not whole, though every cell may be
	Time                // a date, a time of day or both
	Seconds             // the number of seconds in a duration
)

// A Column describes one column of a result.
type Column struct {
	Name string
	Type Type
}

// Records are rows of text, which are kept in memory until they have been read.
type Records struct {
	Len     int
	Surveys []Survey // of each column

	columns []Column
	blocks  []string // each cell is its length and then its text
	open    []byte   // the last block
}

// New returns no rows yet.
func New(columns []Column) *Records {
	return &Records{columns: columns, Surveys: make([]Survey, len(columns))}
}

// Add copies a row, in which NULL is nil.
func (r *Records) Add(cells [][]byte) error {
	const blockBytes = 1 << 20
	for j, cell := range cells {
		switch {
		case cell == nil:
		case len(cell) == 0:
			cell = []byte(infer.EmptyText)
		case r.columns[j].Type == Seconds:
			cell = asDuration(cell)
		case !utf8.Valid(cell):
			cell = bytes.ToValidUTF8(cell, []byte(string(utf8.RuneError)))
		}
		r.Surveys[j].add(cell)
		r.open = append(binary.LittleEndian.AppendUint32(r.open, uint32(len(cell))), cell...)
	}
	if r.Len++; len(r.open) >= blockBytes {
		r.seal()
	}
	return nil
}

func (r *Records) seal() { r.blocks, r.open = append(r.blocks, string(r.open)), r.open[:0] }

func asDuration(cell []byte) []byte {
	seconds, err := strconv.ParseFloat(string(cell), 64)
	if err != nil || max(seconds, -seconds) > duration.Longest {
		return nil
	}
	_, fraction, _ := strings.Cut(string(cell), ".")
	return duration.Find("").Append(nil, seconds, min(len(strings.TrimRight(fraction, "0")), duration.MaxDecimals))
}

// Read infers the columns, and returns the rows.
func (r *Records) Read(ctx context.Context, o table.ReadOptions) (*table.Frame, error) {
	r.seal()
	o.Decimal = '.'
	s := &sheet{Records: r}
	for j, c := range r.columns {
		s.head.Names = append(s.head.Names, c.Name)
		s.head.Stored = append(s.head.Stored, r.Surveys[j].storage(c.Type))
		s.head.Declared = append(s.head.Declared, infer.Declared{Nulls: true, Levels: c.Type == Code})
	}
	return infer.New(s, &o).Read(ctx)
}

// A sheet is the [infer.Sheet] of some records. A row's line is its place.
type sheet struct {
	*Records
	head infer.Heading
}

func (s *sheet) Heading() infer.Heading { return s.head }

func (s *sheet) ExpectRows(int) int { return s.Len }

func (s *sheet) Scan(ctx context.Context, visit func(cells []string, line int) error) error {
	cells, row := make([]string, len(s.columns)), 0
	for _, block := range s.blocks {
		if err := ctx.Err(); err != nil {
			return err
		}
		for block != "" {
			for j := range cells {
				end := 4 + int(binary.LittleEndian.Uint32([]byte(block[:4])))
				cells[j], block = block[4:end], block[end:]
			}
			row++
			if err := visit(cells, row); err != nil {
				return err
			}
		}
	}
	return nil
}
