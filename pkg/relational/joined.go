package relational

import (
	"context"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/columns/numbering"
	"github.com/ebb-sampler/ebb/internal/columns/privacy"
	"github.com/ebb-sampler/ebb/internal/lists"
	"github.com/ebb-sampler/ebb/internal/madeup"
	"github.com/ebb-sampler/ebb/internal/splitmix"
	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// Recurs reports whether the subjects of a table have enough rows each for [PrepareJoined].
func Recurs(private *privacy.Table) bool { return len(recurring(private)) > 0 }

// recurring returns the kinds of subject that get a table. The first owns the rows: people
// before others, and otherwise those who have the most rows. Their documents may come next. The rest
// cross them, as doctors do patients.
func recurring(private *privacy.Table) []privacy.Recurrence {
	const leastRows, fewest = 1.2, 10
	f := private.Frame
	var kinds, handlers []privacy.Recurrence
	all := private.Recurrences()
	for _, r := range all {
		text := f.Schema.Columns[r.Columns[0]].Look.Style == madeup.Text
		splits := func(people privacy.Recurrence) bool { // as a birth date with an age does a patient's visits
			return !r.Keyed && people.Keyed && people.People && people.Count >= max(fewest, r.Count/4) && decides(r, people.Of)
		}
		switch {
		case float64(f.Rows) < leastRows*float64(r.Count):
		case r.Handlers && r.Count >= private.MinSubjects:
			handlers = append(handlers, r)
		case !r.Handlers && r.Count >= fewest && (r.People || !text) && !slices.ContainsFunc(all, splits):
			kinds = append(kinds, r)
		}
	}
	if len(kinds) == 0 {
		return nil
	}
	first := slices.IndexFunc(kinds, func(r privacy.Recurrence) bool { return r.People })
	if first < 0 {
		first = 0
		for k := range kinds {
			if decides(kinds[first], kinds[k].Of) {
				first = k
			}
		}
	}
	chosen := kinds[first : first+1 : first+1]
	if k := slices.IndexFunc(kinds, func(r privacy.Recurrence) bool { return isDocument(f, r, chosen[0]) }); k >= 0 {
		chosen = append(chosen, kinds[k])
	}
	for _, r := range slices.Concat(kinds, handlers) {
		if !slices.ContainsFunc(chosen, func(c privacy.Recurrence) bool { return decides(c, r.Of) || decides(r, c.Of) }) {
			chosen = append(chosen, r)
		}
	}
	return chosen
}

// isDocument reports whether some groups of rows each belong to one subject and happen at one
// time, as the lines of an order do. The events of a session do not.
func isDocument(f *table.Frame, groups, subjects privacy.Recurrence) bool {
	if groups.People || groups.Count <= subjects.Count || disagreements(groups, subjects.Of) > 0 {
		return false
	}
	for j, c := range f.Schema.Columns {
		hasTime := c.Kind == table.Date || c.IsNumber() && largest(f.AppendColumn(nil, j)) > 6e8 // as seconds since 1970 are
		if hasTime && disagreements(groups, hashColumn(f, j)) > 0 {
			return false
		}
	}
	return true
}

// decides reports whether nearly all the rows of each subject agree in some values.
func decides[T comparable](r privacy.Recurrence, values []T) bool {
	return 20*disagreements(r, values) <= len(values)-r.Count
}

// disagreements counts the rows whose value is not that of their subject's first row.
func disagreements[T comparable](r privacy.Recurrence, values []T) (n int) {
	first := firstRows(r)
	for i, subject := range r.Of {
		if values[first[subject]] != values[i] {
			n++
		}
	}
	return n
}

// PrepareJoined is [Prepare] for one table whose subjects recur. What is constant for a subject
// becomes the row of a parent. Private is the table as it is protected on its own.
func PrepareJoined(ctx context.Context, name string, f *table.Frame, private *privacy.Table, o Options) (*Draft, error) {
	hashes := make([][]uint64, f.Schema.Width())
	for j := range hashes {
		hashes[j] = hashColumn(f, j)
	}
	db := &database.Database{Catalog: new(database.Catalog)}
	joined, all := database.Table{Name: name}, &database.Rows{Len: f.Rows, Frame: f, Hashes: hashes}
	taken := make([]bool, len(hashes))
	kinds := recurring(private)
	for t, r := range kinds {
		var constant []int
		nested := t == 1 && isDocument(f, r, kinds[0])
		if nested {
			constant = slices.Clone(joined.ForeignKeys[0].Columns)
		}
		for j, h := range hashes {
			identifier := f.Schema.Columns[j].Kind == table.Identifier
			theirs := identifier || !r.Handlers || slices.Contains(r.Traits, j)
			if !taken[j] && theirs && (disagreements(r, h) == 0 || identifier && decides(r, h)) {
				constant, taken[j] = append(constant, j), true
			}
		}
		described, rows := subjectsOf(private.Frame.Schema, all, r, constant)
		if nested { // the rows reach their subject through their document
			inherited := joined.ForeignKeys[0].ParentColumns
			described.ForeignKeys = []database.ForeignKey{{Columns: inherited, ParentColumns: inherited}}
			rows.Parents, joined.ForeignKeys, all.Parents = [][]int32{pick(kinds[0].Of, firstRows(r))}, nil, nil
		}
		db.Tables, db.Rows = append(db.Tables, described), append(db.Rows, rows)
		joined.ForeignKeys = append(joined.ForeignKeys, database.ForeignKey{Parent: t, Columns: constant, ParentColumns: lists.UpTo[int](len(constant))})
		all.Parents = append(all.Parents, r.Of)
	}
	for _, c := range f.Schema.Columns {
		joined.Columns = append(joined.Columns, database.Column{Name: c.Name})
	}
	db.Tables, db.Rows = append(db.Tables, joined), append(db.Rows, all)
	return prepare(ctx, &Model{Catalog: db.Catalog, Joined: true, Header: &table.Schema{Headerless: f.Schema.Headerless, Header: f.Schema.Header}}, db, o)
}

// hashColumn returns [database.Rows].Hashes for a column of a table.
func hashColumn(f *table.Frame, j int) []uint64 {
	hashes := make([]uint64, f.Rows)
	for i := range hashes {
		v := f.At(i, j)
		if f.Schema.Columns[j].Kind == table.Identifier && !math.IsNaN(v) {
			class, _ := f.Class(i, j)
			v = float64(class)
		}
		if !math.IsNaN(v) {
			hashes[i] = splitmix.Next(splitmix.Next(numbering.Key(v)) + uint64(j)) // no column is taken to repeat another
		}
	}
	return hashes
}

// firstRows returns the first row of each subject.
func firstRows(r privacy.Recurrence) (first []int32) {
	for i, subject := range r.Of {
		if int(subject) == len(first) {
			first = append(first, int32(i))
		}
	}
	return first
}

// subjectsOf returns the table of some subjects, with some columns of their first rows. A column
// that protection makes up is an identifier here too, though its cells no longer recur.
func subjectsOf(protected *table.Schema, all *database.Rows, r privacy.Recurrence, columns []int) (database.Table, *database.Rows) {
	first := firstRows(r)
	described, rows := database.Table{Name: protected.Name(r.Columns[0])}, &database.Rows{Len: r.Count}
	schema, cells := new(table.Schema), [][]float64(nil)
	for _, j := range columns {
		c, values := all.Frame.Schema.Columns[j], pick(all.Frame.AppendColumn(nil, j), first)
		if protected.Columns[j].Kind == table.Identifier {
			c = protected.Columns[j]
			for i, v := range values {
				values[i] = float64(i) + float64(0*v) // a blank stays one
			}
		}
		schema.Columns, cells = append(schema.Columns, c), append(cells, values)
		described.Columns, rows.Hashes = append(described.Columns, database.Column{Name: c.Name}), append(rows.Hashes, pick(all.Hashes[j], first))
	}
	if len(columns) > 0 {
		rows.Frame = table.NewFrame(schema, cells)
	}
	return described, rows
}

// validateJoined checks the catalog of one table, whose keys may have no columns.
func (m *Model) validateJoined() error {
	for _, described := range m.Catalog.Tables {
		for _, key := range described.ForeignKeys {
			if !within(key.Parent, len(m.Catalog.Tables)) || !allWithin(key.Columns, len(described.Columns)) {
				return errDamaged
			}
		}
		if len(described.Keys()) > 0 {
			return errDamaged
		}
	}
	if n := len(m.Catalog.Tables); n < 2 || len(m.Catalog.Tables[n-1].ForeignKeys) == 0 {
		return errDamaged
	}
	return nil
}
