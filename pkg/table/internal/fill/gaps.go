// Package fill finds the blanks of a sheet and gathers values for them. Each
// format then copies the sheet in its own way, as a [Copier].
package fill

import (
	"errors"
	"fmt"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/internal/infer"
	"github.com/ebb-sampler/ebb/pkg/table/internal/scalar"
)

// Gaps are the blanks of a file that rows of some model can fill: those in
// columns that both have, and that are not identifiers.
type Gaps struct {
	// Rows lists, rising, the rows of the file's frame that have such a blank.
	Rows []int
	// Cells counts the blanks, and Left names the columns that keep theirs.
	Cells int
	Left  []string

	sheet   infer.Sheet
	frame   *table.Frame
	targets []Target
}

// A Target is a column whose blanks are filled.
type Target struct {
	Position     int          // in the sheet
	Spelled      table.Column // the model's values in the file's spelling
	DecimalComma bool

	inFrame, inModel int
}

// Find returns the blanks that rows of the model's schema can fill. The frame is
// what source has read, and name is what errors call it. Levels of the frame that
// the model spells in another way take its spelling, so that they can be given to it.
func Find(name string, source table.Source, frame *table.Frame, model *table.Schema) (*Gaps, error) {
	read, isSheet := source.(*infer.Table)
	if !isSheet || frame.Schema.IsPoints() || model.IsPoints() {
		return nil, errors.New("blanks are filled in tables, by the model of a table, and not in points")
	}
	inModel := map[int]int{}
	for k, j := range frame.Schema.Match(model) {
		if j < 0 {
			return nil, advice.Mark(table.ErrUnknownColumn,
				fmt.Errorf("the model has a column %q, and %s has only %s", model.Name(k), name, wording.ListSome(frame.Schema.Names(), 10)))
		}
		inModel[j] = k
	}
	g, rows := &Gaps{sheet: read.Sheet, frame: frame}, make([]bool, frame.Rows)
	for j, origin := range read.Origins() {
		own := &frame.Schema.Columns[j]
		k, known := inModel[j]
		fillable := known && own.Kind != table.Identifier && model.Columns[k].Kind != table.Identifier &&
			(model.Columns[k].Kind != table.Category || len(model.Columns[k].Levels) > 0)
		if typed, ok := read.Sheet.(TypedSheet); ok && !typed.CanFill(origin.Position) {
			fillable = false
		}
		if model == frame.Schema && !own.HasLevels() && !origin.HasValues {
			fillable = false
		}
		var spelled table.Column
		if fillable {
			spelled = inSpellingOf(own, model.Columns[k], origin.HasValues)
		}
		blanks := 0
		for i := range frame.Rows {
			if scalar.IsBlank(frame.At(i, j)) {
				if blanks++; fillable {
					rows[i] = true
				}
			}
		}
		if blanks > 0 && !fillable {
			g.Left = append(g.Left, own.Name)
		} else if blanks > 0 {
			c := Target{inFrame: j, inModel: k, Position: origin.Position, Spelled: spelled}
			c.DecimalComma = c.Spelled.IsNumber() && origin.DecimalComma
			g.Cells, g.targets = g.Cells+blanks, append(g.targets, c)
		}
	}
	for i, has := range rows {
		if has {
			g.Rows = append(g.Rows, i)
		}
	}
	return g, nil
}

// inSpellingOf returns a column of the model that spells its values as the file's own does.
func inSpellingOf(own *table.Column, c table.Column, hasValues bool) table.Column {
	switch {
	case own.HasLevels() && c.HasLevels():
		c.Levels, own.Levels = matchLevels(c.Levels, own.Levels)
	case hasValues && own.Kind == c.Kind && (c.Kind == table.Date || c.Kind == table.Duration):
		return *own
	case hasValues && own.IsNumber() && c.IsNumber():
		c.Prefix, c.Suffix, c.Quoted, c.Padded = own.Prefix, own.Suffix, own.Quoted, own.Padded && c.Decimals != table.AllDecimals
		if c.Padded {
			c.Decimals = max(c.Decimals, own.Decimals)
		}
	}
	return c
}
