// Package arrow reads and writes Arrow's two IPC formats: the file, which is also
// Feather's, and the stream. Package formats does so for paths. [NewSource] and
// [NewSink] pass rows between programs.
//
// Points without names are one column "x" of tensors, so that they keep their shape.
package arrow

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/internal/format"
	"github.com/ebb-sampler/ebb/pkg/table/internal/input"
)

// The formats, for the list in package formats. Either reads both.
var (
	File   = newFormat(newFileWriter, "arrow", "feather", "ipc")
	Stream = newFormat(newStreamWriter, "arrows")
)

const fileMagic, streamMagic, oldFeatherMagic = "ARROW1\x00\x00", "\xff\xff\xff\xff", "FEA1\x00"

func newFormat(start startWriter, name string, aliases ...string) *format.Format {
	return &format.Format{
		Name: name, Aliases: aliases, Detect: detect, Open: open, Copier: copier{start},
		NewSink: func(w io.Writer, s *table.Schema, _ int64) (table.Sink, error) { return newSink(w, s, start), nil },
	}
}

func detect(magic []byte) bool {
	return string(magic) == fileMagic || bytes.HasPrefix(magic, []byte(streamMagic)) || bytes.HasPrefix(magic, []byte(oldFeatherMagic))
}

func open(ctx context.Context, file *input.File, o *table.ReadOptions) (table.Source, error) {
	if file.Gzipped {
		return nil, errors.New("the file is Arrow inside gzip: unzip it first")
	}
	return newSource(ctx, io.NewSectionReader(file, 0, file.Size), o)
}

// NewSource returns the rows of an Arrow stream or file that is in memory. Their
// kinds are inferred as those of any file are.
func NewSource(ctx context.Context, data []byte, o table.ReadOptions) (table.Source, error) {
	return newSource(ctx, sectionOf(data), &o)
}

func sectionOf(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

// NewSink returns a sink that writes an Arrow stream, and holds no rows back: they
// have reached w when Write returns. So its batches follow the frames, where those
// of [Stream] and [File] end at fixed row numbers. The columns named in text are
// written as they are spelled, whatever their kind.
func NewSink(w io.Writer, s *table.Schema, text ...string) (table.Sink, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	live := newSink(w, s, newStreamWriter, text...)
	live.eager = true
	return live, nil
}
