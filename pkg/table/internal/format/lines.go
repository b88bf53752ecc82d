package format

import (
	"context"
	"io"

	"github.com/ebb-sampler/ebb/pkg/table"
)

// A LineSink is the [table.Sink] of a format that has a line for each row.
type LineSink struct {
	w         io.Writer
	appendRow func(f *table.Frame, b []byte, row int) []byte
	pending   []byte // at first, the header
}

// NewLineSink returns a sink that writes the header as it is, and ends each row with a line feed.
func NewLineSink(w io.Writer, header []byte, appendRow func(f *table.Frame, b []byte, row int) []byte) *LineSink {
	return &LineSink{w, appendRow, header}
}

// Write implements [table.Sink].
func (s *LineSink) Write(ctx context.Context, f *table.Frame) error {
	const enough = 256 << 10
	for i := range f.Rows {
		s.pending = append(s.appendRow(f, s.pending, i), '\n')
		if len(s.pending) < enough {
			continue
		}
		if err := s.flush(ctx); err != nil {
			return err
		}
	}
	return s.flush(ctx)
}

// Close implements [table.Sink].
func (s *LineSink) Close(ctx context.Context) error { return s.flush(ctx) }

func (s *LineSink) flush(ctx context.Context) error {
	if err := ctx.Err(); err != nil || len(s.pending) == 0 {
		return err
	}
	_, err := s.w.Write(s.pending)
	s.pending = s.pending[:0]
	return err
}
