package xlsx

import (
	"cmp"
	"context"
	"io"

	"github.com/xuri/excelize/v2"

	"github.com/ebb-sampler/ebb/pkg/table/internal/fill"
	"github.com/ebb-sampler/ebb/pkg/table/internal/infer"
	"github.com/ebb-sampler/ebb/pkg/table/internal/typed"
)

// A copier writes a workbook again with the blanks of one sheet filled, and keeps all else in it.
type copier struct{}

func (copier) Takes(f *fill.Filling) bool {
	_, ok := f.Sheet.(*sheet)
	return ok && f.Draws == 1
}

func (copier) Copy(ctx context.Context, w io.Writer, f *fill.Filling) error {
	s := f.Sheet.(*sheet)
	book, err := openBook(s.file)
	if err != nil {
		return err
	}
	defer book.Close()
	models, err := s.modelCells(ctx, book)
	if err != nil {
		return err
	}
	row, start := -1, epochOf(book)
	err = s.Scan(ctx, func(_ []string, line int) (err error) {
		row++
		changed := f.EachBlank(row, func(c *fill.Target, v float64) {
			cell, model := s.cellName(c.Position, line), models[c.Position]
			value := valueOf(&c.Spelled, v, start)
			if t := typed.Of(&c.Spelled); model.isText || model.style == 0 && t >= typed.Day {
				value = c.Spelled.Format(v)
			}
			err = cmp.Or(err, book.SetCellValue(s.name, cell, value), book.SetCellStyle(s.name, cell, cell, model.style))
		})
		return cmp.Or(changed, err)
	})
	if err != nil {
		return err
	}
	return book.Write(w)
}

func (s *sheet) cellName(position, line int) string {
	name, _ := excelize.CoordinatesToCellName(s.firstColumn+position+1, cmp.Or(s.rowOfLine[line], line)) // it was read from there
	return name
}

// A modelCell is how a column's first value is stored, which its new ones follow.
type modelCell struct {
	found, isText bool
	style         int
}

func (s *sheet) modelCells(ctx context.Context, book *excelize.File) ([]modelCell, error) {
	models := make([]modelCell, len(s.Heading().Names))
	return models, s.Scan(ctx, func(cells []string, line int) error {
		for j, cell := range cells {
			if m := &models[j]; !m.found && !infer.IsBlank(cell) {
				stored, err := book.GetCellType(s.name, s.cellName(j, line))
				if err != nil {
					return err
				}
				m.found, m.isText = true, stored == excelize.CellTypeSharedString || stored == excelize.CellTypeInlineString
				if m.style, err = book.GetCellStyle(s.name, s.cellName(j, line)); err != nil {
					return err
				}
			}
		}
		return nil
	})
}
