package table

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"
)

// Gaps are the blanks of a file that rows of some model can fill: those in
// columns that both have, and that are not identifiers.
type Gaps struct {
	// Rows lists, rising, the rows of the file's frame that have such a blank.
	Rows []int
	// Cells counts the blanks, and Left names the columns that keep theirs.
	Cells int
	Left  []string

	file    *File
	columns []gapColumn
}

type gapColumn struct {
	inFrame, inModel, inFile int
	spelled                  Column // the model's values in the file's spelling
	decimalComma             bool
}

// Gaps finds the blanks that rows of the model's schema can fill.
func (f *File) Gaps(model *Schema) (*Gaps, error) {
	if f.Frame.Schema.IsPoints() || model.IsPoints() {
		return nil, errors.New("blanks are filled in tables, by the model of a table, and not in points")
	}
	inModel := map[int]int{}
	for k, j := range f.Frame.Schema.Match(model) {
		if j < 0 {
			return nil, fmt.Errorf("the model has a column %q, and %s has only %s", model.Name(k), f.source.name, listSome(f.Frame.Schema.Names(), 10))
		}
		inModel[j] = k
	}
	g, rows, mark := &Gaps{file: f}, make([]bool, f.Frame.Rows), shownMark(f.builders)
	for j, b := range f.builders {
		own := &f.Frame.Schema.Columns[j]
		k, known := inModel[j]
		fillable := known && own.Kind != Identifier && model.Columns[k].Kind != Identifier &&
			(model.Columns[k].Kind != Category || len(model.Columns[k].Levels) > 0)
		if p, ok := f.sheet.(*parquetSheet); ok && p.types[b.position].value == nil {
			fillable = false
		}
		if model == f.Frame.Schema && !own.HasLevels() && b.values == 0 {
			fillable = false
		}
		blanks := 0
		for i := range f.Frame.Rows {
			if isBlank(f.Frame.At(i, j)) {
				if blanks++; fillable {
					rows[i] = true
				}
			}
		}
		if blanks > 0 && !fillable {
			g.Left = append(g.Left, b.name)
		} else if blanks > 0 {
			c := gapColumn{inFrame: j, inModel: k, inFile: b.position, spelled: model.Columns[k]}
			if b.values > 0 && (own.IsNumber() || own.Kind == Date) {
				c.spelled.Prefix, c.spelled.Suffix, c.spelled.Layout = own.Prefix, own.Suffix, cmp.Or(own.Layout, c.spelled.Layout)
			}
			c.decimalComma = c.spelled.IsNumber() && cmp.Or(b.mark(), byte(b.o.Decimal), mark) == ','
			g.Cells, g.columns = g.Cells+blanks, append(g.columns, c)
		}
	}
	for i, has := range rows {
		if has {
			g.Rows = append(g.Rows, i)
		}
	}
	return g, nil
}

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

func (c *gapColumn) text(v float64, delimiter rune) string {
	text := c.spelled.Format(v)
	if c.decimalComma {
		text = strings.Replace(text, ".", ",", 1)
	}
	return protect(text, delimiter)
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

// copyParquet writes the file's own values, in its own types.
func (f *filler) copyParquet(w io.Writer) error {
	p := f.file.sheet.(*parquetSheet)
	root := orderedGroup{Group: parquet.Group{}, fields: slices.Clone(p.file.Schema().Fields())}
	options := []parquet.WriterOption{parquet.MaxRowsPerRowGroup(int64(groupCells / len(p.fields)))}
	if f.draws > 1 {
		root.fields = append(root.fields, parquet.Group{f.drawName(): parquet.Int(64)}.Fields()...)
	}
	for _, entry := range p.file.Metadata().KeyValueMetadata {
		if f.draws == 1 { // they describe the columns as they were
			options = append(options, parquet.KeyValueMetadata(entry.Key, entry.Value))
		}
	}
	out := newParquetFile(w, parquet.NewSchema(p.file.Schema().Name(), root), options...)
	for draw := 1; draw <= f.draws; draw++ {
		err := p.rows(func(row parquet.Row, number int) error {
			i := 0 // blanks and values both come in the order of the fields
			err := f.eachBlank(number-1, func(c *gapColumn, v float64) {
				for p.fields[row[i].Column()] != c.inFile {
					i++
				}
				defined := 0
				if root.fields[c.inFile].Optional() {
					defined = 1
				}
				row[i] = p.types[c.inFile].value(&c.spelled, v).Level(0, defined, row[i].Column())
			})
			if err != nil {
				return err
			}
			if f.draws > 1 {
				row = append(row, parquet.Int64Value(int64(draw)).Level(0, 0, len(p.fields)))
			}
			_, err = out.WriteRows([]parquet.Row{row})
			return err
		})
		if err != nil {
			return err
		}
	}
	return out.Close()
}
