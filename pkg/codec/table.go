package codec

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// FitTable returns the codec of a table: the share of each blank, level and
// frequent number, and at most 1,000 values of each numeric column. It
// keeps nothing of an identifier but its share of blanks.
func FitTable(f *table.Frame) (*Codec, error) {
	if f.Schema.IsPoints() || f.Rows == 0 {
		return nil, errors.New("there are no rows of a table")
	}
	c := &Codec{stored: stored{Version: version, Columns: f.Schema, Maps: make([]*column, f.Schema.Width())}}
	var group errgroup.Group
	group.SetLimit(min(runtime.GOMAXPROCS(0), 8)) // each holds a copy of a column
	for j := range c.Maps {
		group.Go(func() error {
			c.Maps[j] = fitColumn(&f.Schema.Columns[j], f.AppendColumn(nil, j))
			return nil
		})
	}
	if err := errors.Join(group.Wait(), c.Validate()); err != nil {
		return nil, err
	}
	c.layOut()
	return c, nil
}

func (c *Codec) validateTable() error {
	if len(c.Maps) != c.Columns.Width() || c.Label != nil {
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
func (c *Codec) layOut() {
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

// findColumns returns where s has each of the codec's columns.
func (c *Codec) findColumns(s *table.Schema) ([]int, error) {
	from := s.Match(c.Columns)
	if j := slices.Index(from, -1); j >= 0 {
		return nil, fmt.Errorf("the model has a column %q, and the rows do not", c.Columns.Name(j))
	}
	return from, nil
}

// eachCell calls visit with every cell of f that the codec has a column for, as
// a cell of that column: two files number their levels differently.
func (c *Codec) eachCell(f *table.Frame, visit func(i, j int, v float64) error) error {
	if f.Schema.IsPoints() {
		return errors.New("the model is of a table, and the rows are points")
	}
	from, err := c.findColumns(f.Schema)
	if err != nil {
		return err
	}
	for j, m := range c.Maps {
		convert := m.converter(&f.Schema.Columns[from[j]])
		for i := range f.Rows {
			v := f.At(i, from[j])
			if convert != nil && !math.IsNaN(v) {
				v, err = convert(v)
			}
			if err == nil {
				err = visit(i, j, v)
			}
			if err != nil {
				return fmt.Errorf("row %d: %w", f.RowNumber(i), err)
			}
		}
	}
	return nil
}

// converter returns what turns a cell of another column into one of c, or nil if
// nothing has to.
func (c *column) converter(other *table.Column) func(float64) (float64, error) {
	same := c.IsNumber() && other.IsNumber() || c.Kind == other.Kind && slices.Equal(c.Levels, other.Levels)
	if same || c.Kind == table.Identifier {
		return nil
	}
	if other.Kind == table.Identifier {
		return func(float64) (float64, error) {
			return 0, advice.Errorf("column %q was read as identifiers, and the model has it as %s: say %s", c.Name, c.Kind, advice.Entry("Types", c.Name, c.Kind))
		}
	}
	known := make(map[string]float64, len(c.Levels))
	for k, level := range c.Levels {
		known[level] = float64(k)
	}
	return func(v float64) (float64, error) {
		text := other.Format(v)
		if level, ok := known[text]; ok {
			return level, nil
		}
		return c.parse(text)
	}
}

func (c *Codec) encodeTable(f *table.Frame, seed uint64) (diffusion.Batch, error) {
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
func (c *Codec) Spread(x, clean []float32) {
	for k := range c.parts {
		if p := &c.parts[k]; p.Prior == nil {
			x[p.Offset] += clean[k]
		} else {
			x[p.Offset+int(clean[k])] += Height
		}
	}
}

func (c *Codec) decodeTable(x diffusion.Batch, firstRow uint64) *table.Frame {
	cells := slices.Collect(slices.Chunk(make([]float64, x.Rows*len(c.Maps)), max(x.Rows, 1)))
	if x.Rows == 0 {
		cells = make([][]float64, len(c.Maps))
	}
	g := x.GivenDim()
	for i := range x.Rows {
		row, given := x.Row(i), x.Given[i*g:][:g]
		for j, m := range c.Maps {
			cells[j][i] = m.decode(row, given, firstRow+uint64(i))
		}
	}
	return table.NewFrame(c.Columns, cells)
}
