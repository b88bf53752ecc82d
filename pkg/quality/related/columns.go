package related

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// findCopies marks the small references that B has as A does. They hold no people, others refer
// to them, and their own parents are copies too.
func (s *study) findCopies() error {
	s.copies = make([]bool, len(s.Tables))
	for _, name := range s.Public {
		if s.Index(name) < 0 {
			return advice.Errorf("%s: there is no table %q", advice.Field("Public"), name)
		}
	}
	for changed := true; changed; {
		changed = false
		for t := range s.Tables {
			if !s.copies[t] && (slices.Contains(s.Public, s.Tables[t].Name) || s.isReference(t)) && s.isSame(t) {
				s.copies[t], changed = true, true
			}
		}
	}
	return nil
}

func (s *study) isReference(t int) bool {
	refers := func(child database.Table) bool {
		return slices.ContainsFunc(child.ForeignKeys, func(key database.ForeignKey) bool { return key.Parent == t })
	}
	return s.sides[0].Rows[t].Len <= database.MaxVerbatim && !s.sides[0].HoldsPeople(t) && slices.ContainsFunc(s.Tables, refers) &&
		!slices.ContainsFunc(s.Tables[t].ForeignKeys, func(key database.ForeignKey) bool { return key.Parent != t && !s.copies[key.Parent] })
}

// isSame reports whether both sides have the same rows, but for a few that another format may spell otherwise.
func (s *study) isSame(t int) bool {
	n, left := s.sides[0].Rows[t].Len, map[uint64]int{}
	if n == 0 || s.sides[1].Rows[t].Len != n {
		return false
	}
	same := 0
	for side, d := range s.sides {
		for i := range n {
			row := uint64(0)
			for _, hashes := range d.Rows[t].Hashes {
				row = 0x9e3779b97f4a7c15*row + hashes[i]
			}
			if left[row] += 1 - 2*side; side == 1 && left[row] >= 0 {
				same++
			}
		}
	}
	return 10*same >= 9*n
}

// A column is one that is compared.
type column struct {
	table.Column
	at func(row int) float64
}

// edits returns what stands for a table's foreign keys, each in the place of its first column: the
// parent if that is a copy, or else whether there is one.
func (s *study) edits(side, t int) (edits []table.Edit) {
	rows := s.sides[side].Rows[t]
	for k, key := range s.Tables[t].ForeignKeys {
		e := table.Edit{Index: key.Columns[0], Cells: make([]float64, rows.Len)}
		e.Column = table.Column{Name: s.Tables[t].Columns[e.Index].Name, Kind: table.Category, Levels: []string{"filled"}}
		var place map[uint64]int32
		if s.copies[key.Parent] && s.sides[0].Rows[key.Parent].Len <= table.MaxLevels {
			place, _ = s.sides[0].Rows[key.Parent].Index(key.ParentColumns)
			e.Column.Levels = s.labels(key)
		} else if !s.isOptional(t, k) || slices.ContainsFunc(edits, func(other table.Edit) bool { return other.Index == e.Index }) {
			continue
		}
		for i := range e.Cells {
			hash := rows.Key(key.Columns, i)
			level, found := place[hash]
			if e.Cells[i] = float64(level); hash == 0 || place != nil && !found {
				e.Cells[i] = math.NaN()
			}
		}
		edits = append(edits, e)
	}
	return edits
}

func (s *study) isOptional(t, k int) bool {
	return slices.ContainsFunc(s.sides[:], func(d *database.Database) bool {
		return slices.ContainsFunc(s.Tables[t].ForeignKeys[k].Columns, func(j int) bool { return slices.Contains(d.Rows[t].Hashes[j], 0) })
	})
}

// labels spells the key of each row of a parent.
func (s *study) labels(key database.ForeignKey) []string {
	rows := s.sides[0].Rows[key.Parent]
	labels := make([]string, rows.Len)
	for i := range labels {
		labels[i] = "row " + strconv.Itoa(i+1)
		if f := rows.Verbatim; f != nil && rows.Key(key.ParentColumns, i) != 0 {
			var cells []string
			for _, j := range key.ParentColumns {
				cells = append(cells, f.Schema.Columns[j].Format(f.At(i, j)))
			}
			labels[i] = strings.Join(cells, ",")
		}
	}
	return labels
}

// own returns a table without the columns that only name rows. A key that is a text stays, as it may give a row away.
func (s *study) own(side, t int) *table.Frame {
	described, edits := &s.Tables[t], s.edits(side, t)
	var kept []int
	for j, c := range s.sides[0].Rows[t].Frame.Schema.Columns {
		isText := c.Kind == table.Identifier && !c.Numeric && slices.Equal(described.PrimaryKey, []int{j})
		if !described.NamesRows(j) || isText || slices.ContainsFunc(edits, func(e table.Edit) bool { return e.Index == j }) {
			kept = append(kept, j)
		}
	}
	return s.sides[side].Rows[t].Frame.Edit(edits).Select(kept)
}

// learnt returns the own columns of a table that are no identifiers, named TABLE.COLUMN.
func (s *study) learnt(side, t int) (columns []column) {
	reference, f := s.own(0, t), s.own(side, t)
	for j, c := range f.Schema.Columns {
		if real := &reference.Schema.Columns[j]; real.Kind != table.Identifier {
			c.Name = s.Tables[t].Name + "." + real.Name
			columns = append(columns, column{c, func(i int) float64 { return f.At(i, j) }})
		}
	}
	return columns
}

// frameOf returns so many rows of some columns.
func frameOf(columns []column, rows int) *table.Frame {
	schema, cells := &table.Schema{}, make([][]float64, len(columns))
	for j, c := range columns {
		schema.Columns, cells[j] = append(schema.Columns, c.Column), make([]float64, rows)
		for i := range rows {
			cells[j][i] = c.at(i)
		}
	}
	return table.NewFrame(schema, cells)
}
