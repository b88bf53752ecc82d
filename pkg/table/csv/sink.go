package csv

import (
	"bytes"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/internal/format"
	"github.com/ebb-sampler/ebb/pkg/table/internal/scalar"
)

// delimited spells rows as CSV or TSV. Unlike encoding/csv, it quotes each level
// once and makes no strings.
type delimited struct {
	delimiter rune
	levels    [][]string
	blanks    []string
}

func newSink(w io.Writer, delimiter rune, s *table.Schema) table.Sink {
	d := &delimited{delimiter: delimiter, levels: make([][]string, len(s.Columns))}
	for j, c := range s.Columns {
		for _, level := range c.Levels {
			d.levels[j] = append(d.levels[j], protect(level, delimiter))
		}
		d.blanks = append(d.blanks, protect(c.Blank, delimiter))
	}
	if len(d.blanks) == 1 && d.blanks[0] == "" {
		d.blanks[0] = `""` // readers skip an empty line
	}
	appendRow := d.appendRow
	if s.IsPoints() {
		appendRow = func(f *table.Frame, b []byte, row int) []byte { return f.AppendPoint(b, row, byte(delimiter)) }
	}
	var header []byte
	for _, row := range s.HeaderRows() {
		for _, cell := range row {
			header = append(append(header, protect(cell, delimiter)...), byte(delimiter))
		}
		header[len(header)-1] = '\n'
	}
	return format.NewLineSink(w, header, appendRow)
}

func (d *delimited) appendRow(f *table.Frame, b []byte, row int) []byte {
	for j := range f.Schema.Columns {
		if j > 0 {
			b = append(b, byte(d.delimiter))
		}
		switch c, v := &f.Schema.Columns[j], f.At(row, j); {
		case scalar.IsBlank(v):
			b = append(b, d.blanks[j]...)
		case d.levels[j] != nil:
			b = append(b, d.levels[j][int(v)]...)
		case c.Kind == table.Duration: // no layout makes a formula
			b = append(b, quote(c.Format(v), d.delimiter)...)
		case c.Kind == table.Date || c.Prefix != "" || c.Suffix != "":
			b = append(b, protect(c.Format(v), d.delimiter)...)
		case c.Kind == table.Identifier && !c.Numeric:
			b = protectFrom(c.AppendCell(b, v), len(b), d.delimiter)
		default:
			b = c.AppendCell(b, v)
		}
	}
	return b
}

// protect returns text as a cell that stays one piece of text: with an
// apostrophe before a formula, and in quotes where it needs them.
func protect(text string, delimiter rune) string {
	if scalar.IsFormula(text) {
		text = "'" + text
	}
	return quote(text, delimiter)
}

// protectFrom is protect for the cell at the end of b. Most cells need no string.
func protectFrom(b []byte, start int, delimiter rune) []byte {
	cell := b[start:]
	plain := len(cell) > 0 && cell[0] >= '0' && cell[0] != '=' && cell[0] != '@' && cell[0] < utf8.RuneSelf
	if plain && !bytes.ContainsAny(cell, quoted) && !bytes.ContainsRune(cell, delimiter) {
		return b
	}
	return append(b[:start], protect(string(cell), delimiter)...)
}

// quoted are the characters that need quotes, whatever the delimiter.
const quoted = "\"\r\n\t;"

// quote also covers the delimiters that a spreadsheet may use in place of ours.
func quote(text string, delimiter rune) string {
	if !strings.ContainsAny(text, quoted) && !strings.ContainsRune(text, delimiter) {
		return text
	}
	return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
}
