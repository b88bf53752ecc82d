package quality

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/pkg/table"
)

// A column is one column of both frames. Side 0 is A, and side 1 is B.
type column struct {
	Column
	frames [2]*table.Frame
	index  [2]int

	// level turns a frame's own index of a level, plus one, into an index into
	// Levels. Entry 0 is for a blank. It is nil for numbers.
	level [2][]int

	// Of the numbers that are not blank:
	low, high [2]float64
}

func (c *column) rows(side int) int { return c.frames[side].Rows }

func (c *column) isCategory() bool { return c.level[0] != nil }

// at returns a number, NaN for a blank among numbers, or an index into Levels.
func (c *column) at(side, row int) float64 {
	v := c.frames[side].At(row, c.index[side])
	switch {
	case !c.isCategory():
		return v
	case math.IsNaN(v):
		return float64(c.level[side][0])
	}
	return float64(c.level[side][int(v)+1])
}

var sideNames = [2]string{"the first file", "the second file"}

// match pairs each column of a with its namesake in b.
func match(a, b *table.Frame) ([]*column, error) {
	frames := [2]*table.Frame{a, b}
	for side, f := range frames {
		if f.Rows == 0 {
			return nil, fmt.Errorf("%s has no rows", sideNames[side])
		}
		if a.Schema.IsPoints() != b.Schema.IsPoints() && !f.Schema.IsPoints() {
			if _, _, err := f.Points(); err != nil {
				return nil, fmt.Errorf("%s is compared with points, but %w", sideNames[side], err)
			}
		}
	}
	places, err := namesakes(a.Schema, b.Schema)
	if err != nil {
		return nil, err
	}
	var columns []*column
	for j, k := range places {
		x, y := describedAs(a.Schema, j), describedAs(b.Schema, k)
		if x.Kind == table.Category && len(x.Levels) == 0 && !y.HasLevels() { // all blank, and so of any kind
			x = y
		}
		c := &column{Column: Column{Name: a.Schema.Name(j), Kind: x.Kind}, frames: frames, index: [2]int{j, k}}
		switch {
		case x.Kind == table.Identifier:
			continue
		case x.HasLevels() && y.HasLevels():
			c.mergeLevels(x, y)
		case x.Kind != y.Kind && (!x.IsNumber() || !y.IsNumber()):
			return nil, fmt.Errorf("column %q is of kind %s in the first file and %s in the second", c.Name, x.Kind, y.Kind)
		}
		columns = append(columns, c)
	}
	if len(columns) == 0 {
		return nil, errors.New("every column is an identifier or free text, so there is nothing to compare")
	}
	return columns, nil
}

func describedAs(s *table.Schema, j int) *table.Column {
	if s.IsPoints() {
		return &table.Column{Kind: table.Real}
	}
	return &s.Columns[j]
}

// namesakes returns the place in b of each column of a.
func namesakes(a, b *table.Schema) ([]int, error) {
	if (a.Headerless || b.Headerless) && a.Width() != b.Width() {
		return nil, fmt.Errorf("the first file has %d columns and the second has %d", a.Width(), b.Width())
	}
	places, used := b.Match(a), make([]bool, b.Width())
	for j, k := range places {
		if k < 0 {
			return nil, fmt.Errorf("column %q of the first file is not in the second", a.Name(j))
		}
		used[k] = true
	}
	if k := slices.Index(used, false); k >= 0 {
		return nil, fmt.Errorf("column %q of the second file is not in the first", b.Name(k))
	}
	return places, nil
}

// mergeLevels lists a blank and the levels of both sides, matched by their text.
func (c *column) mergeLevels(x, y *table.Column) {
	if x.Kind == table.Boolean && y.Kind == table.Boolean {
		y = x // however each spells false and true
	}
	c.Levels = []string{""}
	places := map[string]int{}
	for side, levels := range [2][]string{x.Levels, y.Levels} {
		c.level[side] = []int{0}
		for _, text := range levels {
			if places[text] == 0 {
				places[text] = len(c.Levels)
				c.Levels = append(c.Levels, text)
			}
			c.level[side] = append(c.level[side], places[text])
		}
	}
}
