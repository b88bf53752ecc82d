package xlsx

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/internal/scalar"
)

// cellBytes is the memory that a cell takes besides its text.
const cellBytes = 16

// readCells returns the rows of the chosen sheet, from its first. They differ in length.
func (s *sheet) readCells(ctx context.Context, o *table.ReadOptions) (cells [][]string, err error) {
	book, err := openBook(s.file)
	if err != nil {
		return nil, err
	}
	defer book.Close()
	var refusal error
	err = guard(func() error {
		if s.name, refusal = chooseSheet(book, o.Sheet); refusal != nil {
			return nil
		}
		text, err := markup(book, s.name)
		if err != nil {
			return err
		}
		if !bytes.HasSuffix(bytes.TrimSpace(text), []byte("worksheet>")) { // the library would stop early in silence
			return errors.New("the sheet has no end")
		}
		if refusal = checkFormulas(text); refusal != nil {
			return nil
		}
		if err := markTimes(book); err != nil {
			return err
		}
		rows, err := book.Rows(s.name)
		room, width := unpackLimit(s.file), 0
		for err == nil && refusal == nil && rows.Next() {
			var row []string
			row, err = rows.Columns()
			for _, cell := range row {
				room -= int64(len(cell) + cellBytes)
			}
			cells, width, refusal = append(cells, row), max(width, len(row)), ctx.Err()
			if int64(len(cells)*width) > room { // as text, every row is as wide as the widest
				refusal = errTooLarge
			}
		}
		if err != nil || refusal != nil {
			return err
		}
		spreadMerged(cells, text)
		spellTimes(cells, width, epochOf(book))
		return rows.Error()
	})
	if err != nil || refusal != nil {
		return nil, errors.Join(err, refusal)
	}
	if o.Sheet == "" && book.SheetCount > 1 {
		wording.Note(o.Note, "read sheet %q, as no other that is shown has rows", s.name)
	}
	return cells, nil
}

var noResult = regexp.MustCompile(`<c r="(\w+)"([^>]*)><f(?:[^>]*/>|[^>]*>[^<]*</f>)(<v ?/>|<v></v>)?</c>`)

// checkFormulas refuses a formula that was never worked out, which would pass for a blank.
func checkFormulas(text []byte) error {
	if !bytes.Contains(text, []byte("</f>")) {
		return nil
	}
	for _, match := range noResult.FindAllSubmatch(text, -1) {
		if len(match[3]) == 0 || !bytes.Contains(match[2], []byte(`t="str"`)) { // or else the result is the empty text
			return fmt.Errorf("cell %s has a formula with no saved result: open the workbook in a spreadsheet program, and save it", match[1])
		}
	}
	return nil
}

var merged = regexp.MustCompile(`<mergeCell ref="(\w+):(\w+)"`)

// spreadMerged gives the value of a cell that is merged downwards to each row that it covers.
func spreadMerged(cells [][]string, text []byte) {
	left := len(text) // bounds the work, should ranges overlap
	for _, match := range merged.FindAllSubmatch(text, -1) {
		column, top, err := excelize.CellNameToCoordinates(string(match[1]))
		_, bottom, _ := excelize.CellNameToCoordinates(string(match[2]))
		if err != nil || top > len(cells) || column > len(cells[top-1]) {
			continue
		}
		for i := top; i < min(bottom, len(cells)) && left > 0; i, left = i+1, left-1 {
			if len(cells[i]) > 0 {
				cells[i] = append(cells[i], make([]string, max(0, column-len(cells[i])))...)
				cells[i][column-1] = cells[top-1][column-1]
			}
		}
	}
}

func isFilled(cell string) bool { return cell != "" }

// text returns the cells as CSV, without the empty columns at the left and the empty rows at the end.
func (s *sheet) text(cells [][]string) (text []byte) {
	width, height := 0, 0
	s.firstColumn, s.rowOfLine = excelize.MaxColumns, map[int]int{}
	for i, row := range cells {
		if first := slices.IndexFunc(row, isFilled); first >= 0 {
			s.firstColumn, width, height = min(s.firstColumn, first), max(width, len(row)), i+1
		}
	}
	line := 1
	for i, row := range cells[:height] {
		if line != i+1 {
			s.rowOfLine[line] = i + 1
		}
		for j := s.firstColumn; j < width; j++ {
			if j < len(row) {
				cell := lineEnds.Replace(row[j])
				text, line = appendCell(text, cell), line+strings.Count(cell, "\n")
			}
			text = append(text, ',')
		}
		text[len(text)-1], line = '\n', line+1
	}
	return text
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// appendCell guards text that looks like a formula as writers of CSV do, which inference undoes.
func appendCell(text []byte, cell string) []byte {
	if scalar.IsFormula(cell) {
		cell = "'" + cell
	}
	if !strings.ContainsAny(cell, ",\"\n{") {
		return append(text, cell...)
	}
	return append(append(append(text, '"'), strings.ReplaceAll(cell, `"`, `""`)...), '"')
}
