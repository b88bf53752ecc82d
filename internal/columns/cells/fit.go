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

// Fit finds the marginal of each column and the rules of a table, and chooses the order of the cells.
func Fit(ctx context.Context, p *privacy.Table, o rules.Options) (*Table, error) {
	t := &Table{stored: stored{Version: Version, Columns: p.Frame.Schema, Privacy: p.Report}}
	if o.Chain != nil {
		t.Chained, t.Context = true, o.Chain.Context
	}
	t.Marginals = make([]*marginal.Marginal, t.Columns.Width())
	errs := make([]error, len(t.Marginals))
	parallel.Each(len(t.Marginals), func(j int) {
		cells := make([]marginal.Cell, 0, p.Frame.Rows)
		for i := range p.Frame.Rows {
			if !p.Withheld(i, j) {
				cells = append(cells, marginal.Cell{Value: p.Frame.At(i, j), Row: int32(i)})
			}
		}
		t.Marginals[j], errs[j] = marginal.Fit(&t.Columns.Columns[j], cells, p.NewCounter(j))
		if m := t.Marginals[j]; errs[j] == nil && m.Blanks > 0 && m.Filled() > 0 {
			// The share of the levels that are withheld goes to the other levels, and not to the blanks.
			m.Blanks = max(1, int(math.Round(float64(m.Blanks)*m.Filled()/float64(p.Frame.Rows-m.Blanks))))
		}
	})
	err := cmp.Or(errs...)
	if err != nil {
		return nil, err
	}
	onGrids, frame := *p, *p.Frame
	onGrids.Frame, frame.Schema = &frame, t.onGrids()
	t.Rules, err = rules.Find(ctx, &onGrids, o)
	if err != nil {
		return nil, err
	}
	for k, cells := range t.hiddenCells(p) {
		m, err := marginal.Fit(&t.Rules.Hidden()[k], cells, p.NewCounter())
		if err != nil {
			return nil, err
		}
		t.Marginals = append(t.Marginals, m)
	}
	t.Order = t.order()
	return t, cmp.Or(ctx.Err(), t.bind())
}

// onGrids returns the schema as the rules see it: without the decimal places that only stray cells have.
func (t *Table) onGrids() *table.Schema {
	s := *t.Columns
	s.Columns = slices.Clone(s.Columns)
	for j := range min(len(s.Columns), len(t.Marginals)) {
		c, m := &s.Columns[j], t.Marginals[j]
		if m == nil || m.Rest == nil || m.Rest.Offset != 0 || c.Kind != table.Real {
			continue
		}
		for c.Decimals > 0 && math.Abs(math.Remainder(m.Rest.Step/c.Step(), 10)) < 1e-6 && m.Rest.Step > c.Step() {
			c.Decimals--
		}
	}
	return &s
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
