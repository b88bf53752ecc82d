// Package onehot is the codec of a table in a model file of format 1, whose
// diffusion is Gaussian. A column becomes [Part]s: a one-hot choice among its blank and its
// frequent values, and a standard normal number for the other values.
package onehot

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/ebb-sampler/ebb/internal/columns/condition"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// A Table is the map of one table's columns. Nothing changes it once it is made.
type Table struct {
	stored
	parts         []Part
	dim, givenDim int
}

// stored is the part of a table that its JSON holds.
type stored struct {
	Version int           `json:"version"`
	Columns *table.Schema `json:"schema"`
	Maps    []*column     `json:"maps,omitempty"`
}

// Schema describes decoded rows.
func (c *Table) Schema() *table.Schema { return c.Columns }

// Dim returns the number of coordinates in a row.
func (c *Table) Dim() int { return c.dim }

// GivenDim returns the number of values in a row of [diffusion.Batch.Given].
func (c *Table) GivenDim() int { return c.givenDim }

// MarshalJSON returns the stored form.
func (c *Table) MarshalJSON() ([]byte, error) { return json.Marshal(c.stored) }

// Parse reads the stored form, and checks all of it.
func Parse(text []byte) (*Table, error) {
	c := new(Table)
	if err := json.Unmarshal(text, &c.stored); err != nil {
		return nil, err
	}
	if err := c.Validate(); err != nil {
		return nil, err
	}
	c.layOut()
	return c, nil
}

// Validate checks a map that came from a file or a message.
func (c *Table) Validate() error {
	if err := c.Columns.Validate(); err != nil {
		return err
	}
	if len(c.Maps) != c.Columns.Width() {
		return errors.New("the codec's maps do not fit its columns")
	}
	for j, m := range c.Maps {
		if err := m.validate(&c.Columns.Columns[j]); err != nil {
			return fmt.Errorf("the codec of column %q: %w", c.Columns.Name(j), err)
		}
	}
	return nil
}

// layOut derives, from the maps, where each part lies in a row and in a row of Given.
func (c *Table) layOut() {
	place := func(p *Part) {
		p.Offset, p.given = c.dim, c.givenDim
		c.dim += max(len(p.Prior), 1)
		c.givenDim += limitSize
		c.parts = append(c.parts, *p)
	}
	for j, m := range c.Maps {
		m.Column = &c.Columns.Columns[j]
		m.splitChoice()
		for i := range m.digits {
			place(&m.digits[i].Part)
		}
		if m.Quantiles != nil {
			m.Quantiles.prepare()
			m.number.Gated = len(m.digits) > 0
			place(&m.number)
		}
		if m.HasLevels() {
			m.atomOf = slices.Repeat([]int{-1}, len(m.Levels))
			for k, level := range m.Atoms.Values {
				m.atomOf[int(level)] = k
			}
		} else if m.ordered() {
			m.bounds = c.givenDim
			c.givenDim += boundsSize
		}
	}
	if len(c.Maps) > 0 && c.dim == 0 {
		place(&Part{}) // a table of constants and identifiers still needs a row to sample
	}
}

// Encode returns the coordinates of the rows of f. The seed places tied values
// within the interval that they share.
func (c *Table) Encode(f *table.Frame, seed uint64) (diffusion.Batch, error) {
	examples, err := c.Examples(f)
	if err != nil {
		return diffusion.Batch{}, err
	}
	x, clean := diffusion.NewBatch(f.Rows, c.dim), make([]float32, len(c.parts))
	random := rand.New(rand.NewPCG(seed, 0))
	for i := range f.Rows {
		examples.Draw(clean, i, random)
		c.Spread(x.Row(i), clean)
	}
	return x, nil
}

// Spread adds to the row x the coordinates of the parts in clean, which holds
// each number, and the index of each choice.
func (c *Table) Spread(x, clean []float32) {
	for k := range c.parts {
		if p := &c.parts[k]; p.Prior == nil {
			x[p.Offset] += clean[k]
		} else {
			x[p.Offset+int(clean[k])] += Height
		}
	}
}

// Decode returns the user's columns for finished rows, keeping to what x.Given fixes.
func (c *Table) Decode(x diffusion.Batch) *table.Frame {
	cells := slices.Collect(slices.Chunk(make([]float64, x.Rows*len(c.Maps)), max(x.Rows, 1)))
	if x.Rows == 0 {
		cells = make([][]float64, len(c.Maps))
	}
	g := x.GivenDim()
	for i := range x.Rows {
		row, given := x.Row(i), x.Given[i*g:][:g]
		for j, m := range c.Maps {
			cells[j][i] = m.decode(row, given, x.FirstRow+uint64(i))
		}
	}
	return table.NewFrame(c.Columns, cells)
}

// eachCell calls visit with every cell of f, and stops at one that its column cannot hold.
func (c *Table) eachCell(f *table.Frame, visit func(i, j int, v float64) error) error {
	return condition.EachCell(c.Columns, f, func(i, j int, v float64, err error) error {
		if err != nil {
			return err
		}
		return visit(i, j, v)
	})
}
