package tabular

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/columns/condition"
	"github.com/ebb-sampler/ebb/internal/columns/privacy"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// A Score says how well a row fits a model.
type Score struct {
	// LogLikelihood is the sum of the logarithms of each cell's chance, given the cells that are revealed before it.
	// A number with no grid counts by its density. What the model never draws counts as one row in as many as it learnt from.
	LogLikelihood float64
	// Surprise is the logarithm of how much likelier the row is if one of its cells is wrong. Unlike the likelihood, it
	// does not count against a row that it is rare. Of the model's own rows, at most about e^−s have a surprise over s.
	Surprise float64
	// Column is that of the most surprising cell, in the model's schema.
	Column int

	// If the surprise is over [Notable], Reason says what is odd about that cell. Expected
	// is then the text of a cell that would suit the rest of the row.
	Reason, Expected string
}

// Notable is the surprise above which a row's score is explained.
const Notable = 2

// Score stores the score of each row of a table in dst. Columns are matched by name.
func (m *Model) Score(ctx context.Context, dst []Score, f *table.Frame) error {
	if m.table.Chained {
		return errors.New("the model is one step in drawing related tables, and scores no rows alone")
	}
	width := m.table.Columns.Width()
	values, known := make([]float64, f.Rows*width), make([]bool, f.Rows*width)
	err := condition.EachCell(m.table.Columns, f, func(i, j int, v float64, err error) error {
		at := i*width + j
		if values[at], known[at] = v, err == nil; err != nil {
			values[at] = math.NaN()
		} else if m.table.Columns.Columns[j].Kind == table.Identifier && !math.IsNaN(v) {
			values[at] = 0
		}
		if errors.Is(err, condition.ErrUnseenLevel) {
			return nil
		}
		return err
	})
	s := newScorer(m)
	for from := 0; from < f.Rows && err == nil; from += len(s.rows) {
		to := min(from+len(s.rows), f.Rows)
		clear(dst[from:to])
		s.scoreBlock(dst[from:to], values[from*width:to*width], known[from*width:to*width])
		err = ctx.Err()
	}
	return err
}

// learntRows returns the number of rows behind the marginals.
func (m *Model) learntRows() (rows float64) {
	for _, column := range m.table.Marginals {
		rows = max(rows, float64(column.Blanks)+column.Filled())
	}
	return rows
}

// withheld returns what the model left out of a column, as too few subjects share it.
func (m *Model) withheld(j int) privacy.Withheld {
	all := m.table.Privacy.Withheld
	if k := slices.IndexFunc(all, func(w privacy.Withheld) bool { return w.Column == m.table.Marginals[j].Column.Name }); k >= 0 {
		return all[k]
	}
	return privacy.Withheld{}
}
