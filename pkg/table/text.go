package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxRowBytes limits one row of text.
const maxRowBytes = 32 << 20

// A textSheet is a file of delimited text.
type textSheet struct {
	source   *source
	encoding encoding.Encoding
	head     heading

	skip       int  // lines above the table
	unitsRow   bool // one follows the header
	totalsLine int  // of a last row that was left out

	emptyIsBlank bool // an empty line is a cell of the only column
	emptyLines   int  // that were read so
}

func openText(source *source, o *ReadOptions) (*textSheet, error) {
	t := &textSheet{source: source, encoding: encoding.Nop, skip: o.Skip}
	if o.Encoding != "" {
		var err error
		if t.encoding, err = htmlindex.Get(o.Encoding); err != nil {
			return nil, fmt.Errorf("--encoding %q is unknown: try windows-1252, shift_jis or utf-16le", o.Encoding)
		}
	}
	return t, t.sniff(o)
}

func (t *textSheet) heading() heading { return t.head }

func (t *textSheet) expectRows(read int) int { return t.source.expectRows(read) }

// decoded returns the text as UTF-8, without a byte-order mark.
func (t *textSheet) decoded() (io.Reader, error) {
	r, err := t.source.reader()
	return transform.NewReader(r, unicode.BOMOverride(t.encoding.NewDecoder())), err
}

// A lineReader turns each bare CR into LF, which moves no byte, and stops a row
// that does not end.
type lineReader struct {
	*bufio.Reader
	rowBytes int
}

var errLongRow = fmt.Errorf("a row is longer than the limit of %d MiB: is a quote left open?", maxRowBytes>>20)

func (r *lineReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if r.rowBytes += n; r.rowBytes > maxRowBytes {
		return 0, errLongRow
	}
	for rest := p[:n]; ; {
		i := bytes.IndexByte(rest, '\r')
		if i < 0 {
			return n, truncation(err)
		}
		next := rest[i+1:]
		if len(next) == 0 {
			next, _ = r.Peek(1)
		}
		if len(next) == 0 || next[0] != '\n' {
			rest[i] = '\n'
		}
		rest = rest[i+1:]
	}
}

// lines returns the text below the skipped lines, and how many bytes those took.
func (t *textSheet) lines() (text *bufio.Reader, limiter *lineReader, skipped int64, err error) {
	decoded, err := t.decoded()
	if err != nil {
		return nil, nil, 0, err
	}
	limiter = &lineReader{Reader: bufio.NewReader(decoded)}
	text = bufio.NewReaderSize(limiter, 64<<10)
	for range t.skip {
		line, err := text.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return nil, nil, 0, fmt.Errorf("nothing is left below the first %d lines", t.skip)
		} else if err != nil {
			return nil, nil, 0, err
		}
		skipped += int64(len(line))
	}
	return text, limiter, skipped, nil
}

func newCSVReader(r io.Reader, delimiter rune, bareQuotes bool) *csv.Reader {
	reader := csv.NewReader(r)
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes = delimiter, -1, bareQuotes
	reader.TrimLeadingSpace = delimiter != '\t' // it would take tabs for spaces
	return reader
}

// A record is one row of text, with its place in the decoded file.
type record struct {
	cells      []string
	line       int
	start, end int64 // empty lines above the row included
}

// trim removes the spaces around each cell, and reports whether any has content.
func trim(cells []string) (filled bool) {
	for j, cell := range cells {
		if n := len(cell); n > 0 && (cell[0]-'!' > '~'-'!' || cell[n-1]-'!' > '~'-'!') {
			cell = strings.TrimSpace(strings.TrimRight(cell, "\x00\x1a"))
			cells[j] = cell
		}
		filled = filled || cell != ""
	}
	return filled
}

func (t *textSheet) scan(visit func(cells []string, line int) error) error {
	return t.records(func(r record) error { return visit(r.cells, r.line) })
}

var totals = regexp.MustCompile(`(?i)^((grand )?totals?|sum):?$`)

