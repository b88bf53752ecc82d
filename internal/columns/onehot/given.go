package onehot

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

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
	for _, condition := range conditions {
		j, text, err := c.splitCondition(condition)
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

// splitCondition finds the column of a condition. Both it and the value may hold "=".
func (c *Table) splitCondition(condition string) (j int, text string, err error) {
	for j, m := range c.Maps {
		if text, ok := strings.CutPrefix(condition, m.Name+"="); ok {
			return j, text, nil
		}
	}
	name, text, ok := strings.Cut(condition, "=")
	if !ok {
		return 0, "", fmt.Errorf("%q is not of the form COLUMN=VALUE or COLUMN=LO..HI", condition)
	}
	j, err = c.Columns.Index(name)
	return j, text, err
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
	if c.Kind == table.Identifier {
		return fmt.Errorf("column %q holds identifiers, which are not learnt and cannot be given", c.Name)
	}
	if lo, hi, ok := strings.Cut(text, ".."); ok && c.ordered() && c.Rest+len(c.Atoms.Values) > 0 {
		return c.fixRangeText(given, lo, hi)
	}
	v, err := c.parse(text)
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
	text := loText + ".." + hiText
	ends := [2]float64{-math.MaxFloat64, math.MaxFloat64}
	for i, end := range []string{loText, hiText} {
		if end == "" {
			continue
		}
		var err error
		if ends[i], err = c.Parse(end); err != nil {
			return err
		}
	}
	if ends[0] > ends[1] {
		return fmt.Errorf("the range %s of column %q ends before it starts", text, c.Name)
	}
	least, most := c.extremes()
	lo, hi := c.Round(max(ends[0], least)), c.Round(min(ends[1], most))
	if lo < ends[0] {
		lo = c.Round(lo + c.Step())
	}
	if hi > ends[1] {
		hi = c.Round(hi - c.Step())
	}
	if lo == hi && c.nearestValue(lo) == lo {
		choice, _ := c.choose(lo)
		c.fixValue(given, choice, lo)
	} else if lo > hi || !c.fixRange(given, lo, hi) {
		return c.outOfRange(text, min(lo, most))
	}
	return nil
}

// parse returns the cell that a user's text stands for.
func (c *column) parse(text string) (float64, error) {
	v, err := c.Parse(text)
	switch {
	case err == nil:
		return v, nil
	case text == "" || text == c.Blank:
		return math.NaN(), nil
	case c.HasLevels() && len(c.Atoms.Values) > 0:
		return 0, suggest.UnseenLevel(c.Name, text, c.seenLevels())
	}
	return 0, err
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
	return fmt.Errorf("column %q runs from %s to %s and has nothing at %s: the nearest value is %s",
		c.Name, c.Format(least), c.Format(most), text, c.Format(c.nearestValue(v)))
}

func (c *column) seenLevels() []string {
	levels := make([]string, len(c.Atoms.Values))
	for k, v := range c.Atoms.Values {
		levels[k] = c.Format(v)
	}
	return levels
}
