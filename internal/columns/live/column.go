package live

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ebb-sampler/ebb/internal/lexicon"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// Set chooses the clock's column and its unit. It takes the one that is named, or else the one
// that the clock has if that tells the time, or else the first of the finest dates.
// Span returns the least and the greatest value of a column.
func (c *Clock) Set(s *table.Schema, span func(column int) (lo, hi float64), name string) (err error) {
	unit := func(j int) float64 { return unitOf(&s.Columns[j], span, j) }
	if name != "" {
		c.Column, err = s.Index(name)
		if err != nil {
			return err
		}
		if unit(c.Column) == 0 {
			return fmt.Errorf("column %q holds neither dates nor Unix times", s.Name(c.Column))
		}
	}
	if c.Column < 0 || unit(c.Column) == 0 {
		c.Column = -1
		for j := range s.Columns {
			suits := s.Columns[j].HasDay() && !slices.Contains(c.Constant, j) && lexicon.Read(s.Name(j)).Role != lexicon.Birth
			if suits && (c.Column < 0 || s.Columns[j].Step() < s.Columns[c.Column].Step()) {
				c.Column = j
			}
		}
	}
	for j := 0; c.Column < 0 && j < len(s.Columns); j++ {
		if unit(j) > 0 && s.Columns[j].Kind != table.Date && !slices.Contains(c.Constant, j) {
			c.Column = j
		}
	}
	if c.Column < 0 {
		return errors.New("the table has no column that says when a row happened")
	}
	c.Unit = unit(c.Column)
	return nil
}

// unitOf returns a column's units in a second: it holds dates, or seconds or milliseconds since 1970. Otherwise it is 0.
func unitOf(c *table.Column, span func(int) (lo, hi float64), j int) float64 {
	if c.HasDay() {
		return 1
	}
	lo, hi := span(j)
	for _, unit := range []float64{1, 1000} {
		if (c.Kind == table.Integer || c.Kind == table.Real) && lo > 6e8*unit && hi < 2.2e9*unit {
			return unit
		}
	}
	return 0
}
