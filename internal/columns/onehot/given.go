package onehot

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ebb-sampler/ebb/internal/columns/condition"
	"github.com/ebb-sampler/ebb/internal/suggest"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// Given returns one row of [diffusion.Batch.Given] for conditions of the forms
// COLUMN=VALUE and COLUMN=LO..HI, or nil for none. A range holds both its ends,
// and either may be left out. An empty value is a blank. A value unlike any that
// the model saw is refused, and the error names the nearest.
func (c *Table) Given(conditions []string) ([]float32, error) {
	if len(conditions) == 0 {
		return nil, nil
	}
	given, seen := make([]float32, c.givenDim), map[int]bool{}
	for _, text := range conditions {
		j, text, err := condition.Split(c.Columns, text)
		if err != nil {
			return nil, err
		}
		if seen[j] {
			return nil, fmt.Errorf("column %q is given twice", c.Columns.Name(j))
		}
		seen[j] = true
		if err := c.Maps[j].fixText(given, text); err != nil {
			return nil, err
		}
	}
	return given, nil
}

// GivenRows returns a row of [diffusion.Batch.Given] for each row of a table: its
// cells are fixed, and its blanks are to be filled. Columns are matched by name.
// Identifiers are not carried, so the caller keeps its own.
func (c *Table) GivenRows(f *table.Frame) ([]float32, error) {
	all := make([]float32, f.Rows*c.givenDim)
	err := c.eachCell(f, func(i, j int, v float64) error {
		m, given := c.Maps[j], all[i*c.givenDim:]
		if math.IsNaN(v) && m.Kind != table.Identifier {
			m.fixFilled(given)
			return nil
		}
		if choice, err := m.chooseNearest(v); err == nil {
			m.fixValue(given, choice, v)
		} else if m.Kind != table.Identifier {
			return err
		}
		return nil
	})
	return all, err
}

// chooseNearest is choose, but a number that the column has no choice for counts
// as the nearest that it has.
func (c *column) chooseNearest(v float64) (int, error) {
	choice, ok := c.choose(v)
	switch {
	case ok:
		return choice, nil
	case math.IsNaN(v):
		return 0, fmt.Errorf("column %q had no blanks in training", c.Name)
	case len(c.Atoms.Values) == 0:
		return 0, fmt.Errorf("column %q had only blanks in training", c.Name)
	case c.HasLevels():
		return 0, suggest.UnseenLevel(c.Name, c.Format(v), c.seenLevels())
	}
	return c.chooseNearest(nearest(v, c.Atoms.Values))
}

// fixText writes a user's value or range to a row of Given.
func (c *column) fixText(given []float32, text string) error {
	if lo, hi, ok := strings.Cut(text, ".."); ok && c.ordered() && c.Rest+len(c.Atoms.Values) > 0 {
		return c.fixRangeText(given, lo, hi)
	}
	v, err := condition.Cell(c.Column, text)
	if err != nil {
		return err
	}
	choice, err := c.chooseNearest(v)
	if err != nil {
		return err
	}
	if c.ordered() && !math.IsNaN(v) && c.nearestValue(v) != v {
		return c.outOfRange(text, v)
	}
	c.fixValue(given, choice, v)
	return nil
}

func (c *column) fixRangeText(given []float32, loText, hiText string) error {
	least, most := c.extremes()
	lo, hi, err := condition.Range(c.Column, loText, hiText, least, most)
	if err != nil {
		return err
	}
	if lo == hi && c.nearestValue(lo) == lo {
		choice, _ := c.choose(lo)
		c.fixValue(given, choice, lo)
	} else if lo > hi || !c.fixRange(given, lo, hi) {
		return c.outOfRange(loText+".."+hiText, min(lo, most))
	}
	return nil
}

// extremes returns the least and the greatest value of a numeric column.
func (c *column) extremes() (least, most float64) {
	values := c.Atoms.Values
	if c.Quantiles != nil {
		values = slices.Concat(values, c.Quantiles.Values)
	}
	return slices.Min(values), slices.Max(values)
}

// nearestValue returns the nearest number to v that the column can produce.
func (c *column) nearestValue(v float64) float64 {
	values := slices.Clone(c.Atoms.Values)
	if q := c.Quantiles; q != nil {
		values = append(values, c.Round(min(max(v, q.Values[0]), q.Values[len(q.Values)-1])))
	}
	return nearest(v, values)
}

func nearest(v float64, values []float64) float64 {
	v = min(max(v, slices.Min(values)), slices.Max(values)) // from far off, all distances round alike
	return slices.MinFunc(values, func(a, b float64) int { return cmp.Compare(math.Abs(a-v), math.Abs(b-v)) })
}

func (c *column) outOfRange(text string, v float64) error {
	least, most := c.extremes()
	return condition.OutOfRange(c.Column, text, least, most, c.nearestValue(v))
}

func (c *column) seenLevels() []string {
	levels := make([]string, len(c.Atoms.Values))
	for k, v := range c.Atoms.Values {
		levels[k] = c.Format(v)
	}
	return levels
}
