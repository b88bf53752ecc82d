package formats

import (
	"context"
	"errors"
	"fmt"

	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/internal/format"
	"github.com/ebb-sampler/ebb/pkg/table/internal/input"
	"github.com/ebb-sampler/ebb/pkg/table/internal/wording"
)

// Read returns the rows of a file, or of standard input if path is "-". The
// content tells the format: delimited text, Parquet or .npy, gzipped or not.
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

	input  *input.File
	format *format.Format
	source table.Source
}

// Open is like [Read], and keeps the file open.
func Open(ctx context.Context, path string, o table.ReadOptions) (*File, error) {
	in, err := input.Open(ctx, path, o.Stdin)
	if err != nil {
		return nil, err
	}
	var notes []string // held back until the file has been read
	tell := o.Note
	o.Note = func(text string) { notes = append(notes, text) }
	f := &File{input: in}
	if err := f.read(ctx, &o); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", in.Name, err), f.Close())
	}
	for _, text := range notes {
		wording.Note(tell, "%s: %s", in.Name, text)
	}
	return f, nil
}

func (f *File) read(ctx context.Context, o *table.ReadOptions) error {
	magic, err := f.input.Magic(ctx)
	if err != nil {
		return err
	}
	f.format = detect(magic)
	if f.source, err = f.format.Open(ctx, f.input, o); err != nil {
		return err
	}
	f.Frame, err = f.source.Read(ctx)
	return err
}

// Close releases the file. Its Frame stays valid.
func (f *File) Close() error { return f.input.Close() }
