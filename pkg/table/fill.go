package table

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"slices"
)

// NewWriter returns a writer that takes g.Rows as a model has completed them,
// once for each draw, and keeps only their blank cells. On Close it copies the
// file to w with those cells filled. Several draws are stacked, with a last
// column that numbers them.
//
// One draw of a text file, in its own format, keeps every other byte of the text.
func (g *Gaps) NewWriter(w io.Writer, format Format, draws int) (Writer, error) {
	_, fromParquet := g.file.sheet.(*parquetSheet)
	plain, _ := format.plain()
	if plain != CSV && plain != TSV && (plain != Parquet || !fromParquet) {
		return nil, fmt.Errorf("a filled table cannot be written as %s: use csv or tsv, or parquet for a Parquet file", format)
	}
	head := g.file.sheet.heading()
	if j := slices.Index(head.stored, storedOther); j >= 0 && plain != Parquet {
		return nil, fmt.Errorf("column %q holds lists, groups or 16-bit floats, which %s would lose: write the filled table as Parquet", head.names[j], format)
	}
	return &filler{Gaps: g, w: w, format: format, draws: draws}, nil
}

type filler struct {
	*Gaps
	w      io.Writer
	format Format
	draws  int

	received int       // rows
	values   []float64 // for the blanks, in the order of the output
}

func (f *filler) Write(completed *Frame) error {
	if f.received+completed.Rows > f.draws*len(f.Rows) {
		return errors.New("more rows came than have blanks")
	}
	for i := range completed.Rows {
		for _, c := range f.columns {
			if isBlank(f.file.Frame.At(f.Rows[f.received%len(f.Rows)], c.inFrame)) {
				f.values = append(f.values, completed.At(i, c.inModel))
			}
		}
		f.received++
	}
	return nil
}

// eachBlank hands out the values for the blanks of one row of the file.
func (f *filler) eachBlank(row int, fill func(c *gapColumn, v float64)) error {
	if row >= f.file.Frame.Rows {
		return errors.New("the file changed while its blanks were being filled")
	}
	for k := range f.columns {
		if c := &f.columns[k]; isBlank(f.file.Frame.At(row, c.inFrame)) {
			if v := f.values[0]; !isBlank(v) {
				fill(c, v)
			}
			f.values = f.values[1:]
		}
	}
	return nil
}

func (f *filler) Close() error {
	if f.received < f.draws*len(f.Rows) {
		return fmt.Errorf("only %d of %d rows were completed", f.received, f.draws*len(f.Rows))
	}
	plain, gzipped := f.format.plain()
	out, end := bufio.NewWriterSize(f.w, 64<<10), func() error { return nil }
	if gzipped {
		zipper := gzip.NewWriter(f.w)
		out.Reset(zipper)
		end = zipper.Close
	}
	var err error
	switch text, isText := f.file.sheet.(*textSheet); {
	case plain == Parquet:
		err = f.copyParquet(out)
	case isText && f.draws == 1 && (text.head.delimiter == '\t') == (plain == TSV):
		err = f.splice(out, text)
	default:
		err = f.copyCells(out, plain.delimiter())
	}
	return cmp.Or(err, out.Flush(), end())
}

// drawName returns a name for the column that numbers the draws.
func (f *filler) drawName() string {
	name := "draw"
	for slices.Contains(f.file.sheet.heading().names, name) {
		name += "_"
	}
	return name
}
