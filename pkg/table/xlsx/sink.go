package xlsx

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/internal/scalar"
)

// maxCells bounds the memory of a sink, and keeps its file within what can be read.
const maxCells = 30_000_000

// A sink holds its rows until Close, as a workbook is of no use in part.
type sink struct {
	w      io.Writer
	book   *Book
	name   string
	schema *table.Schema
	cells  []float64 // row-major
}

func tooLarge(format string, args ...any) error {
	return advice.Mark(table.ErrLimit, fmt.Errorf(format+": use CSV or Parquet", args...))
}

func newSink(w io.Writer, s *table.Schema, rows int64) (table.Sink, error) {
	k, err := new(Book).newSheet("Sheet1", s, rows)
	if err != nil {
		return nil, err
	}
	k.w = w
	return k, nil
}

func (b *Book) newSheet(name string, s *table.Schema, rows int64) (*sink, error) {
	if s.Width() > excelize.MaxColumns {
		return nil, tooLarge("%d columns are more than the %d that a workbook holds", s.Width(), excelize.MaxColumns)
	}
	for _, c := range s.Columns {
		for _, text := range append([]string{c.Name}, c.Levels...) {
			if len(utf16.Encode([]rune(text))) > excelize.TotalCellChars {
				return nil, tooLarge("column %q has a text of more than the %d characters that a workbook's cell holds", c.Name, excelize.TotalCellChars)
			}
		}
	}
	k := &sink{book: b, name: name, schema: s}
	b.sheets = append(b.sheets, k)
	return k, k.checkRows(rows)
}

func (k *sink) checkRows(rows int64) error {
	room := maxCells - k.book.cells + len(k.cells)
	if most := min(excelize.TotalRows-len(k.schema.HeaderRows()), room/k.schema.Width()); rows > int64(most) {
		return tooLarge("%d rows are more than the %d that a workbook of this width may have", rows, most)
	}
	return nil
}

func (k *sink) Write(ctx context.Context, f *table.Frame) error {
	if err := k.checkRows(int64(len(k.cells)/k.schema.Width() + f.Rows)); err != nil {
		return err
	}
	k.cells = f.AppendRows(k.cells)
	k.book.cells += f.Rows * k.schema.Width()
	return ctx.Err()
}

func (k *sink) Close(ctx context.Context) error { return k.book.Write(ctx, k.w) }

// fill writes the rows into the sheet of their name.
func (k *sink) fill(ctx context.Context, book *excelize.File) error {
	out, err := book.NewStreamWriter(k.name)
	if err != nil {
		return err
	}
	styles, err := k.layOut(book, out)
	if err != nil {
		return err
	}
	row, number := make([]any, k.schema.Width()), 0
	write := func(value func(j int) any) error {
		for j := range row {
			row[j] = value(j)
		}
		number++
		return cmp.Or(ctx.Err(), out.SetRow(fmt.Sprint("A", number), row))
	}
	for _, names := range k.schema.HeaderRows() {
		if err := write(func(j int) any { return names[j] }); err != nil {
			return err
		}
	}
	for cells := range slices.Chunk(k.cells, len(row)) {
		if err := write(func(j int) any { return k.cell(j, cells[j], styles[j]) }); err != nil {
			return err
		}
	}
	return cmp.Or(ctx.Err(), out.Flush())
}

// layOut returns the style of each column, and widens those whose cells would show as ####.
func (k *sink) layOut(book *excelize.File, out *excelize.StreamWriter) (styles []int, err error) {
	styles = make([]int, k.schema.Width())
	for j := 0; j < len(k.schema.Columns) && !k.schema.IsPoints() && err == nil; j++ {
		c := &k.schema.Columns[j]
		code := formatOf(c)
		if code != "" {
			styles[j], err = book.NewStyle(&excelize.Style{CustomNumFmt: &code})
		}
		width := max(12, len(code), len(c.Name))
		for i := j; i < min(len(k.cells), 100*len(styles)); i += len(styles) {
			width = max(width, len(c.Format(k.cells[i])))
		}
		err = cmp.Or(err, out.SetColWidth(j+1, j+1, float64(min(60, width+2))))
	}
	return styles, err
}

func (k *sink) cell(j int, v float64, style int) any {
	switch {
	case scalar.IsBlank(v) || math.IsInf(v, 0):
		return nil
	case k.schema.Element == table.Float32:
		return portable.Shortest(float32(v))
	case k.schema.IsPoints():
		return v
	}
	return excelize.Cell{StyleID: style, Value: valueOf(&k.schema.Columns[j], v, epoch1900)}
}
