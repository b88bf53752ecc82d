package cells

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ebb-sampler/ebb/internal/columns/condition"
	"github.com/ebb-sampler/ebb/internal/columns/marginal"
	"github.com/ebb-sampler/ebb/internal/columns/rules"
)

// A Mode says what is given about a cell.
type Mode uint8

// The modes.
const (
	Free    Mode = iota
	Exact        // it is Lo
	Within       // it lies from Lo to Hi
	OneOf        // it is one of Values
	Fill         // it is to be drawn, and is blank only where a rule says so
	Best         // as Fill, with the likeliest level or the mean in place of a draw
	Unknown      // it has a level that the model lacks
)

// A Condition is what is given about one cell.
type Condition struct {
	Mode   Mode
	Lo, Hi float64
	Values []float64
}

// A row of Given has a mode and two ends for each column, and then the alternatives of
// all OneOf conditions, each as 1 + its column and its value.
const (
	conditionSize   = 1 + 2*condition.Packed
	alternativeSize = 1 + condition.Packed
	maxAlternatives = 32
)

// GivenDim returns the number of values in a row of [diffusion.Batch.Given].
func (t *Table) GivenDim() int {
	if t.Chained {
		return t.Dim()
	}
	return conditionSize*t.Columns.Width() + alternativeSize*maxAlternatives
}

func (c *Condition) write(given []float32, column int) {
	g := given[column*conditionSize:]
	g[0] = float32(c.Mode)
	condition.Pack(g[1:], c.Lo)
	condition.Pack(g[1+condition.Packed:], c.Hi)
}

var errGiven = errors.New("the given cells are not those of this table")

// Conditions reads a row of Given into dst, which has an entry for each of the schema's columns.
func (t *Table) Conditions(dst []Condition, given []float32) error {
	if t.Chained {
		return t.chainedConditions(dst, given)
	}
	for j := range dst {
		g, c := given[j*conditionSize:], &dst[j]
		*c = Condition{Mode(g[0]), condition.Unpack(g[1:]), condition.Unpack(g[1+condition.Packed:]), c.Values[:0]}
		blank := c.Mode == Exact && math.IsNaN(c.Lo)
		if c.Mode > Unknown || c.Mode >= Exact && c.Mode <= OneOf && !blank && (!t.holds(j, c.Lo) || !t.holds(j, c.Hi)) {
			return errGiven
		}
	}
	for g := given[len(dst)*conditionSize:]; len(g) > 0 && g[0] != 0; g = g[alternativeSize:] {
		j, v := int(g[0])-1, condition.Unpack(g[1:])
		if j < 0 || j >= len(dst) || !t.holds(j, v) {
			return errGiven
		}
		dst[j].Values = append(dst[j].Values, v)
	}
	return nil
}

// Given returns one row of [diffusion.Batch.Given]. A column that is given several values,
// in several conditions or with commas between them, takes one of them.
func (t *Table) Given(texts []string) ([]float32, error) {
	if len(texts) == 0 {
		return nil, nil
	}
	conditions := make([]Condition, t.Columns.Width())
	for _, text := range texts {
		j, text, err := condition.Split(t.Columns, text)
		if err != nil {
			return nil, err
		}
		c, err := t.parse(j, text)
		if err != nil {
			return nil, err
		}
		if conditions[j].Mode != Free {
			if len(c.Values) == 0 || len(conditions[j].Values) == 0 {
				return nil, fmt.Errorf("column %q is given twice, and a range or a blank must stand alone", t.Columns.Name(j))
			}
			c = oneOf(append(c.Values, conditions[j].Values...))
		}
		conditions[j] = c
	}
	given := make([]float32, conditionSize*len(conditions), t.GivenDim())
	for j, c := range conditions {
		c.write(given, j)
		for k := 0; c.Mode == OneOf && k < len(c.Values); k++ {
			given = append(given, float32(j+1), 0, 0, 0)
			condition.Pack(given[len(given)-condition.Packed:], c.Values[k])
		}
	}
	if len(given) > t.GivenDim() {
		return nil, fmt.Errorf("the columns are given more than the limit of %d alternatives in all", maxAlternatives)
	}
	return given[:t.GivenDim()], t.Start(t.Rules.NewRow(), new([]rules.Domain), conditions)
}

func oneOf(values []float64) Condition {
	slices.Sort(values)
	c := Condition{Mode: OneOf, Values: slices.Compact(values)}
	c.Lo, c.Hi = c.Values[0], c.Values[len(c.Values)-1]
	if c.Lo == c.Hi {
		c.Mode = Exact
	}
	return c
}

// parse reads a value, a range, or values with commas between them.
func (t *Table) parse(j int, text string) (Condition, error) {
	m := t.Marginals[j]
	least, most, filled := m.Range()
	if loText, hiText, isRange := strings.Cut(text, ".."); isRange && m.Ordered() && filled {
		lo, hi, err := condition.Range(m.Column, loText, hiText, least, most)
		if err == nil && !m.HasBetween(lo, hi) {
			err = condition.OutOfRange(m.Column, text, least, most, m.Nearest(min(lo, most)))
		}
		if lo == hi {
			return Condition{Mode: Exact, Lo: lo, Hi: hi}, err
		}
		return Condition{Mode: Within, Lo: lo, Hi: hi}, err
	}
	v, err := t.parseValue(m, text)
	switch {
	case err == nil && math.IsNaN(v):
		return Condition{Mode: Exact, Lo: v, Hi: v}, nil
	case err == nil:
		return oneOf([]float64{v}), nil
	case !m.Column.HasLevels() && strings.Contains(text, ","): // in 1,5 the comma may be a decimal mark
		return Condition{}, fmt.Errorf("%w; to allow several numbers, give the column once for each", err)
	case !m.Column.HasLevels():
		return Condition{}, err
	}
	var values []float64
	for part := range strings.SplitSeq(text, ",") {
		v, partErr := t.parseValue(m, strings.TrimSpace(part))
		if partErr != nil || math.IsNaN(v) {
			return Condition{}, cmp.Or(partErr, err)
		}
		values = append(values, v)
	}
	return oneOf(values), nil
}

// parseValue refuses a value unlike any that the model holds.
func (t *Table) parseValue(m *marginal.Marginal, text string) (float64, error) {
	v, err := condition.Cell(m.Column, text)
	least, most, filled := m.Range()
	switch {
	case errors.Is(err, condition.ErrUnseenLevel) && t.lacksLevels(m.Column.Name):
		return 0, fmt.Errorf("%w; levels that fewer than %d subjects share were left out of the model", err, t.Privacy.MinSubjects)
	case err != nil:
		return 0, err
	case math.IsNaN(v) && m.Blanks == 0:
		return 0, fmt.Errorf("column %q had no blanks in training, or too few to keep", m.Column.Name)
	case math.IsNaN(v):
	case !filled:
		return 0, fmt.Errorf("column %q had only blanks in training", m.Column.Name)
	case m.Nearest(v) != v:
		return 0, condition.OutOfRange(m.Column, text, least, most, m.Nearest(v))
	}
	return v, nil
}
