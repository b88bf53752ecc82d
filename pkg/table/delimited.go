package table

import (
	"io"
	"regexp"
	"strings"
)

// A textWriter writes a line for each row.
type textWriter struct {
	w         io.Writer
	appendRow func(f *Frame, b []byte, row int) []byte
	pending   []byte // at first, the header
}

func (t *textWriter) Write(f *Frame) error {
	const enough = 256 << 10
	for i := range f.Rows {
		if t.pending = append(t.appendRow(f, t.pending, i), '\n'); len(t.pending) >= enough {
			if err := t.flush(); err != nil {
				return err
			}
		}
	}
	return t.flush()
}

func (t *textWriter) Close() error { return t.flush() }

func (t *textWriter) flush() (err error) {
	if len(t.pending) > 0 {
		_, err = t.w.Write(t.pending)
		t.pending = t.pending[:0]
	}
	return err
}

// delimited spells rows as CSV or TSV. Unlike encoding/csv, it quotes each level
// once and makes no strings.
type delimited struct {
	delimiter rune
	levels    [][]string
	blanks    []string
}

func newDelimitedWriter(w io.Writer, delimiter rune, s *Schema) *textWriter {
	d := &delimited{delimiter: delimiter, levels: make([][]string, len(s.Columns))}
	var names []string
	for j, c := range s.Columns {
		for _, level := range c.Levels {
			d.levels[j] = append(d.levels[j], protect(level, delimiter))
		}
		d.blanks, names = append(d.blanks, protect(c.Blank, delimiter)), append(names, protect(c.Name, delimiter))
	}
	if len(d.blanks) == 1 && d.blanks[0] == "" {
		d.blanks[0] = `""` // readers skip an empty line
	}
	t := &textWriter{w: w, appendRow: d.appendRow}
	if s.IsPoints() {
		t.appendRow = func(f *Frame, b []byte, row int) []byte { return f.appendPoint(b, row, byte(delimiter)) }
	}
	if !s.Headerless && len(names) > 0 {
		t.pending = []byte(strings.Join(names, string(delimiter)) + "\n")
	}
	return t
}

func (d *delimited) appendRow(f *Frame, b []byte, row int) []byte {
	for j := range f.columns {
		if j > 0 {
			b = append(b, byte(d.delimiter))
		}
		switch c, v := &f.Schema.Columns[j], f.columns[j].at(row); {
		case isBlank(v):
			b = append(b, d.blanks[j]...)
		case d.levels[j] != nil:
			b = append(b, d.levels[j][int(v)]...)
		case c.Kind == Date || c.Prefix != "" || c.Suffix != "":
			b = append(b, protect(c.Format(v), d.delimiter)...)
		default:
			b = c.appendCell(b, v)
		}
	}
	return b
}

// appendPoint appends the numbers of one point, with a separator between them.
func (f *Frame) appendPoint(b []byte, row int, separator byte) []byte {
	width := f.Schema.Width()
	for k := row * width; k < (row+1)*width; k++ {
		b = append(f.appendElement(b, k), separator)
	}
	return b[:len(b)-1]
}

func (f *Frame) appendElement(b []byte, k int) []byte {
	switch {
	case f.Float32 != nil:
		return appendFloat32(b, f.Float32[k])
	case f.Float64 != nil:
		return appendShortest(b, f.Float64[k], 64)
	}
	return appendFixed(b, float64(f.Int8[k]), 0, false)
}

// harmless matches signs alone, and signed numbers.
var harmless = regexp.MustCompile(`^([-+]+|[=@]|[-+](` + unitBefore + `)?[\d.,]+([eE][-+]?\d+)?(` + unitAfter + `)?)$`)

// isFormula reports whether a spreadsheet would evaluate text.
func isFormula(text string) bool {
	text = strings.TrimSpace(text)
	return text != "" && strings.IndexByte("=+-@", text[0]) >= 0 && !harmless.MatchString(text)
}

// protect returns text as a cell that stays one piece of text: with an
// apostrophe before a formula, and in quotes where it needs them.
func protect(text string, delimiter rune) string {
	if isFormula(text) {
		text = "'" + text
	}
	return quote(text, delimiter)
}

// quote also covers the delimiters that a spreadsheet may use in place of ours.
func quote(text string, delimiter rune) string {
	if !strings.ContainsAny(text, "\"\r\n\t;") && !strings.ContainsRune(text, delimiter) {
		return text
	}
	return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
}
