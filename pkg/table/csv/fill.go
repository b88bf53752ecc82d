package csv

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/internal/fill"
)

// A copier writes any sheet as delimited text, with its blanks filled.
type copier struct{ delimiter rune }

func (copier) Takes(*fill.Filling) bool { return true }

// Copy keeps every other byte, if one draw of a text goes to the text's own format.
func (c copier) Copy(ctx context.Context, w io.Writer, f *fill.Filling) error {
	text, isText := f.Sheet.(*sheet)
	if isText && f.Draws == 1 && (text.head.Delimiter == '\t') == (c.delimiter == '\t') {
		return splice(ctx, w, f, text)
	}
	return copyCells(ctx, w, f, c.delimiter)
}

// filledText spells a value as a cell of the file.
func filledText(c *fill.Target, v float64, delimiter rune) string {
	text := c.Spelled.Format(v)
	if c.Spelled.Kind == table.Duration {
		return quote(text, delimiter)
	}
	if c.DecimalComma {
		text = strings.Replace(text, ".", ",", 1)
	}
	return protect(text, delimiter)
}

// copyCells writes the text of every cell, with another delimiter or more than once.
func copyCells(ctx context.Context, w io.Writer, f *fill.Filling, delimiter rune) error {
	head := f.Sheet.Heading()
	scan, spell := f.Sheet.Scan, quote
	if typed, ok := f.Sheet.(fill.TypedSheet); ok { // text that has not been in a spreadsheet's reach before
		scan, spell = typed.ScanExact, protect
	}
	write := func(cells []string, row int, draw string) error {
		line := make([]string, len(cells), len(cells)+1)
		for j, cell := range cells {
			line[j] = spell(cell, delimiter)
		}
		if row >= 0 {
			if err := f.EachBlank(row, func(c *fill.Target, v float64) { line[c.Position] = filledText(c, v, delimiter) }); err != nil {
				return err
			}
		}
		if f.Draws > 1 {
			line = append(line, draw)
		}
		_, err := io.WriteString(w, cmp.Or(strings.Join(line, string(delimiter)), `""`)+"\n")
		return err
	}
	var err error
	header := head.Rows
	if header == nil && !head.Headerless {
		header = [][]string{head.Names}
	}
	for i := 0; i < len(header) && err == nil; i++ {
		err = write(header[i], -1, f.DrawName())
	}
	for draw := 1; draw <= f.Draws && err == nil; draw++ {
		row := -1
		err = scan(ctx, func(cells []string, _ int) error {
			row++
			return write(cells, row, strconv.Itoa(draw))
		})
	}
	return err
}

// splice copies the text of a file, and replaces only its blank cells.
func splice(ctx context.Context, w io.Writer, f *fill.Filling, t *sheet) error {
	const utf8Mark = "\uFEFF"
	magic, err := t.source.Magic(ctx)
	if err != nil {
		return err
	}
	startsWith := func(mark string) bool { return bytes.HasPrefix(magic, []byte(mark)) }
	if startsWith(utf8Mark) || startsWith("\xff\xfe") || startsWith("\xfe\xff") {
		if _, err := io.WriteString(w, utf8Mark); err != nil {
			return err
		}
	}
	original, err := t.decoded(ctx)
	if err != nil {
		return err
	}
	row, copied := -1, int64(0)
	err = t.records(ctx, func(r record) error {
		row++
		fills := map[int]string{}
		err := f.EachBlank(row, func(c *fill.Target, v float64) { fills[c.Position] = filledText(c, v, t.head.Delimiter) })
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
		_, err = io.WriteString(w, replaceCells(string(text), t.head.Delimiter, fills))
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
			for last := slices.Max(slices.Collect(maps.Keys(fills))); j < last; j++ { // a short row
				out.WriteString(string(delimiter) + fills[j+1])
			}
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
