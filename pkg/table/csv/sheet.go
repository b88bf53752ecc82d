package csv

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/internal/infer"
	"github.com/ebb-sampler/ebb/pkg/table/internal/input"
)

// maxRowBytes limits one row of text.
const maxRowBytes = 32 << 20

// A sheet is the [infer.Sheet] of a file of delimited text.
type sheet struct {
	source   *input.File
	encoding encoding.Encoding
	head     infer.Heading

	skip       int // lines above the table
	headRows   int // of names and units
	shortRows  int // that lack their last cells
	totalsLine int // of a last row that was left out

	emptyIsBlank bool // an empty line is a cell of the only column
	emptyLines   int  // that were read so
}

func (t *sheet) Heading() infer.Heading { return t.head }

func (t *sheet) ExpectRows(read int) int { return t.source.ExpectRows(read) }

func (t *sheet) Remarks() (notes []string) {
	if t.totalsLine > 0 {
		notes = append(notes, fmt.Sprintf("left out line %d, a row of totals", t.totalsLine))
	}
	if t.shortRows > 0 {
		notes = append(notes, fmt.Sprintf("%d rows are short, and their last cells are read as blanks", t.shortRows))
	}
	if t.emptyLines > 0 {
		notes = append(notes, fmt.Sprintf("read %s as blanks of the only column", wording.Count(t.emptyLines, "empty line")))
	}
	return notes
}

func (t *sheet) ExplainBlanks(err error) error {
	if t.emptyLines > 0 {
		return fmt.Errorf("%w: in a file of one column, an empty line is a blank", err)
	}
	return err
}

// decoded returns the text as UTF-8, without a byte-order mark.
func (t *sheet) decoded(ctx context.Context) (io.Reader, error) {
	r, err := t.source.Reader(ctx)
	return transform.NewReader(r, unicode.BOMOverride(t.encoding.NewDecoder())), err
}

// A lineReader turns each bare CR into LF, which moves no byte, and stops a row
// that does not end.
type lineReader struct {
	*bufio.Reader
	rowBytes int
}

var errLongRow = advice.Mark(table.ErrLimit, fmt.Errorf("a row is longer than the limit of %d MiB: is a quote left open?", maxRowBytes>>20))

func (r *lineReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if r.rowBytes += n; r.rowBytes > maxRowBytes {
		return 0, errLongRow
	}
	for rest := p[:n]; ; {
		i := bytes.IndexByte(rest, '\r')
		if i < 0 {
			return n, input.Truncation(err)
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
func (t *sheet) lines(ctx context.Context) (text *bufio.Reader, limiter *lineReader, skipped int64, err error) {
	decoded, err := t.decoded(ctx)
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
