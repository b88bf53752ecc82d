package table

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
)

// maxCells is the most cells that a file may hold.
const maxCells = 1_000_000_000

var (
	errEmpty   = errors.New("the file is empty")
	errNoRows  = errors.New("the file has column names but no rows")
	errTooMany = fmt.Errorf("the file has more than the limit of %d cells", maxCells)
)

// Read returns the rows of a file, or of standard input if path is "-". The
// content tells the format: delimited text, Parquet or .npy, gzipped or not.
func Read(path string, o ReadOptions) (*Frame, error) {
	file, err := Open(path, o)
	if err != nil {
		return nil, err
	}
	return file.Frame, file.Close()
}

// A File is a table that has been read and is kept open, so that it can be
// copied with its blanks filled.
type File struct {
	Frame *Frame

	source   *source
	sheet    sheet      // nil for .npy
	builders []*builder // one for each column of Frame
}

// A sheet is a file whose cells can be gone through as text, any number of times.
type sheet interface {
	heading() heading
	// expectRows returns how many rows to make room for, after some were read.
	expectRows(read int) int
	// scan calls visit for each row. The slice is valid during the call.
	scan(visit func(cells []string, line int) error) error
}

// A heading is what is known of a sheet before its rows are read.
type heading struct {
	names      []string
	headerless bool
	stored     []storage // nil for text
	delimiter  rune      // 0 for Parquet
}

// Open is like [Read], and keeps the file open.
func Open(path string, o ReadOptions) (*File, error) {
	source, err := openSource(path, o.Stdin)
	if err != nil {
		return nil, err
	}
	f := &File{source: source}
	if err := f.read(&o); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", source.name, err), f.Close())
	}
	if o.Note != nil {
		for _, text := range o.notes {
			o.Note(source.name + ": " + text)
		}
	}
	return f, nil
}

// Close releases the file. Its Frame stays valid.
func (f *File) Close() error { return f.source.close() }

func (f *File) read(o *ReadOptions) error {
	magic, err := f.source.magic()
	switch {
	case err != nil:
		return err
	case bytes.HasPrefix(magic, []byte(npyMagic)):
		if len(o.Types)+len(o.Drop) > 0 {
			return errors.New("an .npy file holds points, to which --type and --drop do not apply")
		}
		f.Frame, err = readNpy(f.source)
		return err
	case bytes.HasPrefix(magic, []byte("PK\x03\x04")):
		return errors.New("the file is a workbook or a zip archive: save the table as CSV")
	case isParquet(magic):
		f.sheet, err = openParquet(f.source)
	default:
		f.sheet, err = openText(f.source, o)
	}
	if err != nil {
		return err
	}
	if f.builders, err = newBuilders(f.sheet.heading(), o); err != nil {
		return err
	}
	if err := f.build(o); err != nil {
		return err
	}
	if o.Points {
		return f.makePoints()
	}
	return nil
}

// build goes through the sheet until every column has been read in one way from
// top to bottom: once, unless a late cell overturns what the early ones suggested.
func (f *File) build(o *ReadOptions) error {
	const rehearsal = 1000 // rows
	if err := f.pass(f.builders, rehearsal); err != nil {
		return err
	}
	for pending := slices.Clone(f.builders); len(pending) > 0; {
		if err := f.pass(pending, maxCells+1); err != nil {
			return err
		}
		if err := settleDecimalMark(f.builders, f.sheet.heading().delimiter); err != nil {
			return err
		}
		pending = slices.DeleteFunc(slices.Clone(f.builders), func(b *builder) bool { return !b.stale })
	}
	if f.builders[0].rows == 0 {
		return errNoRows
	}
	if text, ok := f.sheet.(*textSheet); ok && text.totalsLine > 0 {
		o.note("left out line %d, a row of totals", text.totalsLine)
	}
	if text, ok := f.sheet.(*textSheet); ok && text.emptyLines > 0 {
		o.note("read %s as blanks of the only column", count(text.emptyLines, "empty line"))
	}
	f.builders = withoutPadding(f.builders, len(f.sheet.heading().names))
	schema := &Schema{Headerless: f.sheet.heading().headerless}
	f.Frame = &Frame{Schema: schema}
	for _, b := range f.builders {
		column, cells, err := b.finish()
		if err != nil {
			return err
		}
		schema.Columns = append(schema.Columns, column)
		f.Frame.Rows, f.Frame.columns = b.rows, append(f.Frame.columns, cells)
	}
	return schema.Validate()
}

func (f *File) makePoints() error {
	values, dim, err := f.Frame.Points()
	if text, ok := f.sheet.(*textSheet); ok && err != nil && text.emptyLines > 0 {
		return fmt.Errorf("%w: in a file of one column, an empty line is a blank", err)
	} else if err != nil {
		return err
	}
	table := f.Frame.Schema
	schema := PointSchema(Float64, []int{dim}, table.Names())
	schema.Headerless = table.Headerless
	f.Frame = NewPoints(schema, values)
	return nil
}
