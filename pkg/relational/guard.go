package relational

import (
	"math"
	"slices"
	"strconv"

	"github.com/ebb-sampler/ebb/internal/columns/numbering"
	"github.com/ebb-sampler/ebb/internal/splitmix"
)

// A guard admits the new rows of a table that keep what its catalog declares.
type guard struct {
	*plan
	*rows
	table int
	full  bool   // the last refusal was by a key that holds across shards
	cause string // of the last refusal

	cells   [][]float64 // by column
	row     []float64
	notNull []int
	keys    []*uniqueKey
}

// A uniqueKey holds a hash of each row that was admitted. Rows that collide are drawn again.
type uniqueKey struct {
	columns []int
	name    string
	global  bool
	seen    map[uint64]struct{}
}

// uniqueKeys returns the keys of a table that new rows could break. A key that has no
// column of a new parent's key can be broken by the rows of any other shard.
func (m *Model) uniqueKeys(t int) (local, global []*uniqueKey) {
	p, described := m.Tables[t], &m.Catalog.Tables[t]
	for _, columns := range described.Keys() {
		if m.keeper(t, columns) >= 0 || slices.ContainsFunc(columns, func(j int) bool { return m.isLate(t, j) }) {
			continue
		}
		key := &uniqueKey{columns: columns, name: m.columnNames(t, columns), seen: map[uint64]struct{}{}}
		isLocal := slices.ContainsFunc(p.early(), func(k int) bool {
			return m.Tables[m.key(t, k).Parent].Copy == nil && isSubset(m.key(t, k).Columns, columns)
		})
		if isLocal {
			local = append(local, key)
		} else if !described.Inferred || slices.ContainsFunc(columns, func(j int) bool { return m.isNamed(t, j) }) {
			key.global, global = true, append(global, key)
		}
	}
	return local, global
}

func (s *shard) newGuard(t int) *guard {
	p := s.Tables[t]
	local, _ := s.uniqueKeys(t)
	g := &guard{plan: p, rows: s.tables[t], table: t, row: make([]float64, len(p.Origins)), keys: append(local, s.globalKeys[t]...)}
	for j, c := range s.Catalog.Tables[t].Columns {
		g.cells = append(g.cells, s.tables[t].cells[cell(j)])
		if c.NotNull && !s.isLate(t, j) {
			g.notNull = append(g.notNull, j)
		}
	}
	return g
}

// admits reports whether a row may stay, and then holds its keys.
func (g *guard) admits(i int, drawn bool) bool {
	if !drawn {
		g.cause, g.full = "no cells keep its rules", false
		return false
	}
	for _, r := range g.Runs {
		if g.stays(r, i) && slices.ContainsFunc(r.Constant, func(j int) bool { return numbering.Key(g.cells[j][i]) != numbering.Key(g.cells[j][g.previous[i]]) }) {
			g.rows.cells[variable{Kind: runKind, Index: r.Column}][i] = 0 // a new run begins
			g.cells[r.Column][i] = float64(i)
		}
	}
	if cause := g.fault(i); cause != "" {
		g.cause = cause
		return false
	}
	for _, key := range g.keys {
		if h, filled := key.hash(g.row); filled {
			key.seen[h] = struct{}{}
		}
	}
	return true
}

// fault says what a row breaks, if anything.
func (g *guard) fault(i int) string {
	for j, cells := range g.cells {
		g.row[j] = cells[i]
	}
	g.full = false
	for _, j := range g.notNull {
		if math.IsNaN(g.row[j]) {
			return "column " + strconv.Quote(g.schema.Columns[j].Name) + " cannot be blank"
		}
	}
	for _, check := range g.checks {
		if !check.Holds(g.schema, g.row) {
			return "no cells keep the check " + check.text
		}
	}
	for _, key := range g.keys {
		h, filled := key.hash(g.row)
		if _, seen := key.seen[h]; seen && filled {
			g.full = key.global
			return "no more rows keep " + key.name + " unique"
		}
	}
	return ""
}

// hash returns that of a row's key, and whether the key has no blank.
func (k *uniqueKey) hash(row []float64) (h uint64, filled bool) {
	for _, j := range k.columns {
		if math.IsNaN(row[j]) {
			return 0, false
		}
		h = splitmix.Next(h + numbering.Key(row[j]))
	}
	return h, true
}
