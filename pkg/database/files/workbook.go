package files

import (
	"archive/zip"
	"context"
	"errors"
	"os"
	"path"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/atomicfile"
	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
	"github.com/ebb-sampler/ebb/pkg/table/xlsx"
)

// IsWorkbook reports whether a file is a workbook in which several sheets are shown and have rows.
func IsWorkbook(file string) bool {
	if countSheets(file) < 2 {
		return false
	}
	sheets, _ := sheetsOf(context.Background(), file) // an error comes again when it is read as one table
	return len(sheets) > 1
}

// countSheets reads only the directory of a workbook. It is 0 for any other file.
func countSheets(file string) (n int) {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() { // a pipe would lose what is read
		return 0
	}
	archive, err := zip.OpenReader(file)
	if err != nil {
		return 0
	}
	defer archive.Close()
	for _, part := range archive.File {
		if path.Base(path.Dir(part.Name)) == "worksheets" {
			n++
		}
	}
	return n
}

func sheetsOf(ctx context.Context, file string) (all []File, err error) {
	names, err := xlsx.Sheets(ctx, file)
	for _, name := range names {
		all = append(all, File{Table: name, Path: file, Sheet: name})
	}
	return all, err
}

// ReadWorkbook returns a table for each sheet that is shown and has rows.
func ReadWorkbook(ctx context.Context, file string, o table.ReadOptions) (*database.Database, error) {
	all, err := sheetsOf(ctx, file)
	if err != nil {
		return nil, err
	}
	return Read(ctx, all, o)
}

// TakesWorkbook reports whether a destination has the extension of a workbook.
func TakesWorkbook(file string) bool {
	format, _ := formats.FormatOf(file) // any other name is no workbook's
	return format == formats.Excel
}

// CreateWorkbook returns a sink that writes a sheet for each table. The file must not
// be one of the sources, and appears only when it is whole.
func CreateWorkbook(name string, c *database.Catalog, sources []string) (database.Sink, error) {
	file, err := atomicfile.Create(name, sources...)
	if errors.Is(err, atomicfile.ErrInput) {
		return nil, advice.Mark(database.ErrIsSource, err)
	} else if err != nil {
		return nil, err
	}
	var book xlsx.Book
	names := distinct(c, longestSheet, sheetName)
	return &sink{
		catalog: c,
		open:    func(_ context.Context, t int, s *table.Schema) (table.Sink, error) { return book.NewSheet(names[t], s) },
		commit: func(ctx context.Context) error {
			if err := book.Write(ctx, file.Writer(ctx)); err != nil {
				return err
			}
			return file.Commit(ctx)
		},
		discard: file.Discard,
	}, nil
}
