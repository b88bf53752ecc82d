package table

import (
	"cmp"
	"errors"
	"fmt"
)

// Gaps are the blanks of a file that rows of some model can fill: those in
// columns that both have, and that are not identifiers.
type Gaps struct {
	// Rows lists, rising, the rows of the file's frame that have such a blank.
	Rows []int
	// Cells counts the blanks, and Left names the columns that keep theirs.
	Cells int
	Left  []string

	file    *File
	columns []gapColumn
}

type gapColumn struct {
	inFrame, inModel, inFile int
	spelled                  Column // the model's values in the file's spelling
	decimalComma             bool
}

// Gaps finds the blanks that rows of the model's schema can fill.
func (f *File) Gaps(model *Schema) (*Gaps, error) {
	if f.Frame.Schema.IsPoints() || model.IsPoints() {
		return nil, errors.New("blanks are filled in tables, by the model of a table, and not in points")
	}
	inModel := map[int]int{}
	for k, j := range f.Frame.Schema.Match(model) {
		if j < 0 {
			return nil, fmt.Errorf("the model has a column %q, and %s has only %s", model.Name(k), f.source.name, listSome(f.Frame.Schema.Names(), 10))
		}
		inModel[j] = k
	}
	g, rows, mark := &Gaps{file: f}, make([]bool, f.Frame.Rows), shownMark(f.builders)
	for j, b := range f.builders {
		own := &f.Frame.Schema.Columns[j]
		k, known := inModel[j]
		fillable := known && own.Kind != Identifier && model.Columns[k].Kind != Identifier &&
			(model.Columns[k].Kind != Category || len(model.Columns[k].Levels) > 0)
		if p, ok := f.sheet.(*parquetSheet); ok && p.types[b.position].value == nil {
			fillable = false
		}
		if model == f.Frame.Schema && !own.HasLevels() && b.values == 0 {
			fillable = false
		}
		blanks := 0
		for i := range f.Frame.Rows {
			if isBlank(f.Frame.At(i, j)) {
				if blanks++; fillable {
					rows[i] = true
				}
			}
		}
		if blanks > 0 && !fillable {
			g.Left = append(g.Left, b.name)
		} else if blanks > 0 {
			c := gapColumn{inFrame: j, inModel: k, inFile: b.position, spelled: model.Columns[k]}
			if b.values > 0 && (own.IsNumber() || own.Kind == Date) {
				c.spelled.Prefix, c.spelled.Suffix, c.spelled.Layout = own.Prefix, own.Suffix, cmp.Or(own.Layout, c.spelled.Layout)
			}
			c.decimalComma = c.spelled.IsNumber() && cmp.Or(b.mark(), byte(b.o.Decimal), mark) == ','
			g.Cells, g.columns = g.Cells+blanks, append(g.columns, c)
		}
	}
	for i, has := range rows {
		if has {
			g.Rows = append(g.Rows, i)
		}
	}
	return g, nil
}
