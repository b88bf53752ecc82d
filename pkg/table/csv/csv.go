// Package csv reads delimited text as people save it, writes CSV and TSV, and
// fills the blanks of a text in place. Programs use it through package formats.
package csv

import (
	"context"
	"io"
	"strconv"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/internal/format"
	"github.com/ebb-sampler/ebb/pkg/table/internal/infer"
	"github.com/ebb-sampler/ebb/pkg/table/internal/input"
)

// The formats, for the list in package formats. Either reads any delimiter.
var (
	CSV = newFormat(',', "csv", "data", "dat", "txt")
	TSV = newFormat('\t', "tsv", "tab")
)

func newFormat(delimiter rune, name string, aliases ...string) *format.Format {
	return &format.Format{
		Name: name, Aliases: aliases, Text: true, Open: open, Copier: copier{delimiter},
		NewSink: func(w io.Writer, s *table.Schema, _ int64) (table.Sink, error) { return newSink(w, delimiter, s), nil },
	}
}

func open(ctx context.Context, file *input.File, o *table.ReadOptions) (table.Source, error) {
	var err error
	t := &sheet{source: file, encoding: encoding.Nop, skip: o.Skip}
	if o.Encoding != "" {
		if t.encoding, err = htmlindex.Get(o.Encoding); err != nil {
			return nil, advice.Errorf("%s is unknown: try windows-1252, shift_jis or utf-16le", advice.Set("Encoding", strconv.Quote(o.Encoding)))
		}
	}
	if err := t.sniff(ctx, o); err != nil {
		return nil, err
	}
	return infer.New(t, o), nil
}
