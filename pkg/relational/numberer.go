package relational

import (
	"fmt"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/pkg/table"
)

// A numberer gives the rows of shards, in turn, their serial numbers and made-up values.
type numberer struct {
	seed   uint64
	serial [][]int64 // the next number, by table and column
	made   []uint64  // the rows of each table that have made-up values
}

func (m *Model) newNumberer(r Request) *numberer {
	n := &numberer{seed: r.Seed, made: make([]uint64, len(m.Tables))}
	for t, p := range m.Tables {
		next := make([]int64, len(p.Origins))
		for j, o := range p.Origins {
			next[j] = o.Serial
			if r.Held != nil && r.Held[t].Largest != nil {
				next[j] = max(next[j], r.Held[t].Largest[j]+1)
			}
		}
		n.serial = append(n.serial, next)
		if r.Held != nil {
			n.made[t] = uint64(r.Held[t].Rows)
		}
	}
	return n
}

func (n *numberer) clone() *numberer {
	c := &numberer{seed: n.seed, made: slices.Clone(n.made)}
	for _, next := range n.serial {
		c.serial = append(c.serial, slices.Clone(next))
	}
	return c
}

// finish numbers a shard's rows, and returns them.
func (n *numberer) finish(s *shard) (*Part, error) {
	generated := s.generated()
	for _, t := range generated {
		if err := n.number(s, t); err != nil {
			return nil, s.inTable(t, err)
		}
	}
	part := &Part{Frames: make([]*table.Frame, len(s.Tables)), Shortages: s.shortage}
	for _, t := range slices.Concat(generated, generated) { // a late parent may have its key from another table
		for _, inherit := range s.inheritors(t) {
			for i := range s.tables[t].n {
				inherit(i)
			}
		}
	}
	for _, t := range generated {
		p, r := s.Tables[t], s.tables[t]
		columns := make([][]float64, len(p.Origins))
		for j := range columns {
			columns[j] = r.cells[cell(j)]
		}
		if r.n > 0 && len(columns) > 0 {
			part.Frames[t] = table.NewFrame(p.schema, columns)
		}
		if s.Joined && t == len(s.Tables)-1 {
			part.Subjects = s.ancestors(t, feature{Path: s.subjectPath()})
		}
	}
	return part, nil
}

func (n *numberer) number(s *shard, t int) error {
	p, r := s.Tables[t], s.tables[t]
	for j, o := range p.Origins {
		cells, declared := r.cells[cell(j)], &s.Catalog.Tables[t].Columns[j]
		switch {
		case o.Serial > 0:
			for i := range cells {
				cells[i] = float64(n.serial[t][j] + int64(i))
			}
			n.serial[t][j] += int64(r.n)
			if declared.Largest > 0 && n.serial[t][j]-1 > declared.Largest {
				return fmt.Errorf("column %q, of type %s, cannot number so many rows", declared.Name, declared.Type)
			}
		case o.From == nil && p.schema.Columns[j].Kind == table.Identifier:
			if most := p.schema.Columns[j].Distinct(); s.keepsKey(t, j) && n.made[t]+uint64(s.places[t]) > most {
				return fmt.Errorf("column %q must be unique, and has room for only %d made-up values", declared.Name, most)
			}
			madeUp := p.schema.MadeUp(j, n.seed+uint64(t))
			for i, place := range cells {
				if !math.IsNaN(place) {
					cells[i] = madeUp(n.made[t] + uint64(place))
				}
			}
		}
	}
	n.made[t] += uint64(s.places[t])
	return nil
}
