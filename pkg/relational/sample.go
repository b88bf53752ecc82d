package relational

import (
	"cmp"
	"context"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// A Part is the rows of one shard.
type Part struct {
	// Frames has those of each table. It is nil for a table that is copied or has no rows.
	Frames []*table.Frame
	// Subjects has the subject of each row, if the model is of one table whose subjects recur.
	Subjects  []int32
	Shortages []Shortage
	// Start lets a later request begin with this shard.
	Start Cursor
}

// A Cursor is a place among the shards of one seed and one series of scales. It knows nothing of
// keys that hold across shards, so it suits only the model of one table.
type Cursor struct {
	shards  uint64
	numbers *numberer
}

// A Request says what [Model.Sample] draws.
type Request struct {
	Seed uint64
	// Scales yields the size of each shard, as a multiple of the real rows.
	Scales iter.Seq[float64]
	// Enough is the scale that the caller expects to stop at. No shard past it is drawn before it is asked for. 0 stands for none.
	Enough float64
	// Held is what each table has already, if rows are appended.
	Held []database.Held
	From Cursor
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
		rows = min(2*rows, shardRows)
	}
}

// Sample yields the shards of a new database in order. It draws two at a time, ahead of its caller.
func (m *Model) Sample(ctx context.Context, run Runner, r Request) iter.Seq2[*Part, error] {
	return func(yield func(*Part, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		globalKeys, together := make([][]*uniqueKey, len(m.Tables)), 2
		for _, t := range m.generated() {
			_, globalKeys[t] = m.uniqueKeys(t)
			if len(globalKeys[t]) > 0 {
				together = 1 // each shard must know the keys of those before
			}
		}
		type drawing struct {
			*shard
			done chan error
		}
		var running []drawing
		var drawers sync.WaitGroup
		defer drawers.Wait()
		defer cancel()
		next, stop := iter.Pull(r.Scales)
		defer stop()
		covered, started := 0.0, uint64(0)
		for ; started < r.From.shards; started++ {
			scale, _ := next()
			covered += scale
		}
		start := func() {
			if scale, ok := next(); ok {
				s := &shard{graph: graph{Model: m}, run: run, random: rand.New(rand.NewPCG(r.Seed, started)), from: covered, to: covered + scale, globalKeys: globalKeys}
				d := drawing{s, make(chan error, 1)}
				running, covered, started = append(running, d), s.to, started+1
				drawers.Go(func() { d.done <- s.draw(ctx) })
			}
		}
		startAhead := func() {
			if r.Enough == 0 || covered < r.Enough {
				start()
			}
		}
		at := Cursor{started, cmp.Or(r.From.numbers, m.newNumberer(r))}
		for start(); len(running) > 0; {
			d := running[0]
			if started > r.From.shards+1 && len(running) < together { // the first shard may be all that is wanted
				startAhead()
			}
			err := <-d.done
			running = slices.Delete(running, 0, 1)
			var part *Part
			if err == nil {
				startAhead()
				numbers := at.numbers.clone()
				part, err = numbers.finish(d.shard)
				if err == nil {
					part.Start, at = at, Cursor{at.shards + 1, numbers}
				}
			}
			if !yield(part, err) || err != nil {
				return
			}
			if len(running) == 0 {
				start()
			}
		}
	}
}
