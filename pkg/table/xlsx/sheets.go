package xlsx

import (
	"cmp"
	"context"
	"io"

	"github.com/xuri/excelize/v2"

	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/internal/input"
)

// Sheets returns the names of a workbook's sheets that are shown and have rows.
func Sheets(ctx context.Context, path string) (names []string, err error) {
	file, err := input.Open(ctx, path, nil)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	book, err := openBook(file)
	if err != nil {
		return nil, err
	}
	defer book.Close()
	err = guard(func() error {
		names = sheetsWithRows(book)
		return nil
	})
	return names, err
}

// A Book gathers the rows of several sheets, and writes them as one workbook.
type Book struct {
	sheets []*sink
	cells  int // in all of them
}

// NewSheet adds a sheet, whose name must be one that a workbook allows. The sink needs no closing.
func (b *Book) NewSheet(name string, s *table.Schema) (table.Sink, error) {
	k, err := b.newSheet(name, s, 0)
	return openSheet{k}, err
}

type openSheet struct{ *sink }

func (openSheet) Close(context.Context) error { return nil }

// Write writes the workbook.
func (b *Book) Write(ctx context.Context, w io.Writer) error {
	book := excelize.NewFile()
	defer book.Close()
	for i, k := range b.sheets {
		var err error
		if i == 0 {
			err = book.SetSheetName(book.GetSheetName(0), k.name)
		} else {
			_, err = book.NewSheet(k.name)
		}
		if err = cmp.Or(err, k.fill(ctx, book)); err != nil {
			return err
		}
	}
	return book.Write(w)
}
