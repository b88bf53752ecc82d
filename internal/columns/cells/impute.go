package cells

import (
	"errors"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/columns/condition"
	"github.com/ebb-sampler/ebb/internal/columns/privacy"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// GivenRows returns a row of [diffusion.Batch.Given] for each row of a table: its cells are
// fixed, and its blanks are to be drawn. Identifiers are not carried, so the caller keeps its own.
func (t *Table) GivenRows(f *table.Frame) ([]float32, error) { return t.givenRows(f, Fill) }

// BestRows is GivenRows for the likeliest level and the mean of each blank.
func (t *Table) BestRows(f *table.Frame) ([]float32, error) { return t.givenRows(f, Best) }

func (t *Table) givenRows(f *table.Frame, blank Mode) ([]float32, error) {
	all := make([]float32, f.Rows*t.GivenDim())
	return all, condition.EachCell(t.Columns, f, func(i, j int, v float64, err error) error {
		c, identifier := Condition{Mode: Exact, Lo: v, Hi: v}, t.Columns.Columns[j].Kind == table.Identifier
		switch {
		case errors.Is(err, condition.ErrUnseenLevel) && t.lacksLevels(t.Columns.Columns[j].Name):
			c = Condition{Mode: Unknown}
		case err != nil:
			return err
		case identifier && !math.IsNaN(v):
			c.Lo, c.Hi = 0, 0
		case !identifier && math.IsNaN(v):
			c = Condition{Mode: blank}
		}
		c.write(all[i*t.GivenDim():], j)
		return nil
	})
}

// lacksLevels reports whether some levels of a column were too rare to keep.
func (t *Table) lacksLevels(name string) bool {
	return slices.ContainsFunc(t.Privacy.Withheld, func(w privacy.Withheld) bool { return w.Column == name && (w.Levels > 0 || w.Values) })
}
