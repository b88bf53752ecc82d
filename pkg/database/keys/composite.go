package keys

import (
	"slices"

	"github.com/ebb-sampler/ebb/internal/lexicon"
	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// Columns are a key if no rows agree in them, where chance would make so many pairs agree.
const manyPairs = 10

// pairs returns the number of pairs among n rows.
func pairs(n int) float64 { return float64(n) * float64(n-1) / 2 }

func (s *sheet) findUniqueColumns(all []*sheet) {
	const enough = 20 // rows, to tell a rule from luck
	for _, c := range s.columns {
		key := c.foreignKey()
		switch {
		case !c.unique():
		case key != nil:
			parents := all[key.Parent].rows.Len
			if key.Parent != s.place && pairs(c.filled) >= float64(min(manyPairs, parents)*parents)/2 || c.place == 0 && c.claim >= likely {
				s.addKey(c)
			}
		case c.filled >= enough && lexicon.Read(c.Name).Role != lexicon.Postcode && (c.name.key || c.isIssued() || c.namesOwnTable()):
			s.addKey(c)
		}
	}
}

// findCompositeKeys looks for a foreign key that is unique with one more column, or else with two.
func (s *sheet) findCompositeKeys() {
	const most, fewLines = 12, 100 // columns to combine; different numbers of lines
	var parts []*column
	for _, c := range s.columns {
		varies := len(c.distinct) > 1 && !c.unique() && c.filled == s.rows.Len
		counts := c.isRun() || c.Kind == table.Integer && len(c.distinct) <= fewLines
		if varies && len(parts) < most && (c.refers() || c.name.keyed() || c.Kind == table.Date || c.Kind == table.Category || counts) {
			parts = append(parts, c)
		}
	}
	leads := func(c *column) bool { return c.refers() || c.name.key }
	found := false
	for k, a := range parts {
		for _, b := range parts[k+1:] {
			if (leads(a) || leads(b)) && s.isKey(a, b) && (!found || a.refers() && b.refers()) {
				s.addKey(a, b)
				found = true
			}
		}
	}
	for k := 0; k < len(parts) && !found && len(s.PrimaryKey) == 0; k++ {
		for m, b := range parts[k+1:] {
			for _, c := range parts[k+m+2:] {
				if a := parts[k]; !found && (leads(a) || leads(b) || leads(c)) && s.isKey(a, b, c) {
					s.addKey(a, b, c)
					found = true
				}
			}
		}
	}
}

// isKey reports whether no two rows agree in some columns, and not by luck.
func (s *sheet) isKey(columns ...*column) bool {
	if s.agreeing(columns, true) > 0 {
		return false
	}
	a, b := columns[0], columns[1]
	if len(columns) == 2 && len(s.PrimaryKey) == 0 && (a.refers() && b.refers() && len(s.Columns) <= 3 || b.numbersLinesOf(a) || a.numbersLinesOf(b)) {
		return true
	}
	for k, c := range columns {
		if float64(s.agreeing(slices.Delete(slices.Clone(columns), k, k+1), false))*c.alike < manyPairs {
			return false
		}
	}
	return true
}

// agreeing counts the pairs of rows that agree in some columns, or stops at the first.
func (s *sheet) agreeing(columns []*column, stop bool) (count int) {
	places := make([]int, len(columns))
	for k, c := range columns {
		places[k] = c.place
	}
	seen := map[uint64]int{}
	for i := 0; i < s.rows.Len && (count == 0 || !stop); i++ {
		key := s.rows.Key(places, i)
		count += seen[key]
		seen[key]++
	}
	return count
}

// numbersLinesOf reports whether a column counts the rows of each value of another, from its least number.
func (c *column) numbersLinesOf(parent *column) bool {
	if !c.isRun() || c.numbers[0] > 1 || c.refers() || !parent.refers() {
		return false
	}
	lines := map[uint64]int64{}
	for _, hash := range parent.hashes {
		lines[hash]++
	}
	for i, hash := range c.hashes {
		if n, _ := table.WholeOf(hash); n-c.numbers[0] >= lines[parent.hashes[i]] {
			return false
		}
	}
	return true
}

// findCompositeForeignKeys links the columns that have the names of another table's composite primary key.
// The link replaces those that follow from it.
func (s *sheet) findCompositeForeignKeys(all []*sheet) {
	for _, parent := range all {
		columns := s.namesakes(parent)
		if len(columns) < 2 || parent == s || !s.refersTo(parent, columns) {
			continue
		}
		s.ForeignKeys = slices.DeleteFunc(s.ForeignKeys, func(key database.ForeignKey) bool {
			at := slices.Index(columns, key.Columns[0])
			return key.Inferred && len(key.Columns) == 1 && at >= 0 && slices.ContainsFunc(parent.ForeignKeys, func(above database.ForeignKey) bool {
				return above.Parent == key.Parent && slices.Contains(above.Columns, parent.PrimaryKey[at])
			})
		})
		s.ForeignKeys = append(s.ForeignKeys, database.ForeignKey{Columns: columns, Parent: parent.place, ParentColumns: parent.PrimaryKey, Inferred: true})
	}
}

// namesakes returns the columns with the names of a parent's primary key, if there are all of them and they are free.
func (s *sheet) namesakes(parent *sheet) (columns []int) {
	for _, j := range parent.PrimaryKey {
		n := columnName(parent.Columns[j].Name)
		at := slices.IndexFunc(s.columns, func(c *column) bool { return c.name.words == n.words })
		if at < 0 && n.key && len(n.stem) > 0 { // l_partkey is ps_partkey
			at = slices.IndexFunc(s.columns, func(c *column) bool { return c.name.key && c.name.last() == n.last() })
		}
		if at < 0 {
			return nil
		}
		j = s.columns[at].place
		if slices.ContainsFunc(s.ForeignKeys, func(key database.ForeignKey) bool {
			return slices.Contains(key.Columns, j) && (!key.Inferred || len(key.Columns) > 1)
		}) {
			return nil
		}
		columns = append(columns, j)
	}
	return columns
}

// refersTo reports whether nearly every row is found in the parent, where that is no matter of course.
func (s *sheet) refersTo(parent *sheet, columns []int) bool {
	rowOf, _ := parent.rows.Index(parent.PrimaryKey)
	own, repeats := s.rows.Index(columns)
	found := 0
	for key := range own {
		if _, ok := rowOf[key]; ok {
			found++
		}
	}
	twins := repeats == 0 && len(own) == len(rowOf) && s.place < parent.place // then the other refers to this one
	return found > 0 && 20*found >= 19*len(own) && len(own) <= len(rowOf) && !twins
}
