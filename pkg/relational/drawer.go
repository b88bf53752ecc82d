package relational

import (
	"context"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/pkg/table"
)

// A drawer fills the rows of one table of a shard.
type drawer struct {
	*shard
	*plan
	*rows
	guard *guard

	choose, draw *caller
	choosers     []*chooser // for each of the plan's choices
	wishes       [][]int    // for each of them: where the first step has its traits
	wanted       []int      // and whether it is filled, or −1
	drawn        [][]float64
	inherited    []func(row int)
	guesses      []float64 // for stand-ins, if there are any
}

func (s *shard) newDrawer(t int) *drawer {
	p := s.Tables[t]
	d := &drawer{
		shard: s, plan: p, rows: s.tables[t], guard: s.newGuard(t),
		choose: s.newCaller(t, p.Choose, nil), draw: s.newCaller(t, p.Draw, nil), inherited: s.inheritors(t),
	}
	if len(p.standIns()) > 0 {
		d.guesses = guesses(&s.Catalog.Tables[t])
	}
	wished := func(f feature) int {
		if p.Choose == nil {
			return -1
		}
		return slices.IndexFunc(p.Choose.Drawn, f.equal)
	}
	for _, k := range p.Choices {
		c, wishes := s.newChooser(t, k), []int(nil)
		for _, f := range c.Traits {
			at := wished(f.through(k))
			if at < 0 {
				continue
			}
			if column := p.Choose.column(len(p.Choose.Context) + at); column.HasLevels() == s.read(t, f.through(k)).HasLevels() {
				c.addTrait(s.read(s.key(t, k).Parent, f).as(column), column.HasLevels())
				wishes = append(wishes, at)
			}
		}
		d.choosers, d.wishes, d.wanted = append(d.choosers, c), append(d.wishes, wishes), append(d.wanted, wished(own(linked(k))))
	}
	for _, f := range p.drawn() {
		if f.Kind == cellKind && !p.Origins[f.Index].isDrawn() {
			d.drawn = append(d.drawn, make([]float64, d.n)) // it has a stand-in
		} else {
			d.drawn = append(d.drawn, d.cells[f.variable])
		}
	}
	return d
}

// inheritors returns, for each column that repeats a parent's, what copies its cell in a row.
func (g *graph) inheritors(t int) (all []func(row int)) {
	for j, o := range g.Tables[t].Origins {
		if o.From != nil {
			source, cells := g.read(t, *o.From), g.tables[t].cells[cell(j)]
			all = append(all, func(i int) { cells[i] = source.at(i) })
		}
	}
	return all
}

// Rows that break a key or a check are drawn again, for so many rounds at most, or until
// so many have mended none. In the second half of either, any parent will do that keeps the rules.
const mostRounds, fruitlessRounds = 60, 16

// fill draws some rows whose earlier siblings are there, and returns those for which it found no cells.
func (d *drawer) fill(ctx context.Context, pending []int32) ([]int32, error) {
	for round, fruitless := 0, 0; len(pending) > 0 && round < mostRounds && fruitless < fruitlessRounds; round++ {
		var linked, failed []int32
		settle := func(i int32, ok bool) {
			if !ok {
				failed = append(failed, i)
				d.unlink(i)
			}
		}
		err := each(ctx, d.choose, pending, func(i int32, wishes []float64) {
			ok := wishes != nil && d.link(int(i), wishes, 2*round < mostRounds && 2*fruitless < fruitlessRounds)
			settle(i, ok)
			if ok {
				linked = append(linked, i)
			}
		})
		if err != nil {
			return nil, err
		}
		err = each(ctx, d.draw, linked, func(i int32, drawn []float64) {
			if drawn != nil {
				d.store(int(i), drawn)
				d.scatter(int(i))
				d.mend(int(i))
			}
			settle(i, d.guard.admits(int(i), drawn != nil))
		})
		if err != nil {
			return nil, err
		}
		fruitless++
		if len(failed) < len(pending) {
			fruitless = 0
		}
		pending = failed
	}
	return pending, nil
}

// each is [caller.call], or draws nothing for each row if there is no step.
func each(ctx context.Context, c *caller, rows []int32, receive func(row int32, drawn []float64)) error {
	if c != nil {
		return c.call(ctx, rows, receive)
	}
	for _, i := range rows {
		receive(i, []float64{})
	}
	return ctx.Err()
}

// link chooses the parents of a row, and reports whether it has all that it needs.
func (d *drawer) link(i int, wishes []float64, byTraits bool) bool {
	for at, k := range d.Choices {
		c, traits := d.choosers[at], make([]float64, 0, mostTraits)
		for _, wish := range d.wishes[at] {
			if byTraits {
				traits = append(traits, wishes[wish])
			}
		}
		if d.wanted[at] < 0 || wishes[d.wanted[at]] != 0 {
			d.parents[k][i] = c.follow(i, traits, d.previous[i], d.parents[k])
		}
		d.cells[linked(k)][i] = float64(min(d.parents[k][i]+1, 1))
		if d.parents[k][i] < 0 && !c.Optional {
			d.guard.cause, d.guard.full = "no row suits the key "+d.keyName(d.guard.table, k), false
			return false
		}
	}
	return true
}

func (d *drawer) unlink(i int32) {
	for at, k := range d.Choices {
		d.choosers[at].hold(d.parents[k][i], false)
		d.parents[k][i] = -1
	}
}

// store sets all the cells of a row. Until the shard is numbered, the cell of an identifier
// is the row's place, and serial numbers are those of a first shard.
func (d *drawer) store(i int, drawn []float64) {
	for k, v := range drawn {
		d.drawn[k][i] = v
	}
	for j, o := range d.Origins {
		numbered := o.Serial > 0 || d.schema.Columns[j].Kind == table.Identifier
		switch {
		case o.From != nil || o.Blank || o.isDrawn() && !numbered:
		case !numbered:
			d.cells[cell(j)][i] = 0
		case !o.isDrawn() || !math.IsNaN(d.cells[cell(j)][i]):
			d.cells[cell(j)][i] = float64(o.Serial + int64(i))
		}
	}
	for _, r := range d.Runs {
		if d.stays(r, i) {
			d.cells[cell(r.Column)][i] = d.cells[cell(r.Column)][d.previous[i]]
		}
	}
	for _, inherit := range d.inherited {
		inherit(i)
	}
}

// stays reports whether a row has the identifier of the row before.
func (r *rows) stays(found run, i int) bool {
	flags, cells := r.cells[variable{Kind: runKind, Index: found.Column}], r.cells[cell(found.Column)]
	return flags != nil && flags[i] == 1 && r.previous[i] >= 0 && !math.IsNaN(cells[i]+cells[r.previous[i]])
}
