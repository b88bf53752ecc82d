// Package cells is the codec of a table whose cells are revealed one at a time. A
// row's coordinates are its cells themselves, in the order in which they are revealed.
package cells

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/columns/condition"
	"github.com/ebb-sampler/ebb/internal/columns/marginal"
	"github.com/ebb-sampler/ebb/internal/columns/privacy"
	"github.com/ebb-sampler/ebb/internal/columns/rules"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// Version is that of a table's JSON.
const Version = 2

// A Table is all that is known of a table but how its columns depend on each other.
// Nothing changes it once it is made.
type Table struct {
	stored
	revealed []int // Order without the hidden columns
}

// stored is the part of a table that its JSON holds.
type stored struct {
	Version int            `json:"version"`
	Columns *table.Schema  `json:"schema"`
	Privacy privacy.Report `json:"privacy"`
	Rules   *rules.Set     `json:"rules"`
	// Marginals has those of the schema's columns, and then those of the rules' hidden ones.
	Marginals []*marginal.Marginal `json:"marginals"`
	// Order lists all of them as they are drawn.
	Order []int `json:"order"`
	// Chained says that the table is a step in drawing related tables. Its first Context
	// columns are then always given, and the others are drawn in order.
	Chained bool `json:"chained,omitempty"`
	Context int  `json:"context,omitempty"`
}

// Parse reads the stored form, and checks all of it.
func Parse(text []byte) (*Table, error) {
	t := new(Table)
	if err := json.Unmarshal(text, &t.stored); err != nil {
		return nil, err
	}
	if t.Rules == nil {
		return nil, errors.New("the codec has no list of rules")
	}
	if err := t.Columns.Validate(); err != nil {
		return nil, err
	}
	if err := t.Rules.Bind(t.onGrids()); err != nil {
		return nil, err
	}
	return t, t.bind()
}

func (t *Table) bind() error {
	columns := slices.Concat(t.Columns.Columns, t.Rules.Hidden())
	if len(t.Marginals) != len(columns) || len(t.Order) != len(columns) || t.Context < 0 || t.Context >= t.Columns.Width() {
		return errors.New("the codec's maps do not fit its columns")
	}
	for j, k := range slices.Sorted(slices.Values(t.Order)) {
		if j != k {
			return errors.New("the codec's order does not have each column once")
		}
		if err := t.Marginals[j].Bind(&columns[j]); err != nil {
			return fmt.Errorf("the codec of column %q: %w", columns[j].Name, err)
		}
	}
	t.revealed = slices.DeleteFunc(slices.Clone(t.Order), func(j int) bool { return j >= t.Columns.Width() })
	return nil
}

// Validate has nothing to find: a table is checked as it is made.
func (t *Table) Validate() error { return nil }

// MarshalJSON returns the stored form.
func (t *Table) MarshalJSON() ([]byte, error) { return json.Marshal(t.stored) }

// Schema describes decoded rows.
func (t *Table) Schema() *table.Schema { return t.Columns }

// Span returns the least and the greatest value of a column.
func (t *Table) Span(column int) (lo, hi float64) {
	lo, hi, _ = t.Marginals[column].Range()
	return lo, hi
}

// Dim returns the number of coordinates in a row.
func (t *Table) Dim() int { return condition.Packed * t.Columns.Width() }

// shown marks the last coordinate of a cell. Those of a hidden cell are all zero.
const shown = 1 << 20

// Write stores the coordinates of a row of cells in x.
func (t *Table) Write(x []float32, row []float64) {
	for k, j := range t.revealed {
		cell := x[k*condition.Packed:][:condition.Packed]
		condition.Pack(cell, row[j])
		cell[condition.Packed-1] += shown
	}
}

// Encode refuses: no task starts from the rows of a table.
func (t *Table) Encode(*table.Frame, uint64) (diffusion.Batch, error) {
	return diffusion.Batch{}, errors.New("the cells of a table are revealed, and have no noisy form")
}

// Decode returns the user's columns. A cell that is still hidden is blank.
func (t *Table) Decode(x diffusion.Batch) *table.Frame {
	columns, block := make([][]float64, len(t.revealed)), make([]float64, x.Rows*len(t.revealed))
	for k, j := range t.revealed {
		cells := block[k*x.Rows:][:x.Rows:x.Rows]
		var madeUp func(row uint64) float64
		if t.Columns.Columns[j].Kind == table.Identifier {
			madeUp = t.Columns.MadeUp(j, x.Seed)
		}
		for i := range cells {
			cell := x.Data[i*x.Dim+k*condition.Packed:][:condition.Packed]
			switch v := condition.Unpack(cell); {
			case cell[condition.Packed-1] < shown || !t.holds(j, v):
				cells[i] = math.NaN()
			case madeUp != nil:
				cells[i] = madeUp(x.FirstRow + uint64(i))
			default:
				cells[i] = v
			}
		}
		columns[j] = cells
	}
	return table.NewFrame(t.Columns, columns)
}

// holds reports whether v is a value that column j could be given.
func (t *Table) holds(j int, v float64) bool {
	if c := &t.Columns.Columns[j]; c.HasLevels() {
		return v >= 0 && v < float64(len(c.Levels))
	}
	return portable.Finite(v)
}
