package relational

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ebb-sampler/ebb/internal/lists"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// A shard is a part of a new database, with no link to any other.
type shard struct {
	graph
	run        Runner
	random     *rand.Rand
	from, to   float64        // the part of the scale that it covers
	globalKeys [][]*uniqueKey // by table

	places   []int // the rows of each table, with those that were dropped
	shortage []Shortage
}

// A Shortage is rows that a table was to have, and that could not keep its keys or rules.
type Shortage struct {
	Table string
	Rows  int
	Cause string
}

// maxShardRows bounds a table of one shard, whatever a model claims.
const maxShardRows = 1 << 28

func (s *shard) draw(ctx context.Context) error {
	s.tables, s.places = make([]*rows, len(s.Tables)), make([]int, len(s.Tables))
	for t, p := range s.Tables {
		s.tables[t] = newRows(0, nil, len(p.Links))
		if p.Copy != nil {
			s.tables[t] = copiedRows(p.copied, p.Parents)
		}
	}
	generated := s.generated()
	for _, t := range generated {
		s.tables[t] = newRows(0, s.Tables[t].columns, len(s.Tables[t].Links)) // for the links that come late
	}
	for _, t := range generated {
		if err := s.drawTable(ctx, t); err != nil {
			return s.inTable(t, err)
		}
	}
	for _, t := range generated {
		for k, d := range s.Tables[t].Links {
			if !d.Late {
				continue
			}
			if err := s.linkLate(t, k); err != nil {
				return s.inTable(t, err)
			}
		}
	}
	for _, t := range slices.Backward(generated) {
		s.sumUp(t)
		if err := s.refit(ctx, t); err != nil {
			return s.inTable(t, err)
		}
	}
	return nil
}

// drawTable draws the rows of a table in waves: first those that no other comes before.
func (s *shard) drawTable(ctx context.Context, t int) error {
	waves, err := s.layOut(t)
	if err != nil {
		return err
	}
	d := s.newDrawer(t)
	dropped, lost, tried := make([]bool, d.n), 0, 0
	_, end := d.span(d.Time)
	for _, wave := range waves {
		wave = slices.DeleteFunc(wave, func(i int32) bool { // a sequence ends where it breaks, or passes the end of the real ones
			dropped[i] = d.Time >= 0 && d.previous[i] >= 0 && dropped[d.previous[i]]
			return dropped[i]
		})
		failed, err := d.fill(ctx, wave)
		if err != nil {
			return err
		}
		for _, i := range failed {
			dropped[i] = true
		}
		lost, tried = lost+len(failed), tried+len(wave)
		for _, i := range wave {
			dropped[i] = dropped[i] || d.previous[i] >= 0 && d.Time >= 0 && d.cells[cell(d.Time)][i] > end
		}
	}
	s.places[t] = d.n
	if !d.guard.full && (lost > 10 && 2*lost > tried || lost > 0 && lost == tried && len(s.children(t)) > 0) {
		return fmt.Errorf("most new rows had to be dropped: %s", d.guard.cause)
	}
	if lost > 0 {
		s.shortage = append(s.shortage, Shortage{s.Catalog.Tables[t].Name, lost, d.guard.cause})
	}
	if slices.Contains(dropped, true) {
		d.keep(slices.DeleteFunc(lists.UpTo[int32](d.n), func(i int32) bool { return dropped[i] }))
	}
	return nil
}

// share returns the shard's part of so many real rows.
func (s *shard) share(rows int) int {
	return int(math.Round(s.to*float64(rows)) - math.Round(s.from*float64(rows)))
}

// layOut gives a table its rows and their owners, and returns the waves in which they are drawn.
func (s *shard) layOut(t int) (waves [][]int32, err error) {
	p := s.Tables[t]
	owners := noRows(max(1, s.share(p.Rows)))
	if p.Owner >= 0 {
		owners = noRows(s.share(p.Unowned))
		for owner, n := range s.counts(t) {
			if len(owners)+n > maxShardRows {
				return nil, fmt.Errorf("a part of the database would have more than the limit of %d rows", maxShardRows)
			}
			owners = append(owners, slices.Repeat([]int32{int32(owner)}, n)...)
		}
	}
	r := newRows(len(owners), p.columns, len(p.Links))
	s.tables[t] = r
	for i := range int32(r.n) {
		r.place([]int32{i}, false)
	}
	if p.Owner < 0 {
		return [][]int32{lists.UpTo[int32](r.n)}, nil
	}
	r.parents[p.Owner] = owners
	for _, siblings := range byParent(owners, s.tables[s.key(t, p.Owner).Parent].n) {
		r.place(siblings, p.Time >= 0)
	}
	last := p.lastWave()
	for i, position := range r.cells[variable{Kind: positionKind}] {
		wave := min(int(position)-1, last)
		if wave == len(waves) {
			waves = append(waves, nil)
		}
		waves[wave] = append(waves[wave], int32(i))
	}
	return waves, nil
}

// lastWave returns the position, from 0, from which siblings need not wait for each other.
func (p *plan) lastWave() int {
	looksBack := func(s *step) bool {
		return slices.ContainsFunc(s.Context, func(f feature) bool { return f.Sibling != "" })
	}
	switch {
	case p.Time >= 0:
		return math.MaxInt
	case len(p.Runs) > 0 || slices.ContainsFunc(p.steps(), looksBack):
		return 1
	}
	return 0
}

// counts returns how many rows of a table each owner has. Where that was not learnt, it is the real mean.
func (s *shard) counts(t int) []int {
	p := s.Tables[t]
	owner := s.key(t, p.Owner).Parent
	drawn, usual := s.tables[owner].cells[count(child{t, p.Owner})], float64(p.Rows-p.Unowned)/float64(s.Tables[owner].Rows)
	counts := make([]int, len(drawn))
	for i, n := range drawn {
		if math.IsNaN(n) {
			n = usual + s.random.Float64()
		}
		counts[i] = int(min(max(n, 0), maxShardRows))
		if p.Links[p.Owner].Unique {
			counts[i] = min(counts[i], 1)
		}
	}
	if len(counts) > 0 && len(s.children(t)) > 0 && slices.Max(counts) == 0 { // other rows may need one to refer to
		counts[0] = 1
	}
	return counts
}

// refit draws again the amounts that rules tie to a table's aggregates, as a tax is to a total.
func (s *shard) refit(ctx context.Context, t int) error {
	p, r := s.Tables[t], s.tables[t]
	if p.Draw == nil {
		return nil
	}
	place := func(j int) int { return len(p.Draw.Context) + slices.IndexFunc(p.Draw.Drawn, own(cell(j)).equal) }
	var computed, kept []int
	for _, a := range p.Aggregates {
		computed, kept = append(computed, place(a.Column)), append(kept, a.Column, a.Plus)
	}
	tied := p.Draw.table.Rules.Tied(computed)
	free := func(f feature) bool {
		return f.Kind == cellKind && !slices.Contains(kept, f.Index) && p.Origins[f.Index].isDrawn() && slices.Contains(tied, place(f.Index)) &&
			r.columns[f.variable].Kind != table.Date && f.Index != p.Time && !s.isKey(t, f.Index)
	}
	if !slices.ContainsFunc(p.Draw.Drawn, free) {
		return nil
	}
	return s.newCaller(t, p.Draw, func(f feature) bool { return !free(f) }).call(ctx, lists.UpTo[int32](r.n), func(i int32, drawn []float64) {
		for k, v := range drawn {
			if f := p.Draw.Drawn[k]; free(f) {
				r.cells[f.variable][i] = v
			}
		}
	})
}
