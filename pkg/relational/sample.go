package relational

import (
	"context"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// A Part is the rows of one shard.
type Part struct {
	// Frames has those of each table. It is nil for a table that is copied or has no rows.
	Frames []*table.Frame
	// Owners has the owner of each row of the last table, or −1.
	Owners    []int32
	Shortages []Shortage
}

// A Request says what [Model.Sample] draws.
type Request struct {
	Seed uint64
	// Scales yields the size of each shard, as a multiple of the real rows.
	Scales iter.Seq[float64]
	// Held is what each table has already, if rows are appended.
	Held []database.Held
}

// Rows returns the number of real rows in the tables that are not copied.
func (m *Model) Rows() (rows int) {
	for _, t := range m.generated() {
		rows += m.Tables[t].Rows
	}
	return rows
}

// shardRows is about the size of a shard, unless the real database is larger.
const shardRows = 50_000

// Divide cuts a scale into shards. None is smaller than the real database, so that a row
// has as many parents to choose from as it had there.
func (m *Model) Divide(scale float64) iter.Seq[float64] {
	shards := max(1, math.Floor(scale/max(1, shardRows/float64(max(1, m.Rows())))))
	return func(yield func(float64) bool) {
		for k := 0.0; k < shards && yield(scale/shards); k++ {
		}
	}
}

// Growing yields shards without end, small ones first, for a caller that stops when it has enough rows.
func (m *Model) Growing(yield func(float64) bool) {
	for rows := 2000.0; yield(rows / float64(m.Rows())); {
		rows = min(4*rows, 2*shardRows)
	}
}

// Sample yields the shards of a new database in order. It draws two at a time, ahead of its caller.
func (m *Model) Sample(ctx context.Context, run Runner, r Request) iter.Seq2[*Part, error] {
	return func(yield func(*Part, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		globalKeys, together := make([][]*uniqueKey, len(m.Tables)), 2
		for _, t := range m.generated() {
			if _, globalKeys[t] = m.uniqueKeys(t); len(globalKeys[t]) > 0 {
				together = 1 // each shard must know the keys of those before
			}
		}
		type drawing struct {
			*shard
			done chan error
		}
		var running []drawing
		defer func() {
			cancel()
			for _, d := range running {
				<-d.done
			}
		}()
		next, stop := iter.Pull(r.Scales)
		defer stop()
		covered, started := 0.0, uint64(0)
		start := func() {
			if scale, ok := next(); ok {
				s := &shard{graph: graph{Model: m}, run: run, random: rand.New(rand.NewPCG(r.Seed, started)), from: covered, to: covered + scale, globalKeys: globalKeys}
				d := drawing{s, make(chan error, 1)}
				running, covered, started = append(running, d), s.to, started+1
				go func() { d.done <- s.draw(ctx) }()
			}
		}
		numbers := m.newNumbering(r)
		for start(); len(running) > 0; {
			d := running[0]
			if started > 1 && len(running) < together { // the first shard may be all that is wanted
				start()
			}
			err := <-d.done
			running = slices.Delete(running, 0, 1)
			var part *Part
			if err == nil {
				start()
				part, err = numbers.finish(d.shard)
			}
			if !yield(part, err) || err != nil {
				return
			}
		}
	}
}

// A numbering gives the rows of shards, in turn, their serial numbers and made-up values.
type numbering struct {
	seed   uint64
	serial [][]int64 // the next number, by table and column
	made   []uint64  // the rows of each table that have made-up values
}

func (m *Model) newNumbering(r Request) *numbering {
	n := &numbering{seed: r.Seed, made: make([]uint64, len(m.Tables))}
	for t, p := range m.Tables {
		next := make([]int64, len(p.Origins))
		for j, o := range p.Origins {
			if next[j] = o.Serial; r.Held != nil && r.Held[t].Largest != nil {
				next[j] = max(next[j], r.Held[t].Largest[j]+1)
			}
		}
		if n.serial = append(n.serial, next); r.Held != nil {
			n.made[t] = uint64(r.Held[t].Rows)
		}
	}
	return n
}

func (n *numbering) finish(s *shard) (*Part, error) {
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
		if t == len(s.Tables)-1 && p.Owner >= 0 {
			part.Owners = r.parents[p.Owner]
		}
	}
	return part, nil
}

func (n *numbering) number(s *shard, t int) error {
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
