// Package xlsx reads and writes Excel workbooks, and fills the blanks of a sheet
// in place. Programs use it through package formats.
//
// People lay a sheet out as they do a CSV, with titles, units and totals. So a sheet
// is turned into delimited text in memory, and package csv finds the table in that.
package xlsx

import (
	"bytes"
	"context"
	"errors"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/csv"
	"github.com/ebb-sampler/ebb/pkg/table/internal/format"
	"github.com/ebb-sampler/ebb/pkg/table/internal/infer"
	"github.com/ebb-sampler/ebb/pkg/table/internal/input"
)

// Format is the workbook, for the list in package formats.
var Format = &format.Format{Name: "xlsx", Detect: detect, Open: open, NewSink: newSink, Copier: copier{}}

const zipMagic, compoundMagic = "PK\x03\x04", "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

func detect(magic []byte) bool {
	return bytes.HasPrefix(magic, []byte(zipMagic)) || string(magic) == compoundMagic
}

// A sheet is the [infer.Sheet] of a worksheet: that of its text, and where the text came from.
type sheet struct {
	infer.Sheet
	infer.Remarker

	file        *input.File
	name        string
	firstColumn int         // from 0
	rowOfLine   map[int]int // where they differ, below a cell of several lines
}

func open(ctx context.Context, file *input.File, o *table.ReadOptions) (table.Source, error) {
	magic, err := file.Magic(ctx)
	switch {
	case err != nil:
		return nil, err
	case file.Gzipped:
		return nil, errors.New("the file is a workbook or a zip archive inside gzip: unzip it first")
	case string(magic) == compoundMagic:
		return nil, advice.Mark(table.ErrUnknownFormat, errors.New("the file is an old .xls workbook, or has a password: save it as .xlsx without one"))
	}
	s := &sheet{file: file}
	cells, err := s.readCells(ctx, o)
	if err != nil {
		return nil, err
	}
	asText := *o
	asText.Delimiter, asText.Encoding = ',', ""
	source, err := csv.CSV.Open(ctx, input.FromBytes(file.Name, s.text(cells)), &asText)
	if err != nil {
		return nil, err
	}
	s.Sheet = source.(*infer.Table).Sheet
	s.Remarker = s.Sheet.(infer.Remarker)
	return infer.New(s, &asText), nil
}
