package csv

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/internal/infer"
	"github.com/ebb-sampler/ebb/pkg/table/internal/input"
)

// A split is the top of a file, cut into cells at one delimiter.
type split struct {
	delimiter rune
	rows      []record // none is empty
	width     int      // the commonest number of cells
	agree     int      // rows of that width
}

var separatorLine = regexp.MustCompile(`^"?sep=(.)"?\r?\n`)

// sniff finds the delimiter, the lines above the table and the names.
func (t *sheet) sniff(ctx context.Context, o *table.ReadOptions) error {
	top, err := t.top(ctx)
	if err != nil {
		return err
	}
	delimiter := o.Delimiter
	if match := separatorLine.FindSubmatch(top); match != nil { // as Excel reads it
		if top, t.skip = top[len(match[0]):], t.skip+1; delimiter == 0 {
			delimiter, _ = utf8.DecodeRune(match[1])
		}
	}
	s, err := chooseSplit(top, delimiter)
	if err != nil {
		return err
	}
	if len(s.rows) == 0 {
		return input.ErrEmpty
	}
	rows := s.rows
	if title := s.titleRows(); title > 0 && o.Skip == 0 {
		rows = rows[title:]
		t.skip += rows[0].line - 1
		wording.Note(o.Note, "left out %s above the header", wording.Count(t.skip, "line"))
	}
	first := rows[0]
	if err := table.CheckWidth(len(first.cells)); err != nil {
		return err
	}
	for len(first.cells) > s.width && first.cells[len(first.cells)-1] == "" {
		first.cells = first.cells[:len(first.cells)-1]
	}
	verdict := infer.JudgeHeader(first.cells, cellsOf(rows[1:]))
	if like := o.Like; like != nil && len(like.Columns) > 0 {
		if slices.Equal(first.cells, like.Names()) {
			verdict = infer.IsHeader
		} else if like.Headerless && verdict != infer.IsHeader {
			verdict = infer.IsData
		}
	}
	if o.Header == nil && verdict == infer.Unclear {
		return advice.Mark(table.ErrAmbiguous, advice.Errorf("the first row (%s) could be column names or data: say which with %s or %s",
			wording.ListSome(first.cells, 4), advice.Set("Header", true), advice.Set("Header", false)))
	}
	t.head = infer.Heading{Names: first.cells, Delimiter: s.delimiter, Headerless: verdict == infer.IsData}
	if o.Header != nil {
		t.head.Headerless = !*o.Header
	}
	t.emptyIsBlank = len(first.cells) == 1 && !isDoubleSpaced(rows)
	if t.head.Headerless {
		return nil
	}
	return t.readHeader(rows, o)
}

// readHeader finds the rows below the names that are no data either.
func (t *sheet) readHeader(rows []record, o *table.ReadOptions) error {
	cells := cellsOf(rows)
	t.headRows = 1
	if o.Header == nil {
		t.headRows += infer.Subheaders(t.head.Names, cells[1:])
	}
	if like := o.Like; like != nil && len(like.Header) > 1 && len(cells) >= len(like.Header) &&
		slices.EqualFunc(like.Header, cells[:len(like.Header)], slices.Equal) {
		t.headRows = len(like.Header)
	}
	for _, row := range rows[:t.headRows] {
		if !utf8.ValidString(strings.Join(row.cells, ",")) {
			return infer.EncodingError(row.line)
		}
	}
	if t.headRows > 1 {
		t.head.SetHeader(cells[:t.headRows])
		o.Tell(advice.Sprintf("the header has %d rows; if only the first is one, say %s", t.headRows, advice.Set("Header", true)))
	} else if len(rows) > 1 && infer.IsUnitsRow(cells[1], cells[2:]) {
		t.headRows++
		wording.Note(o.Note, "left out the row of units below the header (%s)", wording.ListSome(cells[1], 4))
	}
	return nil
}

// isDoubleSpaced reports whether one empty line follows each of several rows, as
// when lines end in CR CR LF.
func isDoubleSpaced(rows []record) bool {
	for i, row := range rows {
		if row.line != rows[0].line+2*i {
			return false
		}
	}
	return len(rows) > 3
}

