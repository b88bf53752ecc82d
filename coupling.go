package ebb

import (
	"cmp"
	"context"
	"slices"

	"github.com/ebb-sampler/ebb/pkg/table"
)

// WritePlan writes a line for each move of the optimal plan: its "row_a" and "row_b", which
// count from 1, its share of all the "mass", and its "distance".
func (c *Comparison) WritePlan(ctx context.Context, out *Output) error {
	defer out.Discard()
	if err := cmp.Or(c.needCoupling(), out.Open()); err != nil {
		return err
	}
	columns := make([][]float64, 4)
	for _, m := range c.Coupling.Moves {
		for j, v := range []float64{rowNumber(m.From), rowNumber(m.To), m.Mass, m.Length} {
			columns[j] = append(columns[j], v)
		}
	}
	schema := &table.Schema{Columns: []table.Column{
		{Name: "row_a", Kind: table.Integer}, {Name: "row_b", Kind: table.Integer}, unrounded("mass"), unrounded("distance"),
	}}
	return out.writeFrame(ctx, table.NewFrame(schema, columns))
}

// WritePotentials writes a line for each row that the plan moves: its "side", which is 1 for the
// reference and 2 for the other rows, its number from 1 as "row", and its Kantorovich "potential".
func (c *Comparison) WritePotentials(ctx context.Context, out *Output) error {
	defer out.Discard()
	if err := cmp.Or(c.needCoupling(), out.Open()); err != nil {
		return err
	}
	a, b := c.Coupling.Rows[0], c.Coupling.Rows[1]
	schema := &table.Schema{Columns: []table.Column{{Name: "side", Kind: table.Integer}, {Name: "row", Kind: table.Integer}, unrounded("potential")}}
	return out.writeFrame(ctx, table.NewFrame(schema, [][]float64{
		slices.Concat(slices.Repeat([]float64{1}, len(a)), slices.Repeat([]float64{2}, len(b))),
		cellsOf(slices.Concat(a, b), rowNumber), slices.Concat(c.Coupling.Potentials[:]...),
	}))
}

func (c *Comparison) needCoupling() error {
	if c.Coupling == nil {
		return wrongOptions("the comparison has no plan: set Plan in its options")
	}
	return nil
}

func unrounded(name string) table.Column {
	return table.Column{Name: name, Kind: table.Real, Decimals: table.AllDecimals}
}
