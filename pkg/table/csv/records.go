package csv

import (
	"bufio"
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/table/internal/infer"
)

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

func (t *sheet) Scan(ctx context.Context, visit func(cells []string, line int) error) error {
	return t.records(ctx, func(r record) error { return visit(r.cells, r.line) })
}

var totals = regexp.MustCompile(`(?i)^((grand )?totals?|sum):?$`)

// records visits the rows of data: not the header, units, empty rows or a last row of totals.
func (t *sheet) records(ctx context.Context, visit func(record) error) error {
	var held *record // the first row that starts like totals, until another follows
	var short shortRows
	width, headRows, metTotals := len(t.head.Names), t.headRows, false
	err := t.rawRecords(ctx, func(r record) error {
		if filled := infer.Trim(r.cells); !filled && width > 1 {
			return nil
		}
		if headRows > 0 {
			headRows--
			return nil
		}
		if len(r.cells) < width && short.add(r) {
			r.cells = append(r.cells, make([]string, width-len(r.cells))...)
		}
		if len(r.cells) < width || slices.ContainsFunc(r.cells[width:], isFilled) {
			return raggedError(r.line, len(r.cells), width, t.head.Delimiter)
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
	if err != nil {
		return err
	}
	if row, found := short.damage(width); found {
		return raggedError(row.line, row.cells, width, t.head.Delimiter)
	}
	if t.shortRows = short.count; held != nil {
		t.totalsLine = held.line
	}
	return nil
}

func isFilled(cell string) bool { return cell != "" }

func raggedError(line, have, want int, delimiter rune) error {
	return advice.Errorf("line %d has %s where the table has %d (split at %q; %s and %s change how it is read)",
		line, wording.Count(have, "cell"), want, delimiter, advice.Field("Delimiter"), advice.Field("Skip"))
}

// rawRecords visits every row. Quotes must follow RFC 4180 until one turns up
// inside an unquoted cell. From then on they are taken leniently, and a cell may
// not span lines, lest an unclosed quote swallow rows.
func (t *sheet) rawRecords(ctx context.Context, visit func(record) error) error {
	text, limiter, base, err := t.lines(ctx)
	if err != nil {
		return err
	}
	reader := newCSVReader(text, t.head.Delimiter, false)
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
			if text, limiter, base, err = t.lines(ctx); err != nil {
				return err
			}
			for linesAbove = t.skip; base < start; base, limiter.rowBytes = base+1, 0 {
				if c, _ := text.ReadByte(); c == '\n' {
					linesAbove++
				}
			}
			reader = newCSVReader(text, t.head.Delimiter, true)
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

// cellsOf returns the cells of each record.
func cellsOf(records []record) [][]string {
	rows := make([][]string, len(records))
	for i, r := range records {
		rows[i] = r.cells
	}
	return rows
}
