package csv

import "github.com/ebb-sampler/ebb/pkg/table/internal/infer"

// shortRows follows the rows that leave out their last, blank cells, as spreadsheets and
// loggers write them. It tells them from damage: a footnote, a row that is broken over two
// lines, and a file's only short row, which may have been cut off or have lost any cell.
type shortRows struct {
	count       int
	first, last shortRow
}

type shortRow struct{ line, cells int }

// add counts a short row, and reports whether it can be one of the table.
func (s *shortRows) add(r record) bool {
	row := shortRow{r.line, len(r.cells)}
	if row.cells == 1 && !infer.IsTyped(r.cells[0]) {
		return false
	}
	if s.count++; s.count == 1 {
		s.first = row
	}
	s.last = row
	return true
}

// damage returns the row to blame if the short rows, all told, are better explained by damage.
func (s *shortRows) damage(width int) (blame shortRow, found bool) {
	broken := s.count == 2 && s.last.line == s.first.line+1 && s.first.cells+s.last.cells == width+1
	return s.first, s.count == 1 || broken
}
