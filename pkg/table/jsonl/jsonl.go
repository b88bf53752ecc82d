// Package jsonl reads and writes a JSON object for each row. Programs use it through package formats.
package jsonl

import (
	"io"
	"regexp"

	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/internal/format"
)

// Format is JSON Lines, for the list in package formats.
var Format = &format.Format{Name: "jsonl", Aliases: []string{"ndjson"}, Text: true, Detect: start.Match, Open: open, NewSink: newSink}

// start is how an object with a key begins, which no delimited text does.
var start = regexp.MustCompile(`^\x{FEFF}?\s*\{\s*"`)

func newSink(w io.Writer, _ *table.Schema, _ int64) (table.Sink, error) {
	return format.NewLineSink(w, nil, (*table.Frame).AppendJSON), nil
}
