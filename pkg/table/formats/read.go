package formats

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/internal/format"
	"github.com/ebb-sampler/ebb/pkg/table/internal/input"
	"github.com/ebb-sampler/ebb/pkg/table/parquet"
	"github.com/ebb-sampler/ebb/pkg/table/xlsx"
)

// Read returns the rows of a file, or of standard input if path is "-". The
// content tells the format. A folder is read as the parts of one Parquet table.
// It stops with the context's error when that ends.
func Read(ctx context.Context, path string, o table.ReadOptions) (*table.Frame, error) {
	file, err := Open(ctx, path, o)
	if err != nil {
		return nil, err
	}
	return file.Frame, file.Close()
}

// A File is a table that has been read and is kept open, so that it can be
// copied with its blanks filled.
type File struct {
	Frame *table.Frame

	name   string
	input  *input.File // nil for a folder
	format *format.Format
	source table.Source
}

// Open is like [Read], and keeps the file open.
func Open(ctx context.Context, path string, o table.ReadOptions) (*File, error) {
	f := &File{name: path}
	if o.Content != nil {
		in, err := input.Open(ctx, "-", o.Content)
		if err != nil {
			return nil, err
		}
		in.Name, f.input = path, in
	} else if !isFolder(path) {
		in, err := input.Open(ctx, path, o.Stdin)
		if err != nil {
			return nil, err
		}
		f.name, f.input = in.Name, in
	}
	var notes []func() // held back until the file has been read
	given := o
	o.Note = func(text string) { notes = append(notes, func() { wording.Note(given.Note, "%s: %s", f.name, text) }) }
	o.Advise = func(text fmt.Stringer) {
		notes = append(notes, func() { given.Tell(advice.Sprintf("%s: %v", f.name, text)) })
	}
	if err := f.read(ctx, &o); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", f.name, err), f.Close())
	}
	for _, tell := range notes {
		tell()
	}
	return f, nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir() && path != "-"
}

func (f *File) read(ctx context.Context, o *table.ReadOptions) (err error) {
	if f.source, err = f.open(ctx, o); err != nil {
		return err
	}
	// Rows that are read like a workbook's may be in any format.
	if o.Sheet != "" && o.Like == nil && f.format != xlsx.Format {
		return advice.Errorf("the file is no workbook, so %s does not apply", advice.Field("Sheet"))
	}
	f.Frame, err = f.source.Read(ctx)
	return err
}

func (f *File) open(ctx context.Context, o *table.ReadOptions) (table.Source, error) {
	if f.input == nil {
		f.format = parquet.Format
		return parquet.OpenFolder(ctx, f.name, o)
	}
	magic, err := f.input.Magic(ctx)
	if err != nil {
		return nil, err
	}
	f.format = detect(magic)
	return f.format.Open(ctx, f.input, o)
}

// Close releases the file. Its Frame stays valid.
func (f *File) Close() error {
	if f.input == nil {
		return nil
	}
	return f.input.Close()
}
