package xlsx

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/internal/input"
)

func guard(step func() error) error { return input.Guard("workbook", step) }

// unpackLimit bounds the bytes that a file may become. Sheets pack about ten to one.
func unpackLimit(file *input.File) int64 { return min(2<<30, 32<<20+100*file.Size) }

var errTooLarge = advice.Mark(table.ErrLimit,
	errors.New("the workbook unpacks to more than the limit of 2 GiB, or of 100 times its size: save the sheet as CSV"))

// openBook holds the workbook in memory, so that no way of ending the process leaves its rows behind.
func openBook(file *input.File) (book *excelize.File, err error) {
	archive, err := zip.NewReader(file, file.Size)
	if err != nil {
		return nil, advice.Mark(table.ErrUnknownFormat, errors.New("the workbook or zip archive is truncated or damaged"))
	}
	if !slices.ContainsFunc(archive.File, func(f *zip.File) bool { return strings.HasSuffix(f.Name, "workbook.xml") }) {
		return nil, advice.Mark(table.ErrUnknownFormat, errors.New("the file is a zip archive, or a workbook that is not .xlsx: unzip it, or save it as .xlsx or CSV"))
	}
	limit := unpackLimit(file)
	left := uint64(limit)
	for _, f := range archive.File { // package zip stops a part that is longer than it claims
		if f.UncompressedSize64 > left {
			return nil, errTooLarge
		}
		left -= f.UncompressedSize64
	}
	err = guard(func() error {
		for _, f := range archive.File { // the library ignores a wrong checksum
			part, err := f.Open()
			if err == nil {
				_, err = io.Copy(io.Discard, part)
			}
			if err != nil {
				return err
			}
		}
		book, err = excelize.OpenReader(io.NewSectionReader(file, 0, file.Size), excelize.Options{UnzipSizeLimit: limit, UnzipXMLSizeLimit: limit})
		return err
	})
	return book, err
}

// chooseSheet returns the sheet with a name, or else the only one that is shown and has rows.
func chooseSheet(book *excelize.File, name string) (string, error) {
	all := book.GetSheetList()
	if name != "" {
		if i := slices.IndexFunc(all, func(s string) bool { return strings.EqualFold(s, name) }); i >= 0 {
			return all[i], nil
		}
		return "", advice.Errorf("%s: the workbook has no sheet %q, only %s", advice.Field("Sheet"), wording.Clip(name), wording.ListSome(all, 10))
	}
	tables := sheetsWithRows(book)
	switch len(tables) {
	case 0:
		return "", input.ErrEmpty
	case 1:
		return tables[0], nil
	}
	return "", advice.Mark(table.ErrAmbiguous,
		advice.Errorf("the workbook has %d sheets with rows (%s): say which with %s", len(tables), wording.ListSome(tables, 10), advice.Field("Sheet")))
}

// sheetsWithRows returns the sheets that are shown and have rows, or the only one.
func sheetsWithRows(book *excelize.File) []string {
	return slices.DeleteFunc(book.GetSheetList(), func(s string) bool {
		shown, _ := book.GetSheetVisible(s) // it fails only for a name that no sheet may have
		return book.SheetCount > 1 && (!shown || !hasRows(book, s))
	})
}

// hasRows reports whether two of a sheet's first rows have cells.
func hasRows(book *excelize.File, sheet string) bool {
	const enough = 10_000
	rows, err := book.Rows(sheet)
	filled := 0
	for i := 0; err == nil && filled < 2 && i < enough && rows.Next(); i++ {
		if cells, _ := rows.Columns(excelize.Options{RawCellValue: true}); len(cells) > 0 { // an error comes again if it is read
			filled++
		}
	}
	return filled == 2
}

// markup returns the XML of a sheet, for what the library does not tell row by row.
func markup(book *excelize.File, sheet string) ([]byte, error) {
	part := func(name string) []byte {
		stored, _ := book.Pkg.Load(name)
		content, _ := stored.([]byte)
		return content
	}
	var links struct {
		Relationship []struct {
			ID     string `xml:"Id,attr"`
			Target string `xml:"Target,attr"`
		}
	}
	if err := xml.Unmarshal(part("xl/_rels/workbook.xml.rels"), &links); err != nil {
		return nil, err
	}
	for _, s := range book.WorkBook.Sheets.Sheet {
		for _, link := range links.Relationship {
			if s.Name == sheet && link.ID == s.ID {
				return part(path.Join("xl", strings.TrimPrefix(link.Target, "/xl/"))), nil
			}
		}
	}
	return nil, fmt.Errorf("sheet %q has no part", sheet)
}
