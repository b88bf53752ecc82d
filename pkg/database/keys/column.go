package keys

import (
	"slices"
	"strings"

	"github.com/ebb-sampler/ebb/internal/madeup"
	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// A sheet is a table under study.
type sheet struct {
	*database.Table
	rows    *database.Rows
	place   int
	name    name
	columns []*column // that could be part of a key
	own     *column   // that seems to name its rows, if any
}

// A column sums up the cells of one.
type column struct {
	*table.Column
	of     *sheet
	place  int
	name   name
	hashes []uint64

	distinct []uint64 // sorted, so the first are a sample
	filled   int
	alike    float64 // the chance that two of its cells are equal
	numbers  []int64 // sorted, if every cell is a whole number
	claim    claim
}

// A claim is how surely a column names the rows of its own table.
type claim int

const (
	noClaim  claim = iota
	possible       // if another table refers to it
	likely
	certain
)

func newSheet(d *database.Database, t int) *sheet {
	s := &sheet{Table: &d.Tables[t], rows: d.Rows[t], place: t, name: tableName(d.Tables[t].Name)}
	if s.rows.Frame == nil {
		return s
	}
	for j := range s.Columns {
		c := &column{Column: &s.rows.Frame.Schema.Columns[j], of: s, place: j, name: columnName(s.Columns[j].Name), hashes: s.rows.Hashes[j]}
		if c.Kind == table.Duration || c.Kind == table.Boolean && !c.name.key || c.Prefix+c.Suffix != "" {
			continue
		}
		if c.count(); c.filled > 0 && (c.Kind != table.Real || c.numbers != nil) {
			s.columns = append(s.columns, c)
		}
	}
	return s
}

func (c *column) count() {
	sorted := slices.DeleteFunc(slices.Clone(c.hashes), func(h uint64) bool { return h == 0 })
	slices.Sort(sorted)
	c.filled = len(sorted)
	for i, run := 0, 0; i < len(sorted); i++ {
		if run++; i+1 == len(sorted) || sorted[i+1] != sorted[i] {
			share := float64(run) / float64(c.filled)
			c.alike, run = c.alike+float64(share*share), 0
		}
	}
	c.distinct = slices.Clone(slices.Compact(sorted))
	for _, h := range c.distinct {
		n, whole := table.WholeOf(h)
		if !whole {
			c.numbers = nil
			return
		}
		c.numbers = append(c.numbers, n)
	}
	slices.Sort(c.numbers)
}

func (c *column) has(hash uint64) bool {
	_, found := slices.BinarySearch(c.distinct, hash)
	return found
}

func (c *column) unique() bool { return len(c.distinct) == c.filled }

// identifies reports whether every row has a value of its own. A few may repeat under a name that leaves no doubt.
func (c *column) identifies() bool {
	return c.filled == c.of.rows.Len && (c.unique() || c.namesOwnTable() && 100*len(c.distinct) >= 99*c.filled)
}

func (c *column) namesOwnTable() bool {
	return c.name.keyed() && (len(c.name.stem) == 0 || sameThing(c.name.stem, c.of.name.stem))
}

// isRun reports whether the values are whole numbers with few gaps, as a counter issues them.
func (c *column) isRun() bool {
	n := len(c.numbers)
	return n > 0 && 10*int64(n) > 9*(c.numbers[n-1]-c.numbers[0])
}

// isIssued reports whether the values look like those of which no two people or things have the same.
func (c *column) isIssued() bool {
	if c.Look.Style == madeup.Key { // which single words have too
		return c.Numeric || !c.name.isWords() && (strings.Contains(c.Look.Shape, "#") || !strings.ContainsAny(c.Look.Shape, "?*"))
	}
	return slices.Contains([]madeup.Style{madeup.UUID, madeup.Hash, madeup.Email, madeup.Username, madeup.IBAN}, c.Look.Style)
}

// findClaim weighs the column as its table's own key.
func (c *column) findClaim(all []*sheet) claim {
	first := c.place == 0
	foreign := slices.ContainsFunc(all, func(s *sheet) bool { return s != c.of && c.name.endsWith(s.name.stem) })
	switch {
	case slices.Equal(c.of.PrimaryKey, []int{c.place}):
		return certain
	case len(c.of.PrimaryKey) > 0 || !c.identifies():
		return noClaim
	case c.namesOwnTable() && (c.name.key || first):
		return certain
	case foreign && c.name.keyed():
		return noClaim
	case c.Kind == table.Date && !c.name.key:
		return noClaim
	case first && (c.name.keyed() || c.isIssued() || c.isRun() && c.numbers[0] <= 1 && c.filled > 2 && !c.name.measures()):
		return likely
	case c.name.key && c.name.endsWith(c.of.name.stem[len(c.of.name.stem)-1:]):
		return likely
	case first, c.name.keyed(), c.isIssued():
		return possible
	}
	return noClaim
}
