package formats

import (
	"compress/gzip"
	"context"
	"io"

	"github.com/ebb-sampler/ebb/pkg/table"
)

// NewSink returns a sink for a number of rows, negative if unknown. It refuses
// what the format cannot hold, and writes nothing itself.
func NewSink(w io.Writer, f Format, s *table.Schema, rows int64) (table.Sink, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	found, gzipped := f.find()
	if found == nil {
		return nil, unknown(string(f))
	}
	if !gzipped {
		return found.NewSink(w, s, rows)
	}
	zipper := gzip.NewWriter(w)
	inner, err := found.NewSink(zipper, s, rows)
	if err != nil {
		return nil, err
	}
	return gzipSink{inner, zipper}, nil
}

type gzipSink struct {
	table.Sink
	zipper *gzip.Writer
}

func (g gzipSink) Close(ctx context.Context) error {
	if err := g.Sink.Close(ctx); err != nil {
		return err
	}
	return g.zipper.Close()
}
