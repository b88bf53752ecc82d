package relational

import (
	"context"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/columns/cells"
	"github.com/ebb-sampler/ebb/pkg/model/tabular"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// A Job asks for rows of one step's model, each with its own given cells.
type Job struct {
	Model *tabular.Model
	Name  string // of the table
	Seed  uint64
	Rows  int
	Given []float32 // a row of [diffusion.Batch.Given] for each
}

// A Runner runs a job, and hands its rows to receive in order. It must be safe for concurrent use.
type Runner func(ctx context.Context, j Job, receive func(*table.Frame) error) error

// givenBytes is the most that the given cells of one job take.
const givenBytes = 8 << 20

// A caller runs the jobs of one step.
type caller struct {
	*shard
	*step
	name  string
	given []reader // for each column of the step; one with no function is drawn
}

// newCaller returns the caller of a step that is given its context, and any of its own features that pass a test.
func (s *shard) newCaller(t int, st *step, fixed func(feature) bool) *caller {
	if st == nil {
		return nil
	}
	c := &caller{shard: s, step: st, name: s.Catalog.Tables[t].Name}
	for k, f := range slices.Concat(st.Context, st.Drawn) {
		var r reader
		if k < len(st.Context) || fixed != nil && fixed(f) {
			r = s.read(t, f).as(st.column(k))
		}
		c.given = append(c.given, r)
	}
	return c
}

// call draws some rows. It hands each to receive as the cells of the step's drawn features,
// or as nil if the step found no cells that keep its rules.
func (c *caller) call(ctx context.Context, rows []int32, receive func(row int32, drawn []float64)) error {
	dim, cells := c.table.GivenDim(), make([]float64, len(c.given))
	for part := range slices.Chunk(rows, max(1, givenBytes/(4*dim))) {
		j := Job{Model: c.model, Name: c.name, Seed: c.random.Uint64(), Rows: len(part), Given: make([]float32, len(part)*dim)}
		filled := make([]int, len(part))
		for at, i := range part {
			filled[at] = c.give(j.Given[at*dim:][:dim], int(i))
		}
		err := c.run(ctx, j, func(f *table.Frame) error {
			for at := range f.Rows {
				for k := len(c.Context); k < len(cells); k++ {
					cells[k] = f.At(at, k)
				}
				if filled[at] >= 0 && math.IsNaN(f.At(at, filled[at])) {
					receive(part[at], nil)
				} else {
					receive(part[at], cells[len(c.Context):])
				}
			}
			part, filled = part[f.Rows:], filled[f.Rows:]
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// give stores a row's given cells. What the step has never seen, it is not shown. It returns
// a column that must come back filled, or −1: a row that fails comes back blank.
func (c *caller) give(given []float32, row int) (filled int) {
	filled = -1
	for k, r := range c.given {
		m := c.table.Marginals[k]
		if r.at == nil {
			if m.Blanks == 0 && m.Filled() > 0 && filled < 0 {
				filled = k
			}
			continue
		}
		switch v := r.at(row); {
		case math.IsNaN(v) && m.Blanks > 0:
			c.table.Give(given, k, cells.Exact, v)
		case math.IsNaN(v) || m.Filled() == 0 || m.Column.HasLevels() && (v < 0 || !r.HasLevels()):
			c.table.Give(given, k, cells.Unknown, 0)
		case m.Column.Kind == table.Identifier:
			c.table.Give(given, k, cells.Exact, 0)
		default:
			c.table.Give(given, k, cells.Exact, v)
			filled = k
		}
	}
	return filled
}