// top returns whole lines from the start of the table: enough to judge it by.
func (t *sheet) top(ctx context.Context) ([]byte, error) {
	const enoughBytes, enoughLines, leastLines = 256 << 10, 1000, 8
	text, limiter, _, err := t.lines(ctx)
	if err != nil {
		return nil, err
	}
	var top []byte
	for lines := 0; err == nil && (lines < leastLines || lines < enoughLines && len(top) < enoughBytes); {
		var line []byte
		line, err = text.ReadBytes('\n')
		for _, delimiter := range []byte(",;|\t") { // before the cost of cutting it
			if n := 1 + bytes.Count(line, []byte{delimiter}); n > table.MaxColumns && !bytes.ContainsRune(line, '"') {
				return nil, table.CheckWidth(n)
			}
		}
		if top = append(top, line...); len(bytes.TrimSpace(line)) > 0 {
			lines, limiter.rowBytes = lines+1, 0
		}
	}
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case bytes.Count(top, []byte{0}) > len(top)/4:
		return nil, advice.Mark(table.ErrUnknownFormat,
			advice.Errorf("the file is not a table in a format that Ebb reads; if it is UTF-16, say %s", advice.Set("Encoding", "utf-16le")))
	case jsonStart.Match(top):
		return nil, advice.Mark(table.ErrUnknownFormat, errors.New("the file is JSON, which Ebb reads only as JSON Lines: one object on each line, in UTF-8"))
	}
	return top, nil
}

var jsonStart = regexp.MustCompile(`^\s*(\[\s*)?\{\s*"[^"]*"\s*:`)

func splitAt(top []byte, delimiter rune) split {
	s := split{delimiter: delimiter}
	reader := newCSVReader(bytes.NewReader(top), delimiter, true)
	widths := map[int]int{}
	for {
		cells, err := reader.Read()
		if err != nil {
			return s
		}
		if !infer.Trim(cells) {
			continue
		}
		if delimiter == ' ' && cells[len(cells)-1] == "" {
			cells = cells[:len(cells)-1]
		}
		line, _ := reader.FieldPos(0)
		s.rows = append(s.rows, record{cells: cells, line: line})
		if widths[len(cells)]++; widths[len(cells)] > s.agree || widths[len(cells)] == s.agree && len(cells) > s.width {
			s.width, s.agree = len(cells), widths[len(cells)]
		}
	}
}

// chooseSplit takes the delimiter that gives most rows the same width.
func chooseSplit(top []byte, given rune) (split, error) {
	if given != 0 {
		if strings.ContainsRune("\"\r\n\uFFFD", given) || !utf8.ValidRune(given) {
			return split{}, fmt.Errorf("%q cannot be a delimiter", given)
		}
		return splitAt(top, given), nil
	}
	best := splitAt(top, ',')
	for _, delimiter := range "|;\t" {
		s := splitAt(top, delimiter)
		switch {
		case s.width < 2 || best.width > 1 && s.agree < best.agree:
		case best.width < 2 || s.agree > best.agree || delimiter == '\t' || s.numbers() > best.numbers():
			best = s
		case s.numbers() == best.numbers():
			return split{}, advice.Mark(table.ErrAmbiguous, advice.Errorf("cells could be separated by %q or by %q: say which with %s",
				best.delimiter, delimiter, advice.Field("Delimiter")))
		}
	}
	if best.width == 1 { // numbers with spaces between, as NumPy and Fortran write them
		if s := splitAt(top, ' '); s.width > 1 && s.numbers() > 0.8 && best.numbers() < 0.5 {
			return s, nil
		}
	}
	return best, nil
}

// numbers returns the share of cells in the last rows that are numbers.
func (s split) numbers() float64 {
	numbers, cells := 0, 0
	for _, row := range s.rows[len(s.rows)/2:] {
		for _, cell := range row.cells {
			if cells++; infer.IsNumber(cell) {
				numbers++
			}
		}
	}
	return float64(numbers) / float64(cells)
}

// titleRows counts the rows of titles, export details or group names. They are
// short or mostly empty, and a full row of names follows them.
func (s split) titleRows() int {
	const most = 30
	filled := func(r record) int {
		return len(slices.DeleteFunc(slices.Clone(r.cells), func(cell string) bool { return cell == "" }))
	}
	for i, row := range s.rows[:min(most, len(s.rows))] {
		n := filled(row)
		if len(row.cells) < s.width || n <= s.width/2 {
			continue
		}
		if i == 0 {
			return 0
		}
		if above := s.rows[i-1]; row.line == above.line+1 && len(above.cells) == s.width && filled(above) > 1 && n < s.width &&
			infer.Subheaders(above.cells, cellsOf(s.rows[i:])) > 0 { // each row names columns that the other does not
			return i - 1
		}
		apart := row.line > s.rows[i-1].line+1 || filled(s.rows[i-1]) == 1
		if verdict := infer.JudgeHeader(row.cells, cellsOf(s.rows[i+1:])); verdict == infer.IsHeader || verdict == infer.LikelyHeader && apart {
			return i
		}
		return 0
	}
	return 0
}
