package condition

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// EachCell calls visit with every cell of f that a model has a column for, as a cell
// of that column: two files number their levels differently. A cell that the column
// cannot hold comes with its error, and visit decides whether that stops the walk.
func EachCell(model *table.Schema, f *table.Frame, visit func(row, column int, v float64, err error) error) error {
	if f.Schema.IsPoints() {
		return errors.New("the model is of a table, and the rows are points")
	}
	from, err := f.Schema.Locate(model)
	if err != nil {
		return err
	}
	for j := range model.Columns {
		convert := converter(&model.Columns[j], &f.Schema.Columns[from[j]])
		for i := range f.Rows {
			v, err := f.At(i, from[j]), error(nil)
			if convert != nil && !math.IsNaN(v) {
				v, err = convert(v)
			}
			if err := visit(i, j, v, err); err != nil {
				return fmt.Errorf("row %d: %w", f.RowNumber(i), err)
			}
		}
	}
	return nil
}

// converter returns what turns a cell of another column into one of c, or nil if
// nothing has to.
func converter(c, other *table.Column) func(float64) (float64, error) {
	same := c.IsNumber() && other.IsNumber() || c.Kind == other.Kind && slices.Equal(c.Levels, other.Levels)
	if same || c.Kind == table.Identifier {
		return nil
	}
	if other.Kind == table.Identifier {
		return func(float64) (float64, error) {
			return 0, advice.Errorf("column %q was read as identifiers, and the model has it as %s: say %s", c.Name, c.Kind, advice.Entry("Types", c.Name, c.Kind))
		}
	}
	type result struct {
		v   float64
		err error
	}
	known := make(map[string]result, len(c.Levels))
	for k, level := range c.Levels {
		known[level] = result{v: float64(k)}
	}
	return func(v float64) (float64, error) {
		text := other.Format(v)
		r, ok := known[text]
		if !ok {
			r.v, r.err = Cell(c, text)
		}
		if !ok && c.HasLevels() {
			known[text] = r
		}
		return r.v, r.err
	}
}