// records visits the rows of data: not the header, units, empty rows or a last row of totals.
func (t *textSheet) records(visit func(record) error) error {
	var held *record // the first row that starts like totals, until another follows
	width, header, units, metTotals := len(t.head.names), !t.head.headerless, t.unitsRow, false
	err := t.rawRecords(func(r record) error {
		if filled := trim(r.cells); !filled && width > 1 {
			return nil
		}
		if header || units {
			header, units = false, header && units
			return nil
		}
		if len(r.cells) < width || slices.ContainsFunc(r.cells[width:], isFilled) {
			return raggedError(r.line, len(r.cells), width, t.head.delimiter)
		}
		r.cells = r.cells[:width]
		if held != nil {
			if err := visit(*held); err != nil {
				return err
			}
			held = nil
		}
		if first := r.cells[0]; !metTotals && width > 1 && first > "A" && totals.MatchString(first) {
			held, metTotals = &record{slices.Clone(r.cells), r.line, r.start, r.end}, true
			return nil
		}
		return visit(r)
	})
	if err == nil && held != nil {
		t.totalsLine = held.line
	}
	return err
}

func isFilled(cell string) bool { return cell != "" }

func raggedError(line, have, want int, delimiter rune) error {
	return fmt.Errorf("line %d has %s where the table has %d (split at %q; --delimiter and --skip change how it is read)",
		line, count(have, "cell"), want, delimiter)
}

// rawRecords visits every row. Quotes must follow RFC 4180 until one turns up
// inside an unquoted cell. From then on they are taken leniently, and a cell may
// not span lines, lest an unclosed quote swallow rows.
func (t *textSheet) rawRecords(visit func(record) error) error {
	text, limiter, base, err := t.lines()
	if err != nil {
		return err
	}
	reader := newCSVReader(text, t.head.delimiter, false)
	reader.ReuseRecord = true
	t.emptyLines = 0
	for linesAbove, next := t.skip, 0; ; limiter.rowBytes = 0 {
		start := base + reader.InputOffset()
		var empty []uint8
		if t.emptyIsBlank {
			empty = takeEmptyLines(text) // the reader has no buffer but text's
		}
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		for _, size := range empty {
			r := record{[]string{""}, next, start, start + int64(size)}
			if next > 0 { // not above the first row
				if err := visit(r); err != nil {
					return err
				}
				next, t.emptyLines = next+1, t.emptyLines+1
			}
			start, base, linesAbove = r.end, base+int64(size), linesAbove+1
		}
		if failure, ok := errors.AsType[*csv.ParseError](err); ok {
			if !errors.Is(err, csv.ErrBareQuote) {
				return fmt.Errorf("line %d has a quote that is not closed, or a space or text between a closing quote and the delimiter", linesAbove+failure.StartLine)
			}
			// Start again at this row.
			if text, limiter, base, err = t.lines(); err != nil {
				return err
			}
			for linesAbove = t.skip; base < start; base, limiter.rowBytes = base+1, 0 {
				if c, _ := text.ReadByte(); c == '\n' {
					linesAbove++
				}
			}
			reader = newCSVReader(text, t.head.delimiter, true)
			continue
		} else if err != nil {
			return err
		}
		line, _ := reader.FieldPos(0)
		if reader.LazyQuotes && slices.ContainsFunc(cells, func(cell string) bool { return strings.Contains(cell, "\n") }) {
			return fmt.Errorf("line %d has a quote that is not closed", linesAbove+line)
		}
		if err := visit(record{cells, linesAbove + line, start, base + reader.InputOffset()}); err != nil {
			return err
		}
		next = linesAbove + line + 1
	}
}

// takeEmptyLines reads the lines of only spaces that come next, and returns their sizes.
func takeEmptyLines(text *bufio.Reader) (sizes []uint8) {
	for {
		ahead, _ := text.Peek(math.MaxUint8)
		line, _, whole := bytes.Cut(ahead, []byte{'\n'})
		if !whole || len(bytes.TrimSpace(line)) > 0 {
			return sizes
		}
		size, _ := text.Discard(len(line) + 1)
		sizes = append(sizes, uint8(size))
	}
}
