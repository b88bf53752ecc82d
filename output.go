package ebb

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/atomicfile"
	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
)

// An Output is where one verb at a time puts its rows.
type Output struct {
	Path   string         // a file, which appears only when it is whole
	Writer io.Writer      // is written to if there is no Path
	Format formats.Format // by default the one that Path's extension names, or else CSV

	// NewSink, if not nil, takes the place of Format. It is given the file or the
	// Writer, and a number of rows that is negative if unknown. To learn early whether
	// the rows suit it, a verb may make a sink on [io.Discard] that it never uses.
	NewSink func(w io.Writer, s *table.Schema, rows int64) (table.Sink, error)

	file *atomicfile.File // while Path is open
}

// A NumberedSink is told the number of each frame's first row, before it gets the frame.
type NumberedSink interface {
	table.Sink
	SetRow(uint64)
}

// To returns a file, in the format that its extension names.
func To(path string) *Output { return &Output{Path: path} }

// Each returns an output that hands the rows to f, in order, a frame at a time.
func Each(f func(*table.Frame) error) *Output {
	return &Output{NewSink: func(io.Writer, *table.Schema, int64) (table.Sink, error) { return funcSink(f), nil }}
}

type funcSink func(*table.Frame) error

func (f funcSink) Write(_ context.Context, rows *table.Frame) error { return f(rows) }
func (funcSink) Close(context.Context) error                        { return nil }

// Open fails if the output cannot be written, or is one of the files named. Every
// verb calls it first. Call it yourself, with a deferred [Output.Discard], to fail
// before long work of your own.
func (o *Output) Open(inputs ...string) (err error) {
	if o == nil || o.Path == "" && o.Writer == nil && o.NewSink == nil {
		return wrongOptions("the output names no file, writer or sink")
	}
	if _, err := o.format(); err != nil && o.NewSink == nil {
		return wrongOptions("%w", err)
	}
	if o.Path == "" || o.file != nil {
		return overwriteError(atomicfile.Spare(o.Path, inputs...))
	}
	o.file, err = createFile(o.Path, inputs...)
	return err
}

// Discard drops a file that no verb has finished.
func (o *Output) Discard() {
	if o != nil && o.file != nil {
		o.file.Discard()
		o.file = nil
	}
}

func (o *Output) format() (formats.Format, error) {
	switch {
	case o.Format != "":
		return formats.ParseFormat(string(o.Format))
	case o.Path == "" || o.Path == os.DevNull:
		return formats.CSV, nil
	}
	return formats.FormatOf(o.Path)
}

// writer returns where the bytes of an open output go.
func (o *Output) writer(ctx context.Context) io.Writer {
	if o.file != nil {
		return o.file.Writer(ctx)
	}
	return o.Writer
}

func (o *Output) newSink(w io.Writer, s *table.Schema, rows int64) (table.Sink, error) {
	if o.NewSink != nil {
		return o.NewSink(w, s, rows)
	}
	format, err := o.format()
	if err != nil {
		return nil, err
	}
	return formats.NewSink(w, format, s, rows)
}

// accepts reports whether the output can hold rows of a schema.
func (o *Output) accepts(s *table.Schema, rows int64) error {
	_, err := o.newSink(io.Discard, s, rows)
	return err
}

// writeFrame puts rows in an open output, and finishes it.
func (o *Output) writeFrame(ctx context.Context, rows *table.Frame) error {
	sink, err := o.newSink(o.writer(ctx), rows.Schema, int64(rows.Rows))
	if err != nil {
		return err
	}
	if err := sink.Write(ctx, rows); err != nil {
		return err
	}
	return o.finish(ctx, sink)
}

// finish closes the output's sink, and puts its file in place.
func (o *Output) finish(ctx context.Context, sink table.Sink) error {
	if err := sink.Close(ctx); err != nil || o.file == nil {
		return err
	}
	return o.file.Commit(ctx)
}

// createFile starts a file that must not be one of the inputs.
func createFile(path string, inputs ...string) (*atomicfile.File, error) {
	file, err := atomicfile.Create(path, inputs...)
	if err != nil {
		return nil, overwriteError(err)
	}
	return file, nil
}

func overwriteError(err error) error {
	if errors.Is(err, atomicfile.ErrInput) || errors.Is(err, database.ErrIsSource) {
		return advice.Mark(ErrOverwrite, advice.Mark(ErrOptions, err))
	}
	return err
}
