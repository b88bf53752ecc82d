package table

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"strconv"
	"strings"
	"unicode"
)

func (c *gapColumn) text(v float64, delimiter rune) string {
	text := c.spelled.Format(v)
	if c.decimalComma {
		text = strings.Replace(text, ".", ",", 1)
	}
	return protect(text, delimiter)
}

// copyCells writes the text of every cell, with another delimiter or more than once.
func (f *filler) copyCells(w *bufio.Writer, delimiter rune) error {
	head := f.file.sheet.heading()
	scan, spell := f.file.sheet.scan, quote
	if p, ok := f.file.sheet.(*parquetSheet); ok { // text that has not been in a spreadsheet's reach before
		scan, spell = p.untrimmed, protect
	}
	write := func(cells []string, row int, draw string) error {
		line := make([]string, len(cells), len(cells)+1)
		for j, cell := range cells {
			line[j] = spell(cell, delimiter)
		}
		if row >= 0 {
			if err := f.eachBlank(row, func(c *gapColumn, v float64) { line[c.inFile] = c.text(v, delimiter) }); err != nil {
				return err
			}
		}
		if f.draws > 1 {
			line = append(line, draw)
		}
		_, err := w.WriteString(cmp.Or(strings.Join(line, string(delimiter)), `""`) + "\n")
		return err
	}
	var err error
	if !head.headerless {
		err = write(head.names, -1, f.drawName())
	}
	for draw := 1; draw <= f.draws && err == nil; draw++ {
		row := -1
		err = scan(func(cells []string, _ int) error {
			row++
			return write(cells, row, strconv.Itoa(draw))
		})
	}
	return err
}

// splice copies the text of a file, and replaces only its blank cells.
func (f *filler) splice(w *bufio.Writer, t *textSheet) error {
	const utf8Mark = "\uFEFF"
	magic, err := t.source.magic()
	if err != nil {
		return err
	}
	startsWith := func(mark string) bool { return bytes.HasPrefix(magic, []byte(mark)) }
	if startsWith(utf8Mark) || startsWith("\xff\xfe") || startsWith("\xfe\xff") {
		_, _ = w.WriteString(utf8Mark) // Flush reports a failure
	}
	original, err := t.decoded()
	if err != nil {
		return err
	}
	row, copied := -1, int64(0)
	err = t.records(func(r record) error {
		row++
		fills := map[int]string{}
		err := f.eachBlank(row, func(c *gapColumn, v float64) { fills[c.inFile] = c.text(v, t.head.delimiter) })
		if err != nil || len(fills) == 0 {
			return err
		}
		if _, err := io.CopyN(w, original, r.start-copied); err != nil {
			return err
		}
		text := make([]byte, r.end-r.start)
		if _, err := io.ReadFull(original, text); err != nil {
			return err
		}
		copied = r.end
		_, err = w.WriteString(replaceCells(string(text), t.head.delimiter, fills))
		return err
	})
	if err == nil {
		_, err = io.Copy(w, original)
	}
	return err
}

// replaceCells replaces cells of one row, by position, and keeps the spaces before them.
func replaceCells(row string, delimiter rune, fills map[int]string) string {
	var out strings.Builder
	rest := cmp.Or(strings.TrimLeft(row, "\r\n"), row) // an empty line may be the row itself
	out.WriteString(row[:len(row)-len(rest)])
	ends := string(delimiter) + "\r\n"
	isPadding := func(r rune) bool { return unicode.IsSpace(r) && r != '\r' && r != '\n' && delimiter != '\t' }
	for j := 0; ; j++ {
		cell := strings.TrimLeftFunc(rest, isPadding)
		out.WriteString(rest[:len(rest)-len(cell)])
		n := cellLength(cell, ends)
		if cell, rest = cell[:n], cell[n:]; fills[j] != "" {
			cell = fills[j]
		}
		out.WriteString(cell)
		var more bool
		if rest, more = strings.CutPrefix(rest, string(delimiter)); !more {
			return out.String() + rest
		}
		out.WriteRune(delimiter)
	}
}

// cellLength returns the length of the cell that text starts with, quotes included.
func cellLength(text, ends string) int {
	if !strings.HasPrefix(text, `"`) {
		if n := strings.IndexAny(text, ends); n >= 0 {
			return n
		}
		return len(text)
	}
	for i := 1; i < len(text); i++ {
		switch {
		case strings.HasPrefix(text[i:], `""`):
			i++
		case text[i] == '"' && strings.IndexAny(text[i+1:min(i+5, len(text))], ends) == 0:
			return i + 1
		}
	}
	return len(text)
}
