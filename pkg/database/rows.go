package database

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strconv"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// ReadRows returns the rows of one table, and the names of its columns. It calls read
// with o, which it extends to ask for the hashes. A table with names and no rows is no error.
// [Database.Link] fills in the parents.
func ReadRows(name string, o table.ReadOptions, read func(table.ReadOptions) (*table.Frame, error)) (*Rows, []string, error) {
	exact := &table.Exact{MaxVerbatim: MaxVerbatim}
	o.Exact = exact
	if advise := o.Advise; advise != nil {
		o.Advise = func(note fmt.Stringer) { advise(advice.Sprintf("%v", qualify(name, advice.Errorf("%s", note)))) }
	}
	frame, err := read(o)
	switch {
	case errors.Is(err, table.ErrEmpty) && exact.Names != nil:
		return &Rows{Hashes: make([][]uint64, len(exact.Names))}, exact.Names, nil
	case err != nil:
		return nil, nil, qualify(name, err)
	case frame.Schema.IsPoints():
		return nil, nil, errors.New("it holds points, and a database holds only tables")
	case exact.Hashes == nil:
		return RowsOf(frame), frame.Schema.Names(), nil
	}
	return &Rows{Len: frame.Rows, Frame: frame, Verbatim: exact.Verbatim, Hashes: exact.Hashes}, exact.Names, nil
}

// qualify makes the options that a message gives for a column of a table say TABLE.COLUMN.
func qualify(name string, message error) error {
	return advice.Restate(message, func(o advice.Option) advice.Option {
		column, err := strconv.Unquote(o.Value)
		switch {
		case o.Field == "Types" && o.Key != nil:
			o.Key = new(name + "." + *o.Key)
		case o.Field == "Drop" && err == nil:
			o.Value = strconv.Quote(name + "." + column)
		}
		return o
	})
}

// RowsOf returns the rows of a frame that was made, not read. Its cells are hashed as they are spelled.
func RowsOf(frame *table.Frame) *Rows {
	r := &Rows{Len: frame.Rows, Hashes: make([][]uint64, frame.Schema.Width())}
	if frame.Rows == 0 {
		return r
	}
	r.Frame = frame
	if frame.Rows <= MaxVerbatim && !slices.ContainsFunc(frame.Schema.Columns, func(c table.Column) bool { return c.Kind == table.Identifier }) {
		r.Verbatim = frame
	}
	for j := range r.Hashes {
		r.Hashes[j] = make([]uint64, frame.Rows)
		for i := range frame.Rows {
			r.Hashes[j][i] = frame.Schema.Columns[j].Hash(frame.At(i, j))
		}
	}
	return r
}

// Key returns a hash of some cells of row i. It is 0 if any of them is blank.
func (r *Rows) Key(columns []int, i int) uint64 {
	key := r.Hashes[columns[0]][i]
	for _, j := range columns[1:] {
		if key == 0 || r.Hashes[j][i] == 0 {
			return 0
		}
		high, low := bits.Mul64(key, 0x9e3779b97f4a7c15)
		key = max(1, (high^low)+r.Hashes[j][i])
	}
	return key
}

// Index returns the first row with each [Rows.Key], and how many rows repeat an earlier one's.
func (r *Rows) Index(columns []int) (first map[uint64]int32, repeats int) {
	first = make(map[uint64]int32, r.Len)
	for i := range r.Len {
		key := r.Key(columns, i)
		if _, seen := first[key]; seen {
			repeats++
		} else if key != 0 {
			first[key] = int32(i)
		}
	}
	return first, repeats
}

// Link fills in the Parents of every table from the hashes. A note, if note is not nil, counts
// the orphans of each key.
func (d *Database) Link(note func(string)) {
	for t, rows := range d.Rows {
		child := &d.Tables[t]
		rows.Parents = make([][]int32, len(child.ForeignKeys))
		for k, key := range child.ForeignKeys {
			first, _ := d.Rows[key.Parent].Index(key.ParentColumns)
			parents := make([]int32, rows.Len)
			for i := range parents {
				parent, ok := first[rows.Key(key.Columns, i)]
				if parents[i] = parent; !ok {
					parents[i] = -1
				}
			}
			rows.Parents[k] = parents
			if orphans := d.Orphans(t, k); orphans > 0 {
				wording.Note(note, "%s names no row of %s in %s of %d", child.Spell(key.Columns), d.Tables[key.Parent].Name, wording.Count(orphans, "row"), rows.Len)
			}
		}
	}
}

// Orphans counts the rows of table t whose foreign key k is not blank, and names no row.
func (d *Database) Orphans(t, k int) (orphans int) {
	for i, parent := range d.Rows[t].Parents[k] {
		if parent < 0 && d.Rows[t].Key(d.Tables[t].ForeignKeys[k].Columns, i) != 0 {
			orphans++
		}
	}
	return orphans
}
