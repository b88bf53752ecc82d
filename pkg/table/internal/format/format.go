// Package format says what a file format provides.
package format

import (
	"context"
	"io"

	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/internal/fill"
	"github.com/ebb-sampler/ebb/pkg/table/internal/input"
)

// A Format is what package formats needs to know of one kind of file.
type Format struct {
	Name    string   // also its extension
	Aliases []string // other extensions
	Text    bool     // the name may end in ".gz"

	// Detect reports whether the first bytes of a file are of this format. It may be nil.
	Detect func(magic []byte) bool
	// Open returns the rows of a file. It is nil for a format that is only written.
	// A format with rows and columns returns an [infer.Table].
	Open func(ctx context.Context, file *input.File, o *table.ReadOptions) (table.Source, error)
	// NewSink returns a sink of a valid schema, for a number of rows that is negative
	// if unknown. It refuses what the format cannot hold, and writes nothing itself.
	NewSink func(w io.Writer, s *table.Schema, rows int64) (table.Sink, error)
	// Copier writes a file with its blanks filled. It is nil if the format cannot.
	Copier fill.Copier
}
