// Package condition reads what users fix about rows: conditions such as age=60..80,
// and the cells of a table whose blanks are to be filled.
package condition

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/suggest"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// Split finds the column of a condition. Both it and the value may hold "=".
func Split(s *table.Schema, condition string) (column int, text string, err error) {
	for j := range s.Columns {
		if text, ok := strings.CutPrefix(condition, s.Name(j)+"="); ok {
			return j, text, nil
		}
	}
	name, text, ok := strings.Cut(condition, "=")
	if !ok {
		return 0, "", fmt.Errorf("%q is not of the form COLUMN=VALUE or COLUMN=LO..HI", condition)
	}
	column, err = s.Index(name)
	return column, text, err
}

// ErrUnseenLevel marks the error of text that is none of a column's levels.
var ErrUnseenLevel = errors.New("no such level")

// Cell returns the cell that a user's text stands for.
func Cell(c *table.Column, text string) (float64, error) {
	v, err := c.Parse(text)
	switch {
	case c.Kind == table.Identifier:
		return 0, fmt.Errorf("column %q holds identifiers, which are not learnt and cannot be given", c.Name)
	case err == nil:
		return v, nil
	case text == "" || text == c.Blank:
		return math.NaN(), nil
	case c.HasLevels() && len(c.Levels) > 0:
		return 0, advice.Mark(ErrUnseenLevel, suggest.UnseenLevel(c.Name, text, c.Levels))
	}
	return 0, err
}

// Range returns the values that a column can spell from the text LO to the text HI, within
// least and most. Either text may be empty. If there are none, lo is above hi.
func Range(c *table.Column, loText, hiText string, least, most float64) (lo, hi float64, err error) {
	ends := [2]float64{-math.MaxFloat64, math.MaxFloat64}
	for i, end := range []string{loText, hiText} {
		if end == "" {
			continue
		}
		ends[i], err = c.Parse(end)
		if err != nil {
			return 0, 0, err
		}
	}
	if ends[0] > ends[1] {
		return 0, 0, fmt.Errorf("the range %s..%s of column %q ends before it starts", loText, hiText, c.Name)
	}
	lo, hi = c.Round(max(ends[0], least)), c.Round(min(ends[1], most))
	if lo < ends[0] {
		lo = c.Round(lo + c.Step())
	}
	if hi > ends[1] {
		hi = c.Round(hi - c.Step())
	}
	return lo, hi, nil
}

// OutOfRange returns the error of a value or range at which a column has nothing.
func OutOfRange(c *table.Column, text string, least, most, nearest float64) error {
	return fmt.Errorf("column %q runs from %s to %s and has nothing at %s: the nearest value is %s",
		c.Name, c.Format(least), c.Format(most), text, c.Format(nearest))
}
