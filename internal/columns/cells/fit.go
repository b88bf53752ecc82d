package cells

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/columns/marginal"
	"github.com/ebb-sampler/ebb/internal/columns/privacy"
	"github.com/ebb-sampler/ebb/internal/columns/rules"
	"github.com/ebb-sampler/ebb/internal/parallel"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// Fit finds the rules of a table and the marginal of each column, and chooses the order of the cells.
func Fit(ctx context.Context, p *privacy.Table, o rules.Options) (*Table, error) {
	found, err := rules.Find(ctx, p, o)
	if err != nil {
		return nil, err
	}
	t := &Table{stored: stored{Version: Version, Columns: p.Frame.Schema, Privacy: p.Report, Rules: found}}
	columns, width := slices.Concat(t.Columns.Columns, found.Hidden()), t.Columns.Width()
	cells := t.hiddenCells(p)
	t.Marginals = make([]*marginal.Marginal, len(columns))
	errs := make([]error, len(columns))
	parallel.Each(len(columns), func(j int) {
		if j >= width {
			t.Marginals[j], errs[j] = marginal.Fit(&columns[j], cells[j-width], p.NewCounter())
			return
		}
		own := make([]marginal.Cell, 0, p.Frame.Rows)
		for i := range p.Frame.Rows {
			if !p.Withheld(i, j) {
				own = append(own, marginal.Cell{Value: p.Frame.At(i, j), Row: int32(i)})
			}
		}
		t.Marginals[j], errs[j] = marginal.Fit(&columns[j], own, p.NewCounter(j))
	})
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	t.Order = t.order()
	return t, cmp.Or(ctx.Err(), t.bind())
}

// hiddenCells returns the known cells of each hidden column.
func (t *Table) hiddenCells(p *privacy.Table) [][]marginal.Cell {
	width, cells := t.Columns.Width(), make([][]marginal.Cell, len(t.Rules.Hidden()))
	row, known := make([]float64, width+len(cells)), make([]bool, width+len(cells))
	for i := 0; i < p.Frame.Rows && len(cells) > 0; i++ {
		t.Read(row, known, p, i)
		for k := range cells {
			if known[width+k] {
				cells[k] = append(cells[k], marginal.Cell{Value: row[width+k], Row: int32(i)})
			}
		}
	}
	return cells
}

// Read stores the cells of row i of the table that was fitted, the hidden ones too, and which of them are known.
func (t *Table) Read(row []float64, known []bool, p *privacy.Table, i int) {
	width := t.Columns.Width()
	for j := range width {
		row[j], known[j] = p.Frame.At(i, j), !p.Withheld(i, j)
		if t.Columns.Columns[j].Kind == table.Identifier && !math.IsNaN(row[j]) {
			row[j] = 0
		}
	}
	for j := width; j < len(row); j++ {
		row[j] = t.Rules.HiddenCell(j-width, row[:width])
		known[j] = !math.IsNaN(row[j])
	}
}
