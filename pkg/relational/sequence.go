package relational

import (
	"cmp"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/columns/rules"
	"github.com/ebb-sampler/ebb/internal/lists"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// placeRows finds whether the rows of an owner follow each other, and puts the real ones in order.
func (l *learner) placeRows(t int) {
	p, r := l.Tables[t], l.tables[t]
	if p.Owner < 0 {
		return
	}
	families := byParent(r.parents[p.Owner], l.tables[l.key(t, p.Owner).Parent].n)
	best := 0.0
	for j := range p.Origins {
		if score := l.timeliness(t, j, families); score > best {
			p.Time, best = j, score
		}
	}
	r.set(variable{Kind: positionKind}, whole, slices.Repeat([]float64{1}, r.n))
	r.set(variable{Kind: remainingKind}, whole, make([]float64, r.n))
	for _, siblings := range families {
		if times := r.cells[cell(p.Time)]; p.Time >= 0 {
			slices.SortStableFunc(siblings, func(a, b int32) int { return cmp.Compare(-times[b], -times[a]) }) // blanks come last
		}
		r.place(siblings, p.Time >= 0)
	}
	l.findRuns(t)
}

// timeliness scores a column as the one by which siblings follow each other, with 0 for one that
// is not. Dates lead. A number must be a year, or be a key among siblings, or rise as they are stored.
func (l *learner) timeliness(t, j int, families [][]int32) float64 {
	c, cells := l.tables[t].columns[cell(j)], l.tables[t].cells[cell(j)]
	if !l.Tables[t].Origins[j].isDrawn() || !c.IsNumber() && c.Kind != table.Date || c.Step() == 0 {
		return 0
	}
	if slices.Contains(l.columnsOf(t, l.Times), c.Name) {
		return math.Inf(1)
	}
	var up, down float64
	for _, siblings := range families {
		for k := 1; k < len(siblings); k++ {
			if gap := cells[siblings[k]] - cells[siblings[k-1]]; gap > 0 {
				up++
			} else if gap < 0 {
				down++
			}
		}
	}
	rising, filled := up/(up+down), float64(len(lists.SortedFilled(cells)))/float64(len(cells))
	numbers := slices.ContainsFunc(l.Catalog.Tables[t].Keys(), func(key []int) bool {
		return slices.Contains(key, j) && isSubset(key, append(slices.Clone(l.key(t, l.Tables[t].Owner).Columns), j))
	})
	switch {
	case up+down == 0 || filled < 0.95:
		return 0
	case c.Kind == table.Date:
		return 3 + max(rising, 1-rising) + filled
	case rules.AreYears(c, cells):
		return 2 + rising
	case numbers && c.Kind == table.Integer, rising >= 0.99 && up >= 30:
		return 1 + rising
	}
	return 0
}

// findRuns finds the identifiers that often stay from one row to the next.
func (l *learner) findRuns(t int) {
	p, r, hashes := l.Tables[t], l.tables[t], l.source.Rows[t].Hashes
	for j := range p.Origins {
		if !p.Origins[j].isDrawn() || r.columns[cell(j)].Kind != table.Identifier {
			continue
		}
		stays, staying := make([]float64, r.n), []int(nil)
		for i, before := range r.previous {
			if before >= 0 && hashes[j][i] != 0 && hashes[j][i] == hashes[j][before] {
				stays[i], staying = 1, append(staying, i)
			}
		}
		if 20*len(staying) < r.n || len(staying) < 20 {
			continue
		}
		found := run{Column: j}
		for other, h := range hashes {
			changes := func(i int) bool { return h[i] != h[r.previous[i]] }
			if p.Origins[other].isDrawn() && r.columns[cell(other)].Kind != table.Identifier && !slices.ContainsFunc(staying, changes) {
				found.Constant = append(found.Constant, other)
			}
		}
		p.Runs = append(p.Runs, found)
		r.set(variable{Kind: runKind, Index: j}, truth, stays)
	}
}

// The columns that spell counts, and facts.
var (
	whole = &table.Column{Kind: table.Integer}
	truth = &table.Column{Kind: table.Boolean, Levels: []string{"false", "true"}}
)
