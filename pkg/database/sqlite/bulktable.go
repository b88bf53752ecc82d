package sqlite

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ebb-sampler/ebb/internal/lists"
	"github.com/ebb-sampler/ebb/pkg/database/internal/sqldb"
	"github.com/ebb-sampler/ebb/pkg/database/internal/sqltext"
	"github.com/ebb-sampler/ebb/pkg/database/sqlite/internal/btree"
	"github.com/ebb-sampler/ebb/pkg/database/sqlite/internal/runs"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// A bulkTable is one table of a [bulk] load.
type bulkTable struct {
	*sqldb.Target
	fields  []field
	rowID   int // its place, or −1 if the rows are numbered as they come
	root    uint32
	tree    *btree.Tree
	indexes []*bulkIndex
	others  []string // the names of the indexes that are left to SQLite

	rows   int64
	last   int64         // the number of the last row
	wholes map[int]*span // of each column of whole numbers, by its place
}

type span struct{ least, most int64 }

func newBulkTable(ctx context.Context, db *conn, target *sqldb.Target, store *runs.Store) (*bulkTable, error) {
	t := &bulkTable{Target: target, fields: newFields(target), rowID: rowID(target.Source.PrimaryKey, target.Columns), wholes: map[int]*span{}}
	for _, f := range t.fields {
		if f.isWhole() {
			t.wholes[f.Place] = &span{math.MaxInt64, math.MinInt64}
		}
	}
	root, err := sqldb.Count(ctx, db, "SELECT rootpage FROM sqlite_schema WHERE name = $1 AND type = 'table'", t.Source.Name)
	if err != nil {
		return nil, err
	}
	t.root = uint32(root)
	return t, t.findIndexes(ctx, db, store)
}

// inOrder returns rows in the order of their numbers, or nil if those do not all follow the earlier ones.
func (t *bulkTable) inOrder(rows *table.Frame) *table.Frame {
	if t.rowID < 0 || rows.Rows == 0 {
		return rows
	}
	rises := func() bool {
		before := math.Inf(-1)
		if t.rows > 0 {
			before = float64(t.last)
		}
		for i := range rows.Rows {
			if v := rows.At(i, t.rowID); v > before {
				before = v
			} else {
				return false
			}
		}
		return true
	}
	if t.wholes[t.rowID] == nil {
		return nil
	} else if rises() {
		return rows
	}
	order := lists.UpTo[int](rows.Rows)
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(rows.At(a, t.rowID), rows.At(b, t.rowID)) })
	if rows = rows.Pick(order); rises() {
		return rows
	}
	return nil
}

// add takes rows that are in order.
func (t *bulkTable) add(rows *table.Frame) error {
	wholes := make([][]int64, len(t.Columns))
	for j, s := range t.wholes {
		wholes[j] = s.gather(rows, j)
	}
	numbers := make([]int64, rows.Rows)
	var record btree.Record
	for i := range numbers {
		record.Reset()
		t.rows++
		t.last = t.rows
		for k := range t.fields {
			switch f := &t.fields[k]; {
			case f.Place == t.rowID:
				t.last = wholes[f.Place][i]
				record.Null()
			case wholes[f.Place] != nil && wholes[f.Place][i] != runs.Null:
				record.Int(wholes[f.Place][i])
			default:
				if filled := f.store(&record, rows.At(i, f.Place)); !filled && f.Column.NotNull {
					return fmt.Errorf("NOT NULL constraint failed: %s.%s", t.Source.Name, f.Column.Name)
				}
			}
		}
		numbers[i] = t.last
		t.tree.AddRow(t.last, &record)
	}
	for _, index := range t.indexes {
		if err := index.add(wholes, numbers); err != nil {
			return err
		}
	}
	return nil
}

// gather returns a column of whole numbers, and widens the span to them.
func (s *span) gather(rows *table.Frame, j int) []int64 {
	column := make([]int64, rows.Rows)
	for i := range column {
		column[i] = runs.Null
		if v := rows.At(i, j); !math.IsNaN(v) {
			column[i], s.least, s.most = int64(v), min(s.least, int64(v)), max(s.most, int64(v))
		}
	}
	return column
}

// complete has SQLite do for the rows what it would have done if they had been inserted.
func (t *bulkTable) complete(ctx context.Context, db *conn, checks []string) error {
	if t.rows == 0 {
		return nil
	}
	for _, c := range t.Columns {
		if c.Generated != "" && c.NotNull {
			checks = append(slices.Clip(checks), sqltext.Quote(c.Name)+" IS NOT NULL")
		}
	}
	if len(checks) > 0 {
		var cases strings.Builder
		for _, check := range checks {
			cases.WriteString(" WHEN NOT (" + check + ") THEN " + sqltext.Literal(check))
		}
		query := "SELECT b FROM (SELECT CASE" + cases.String() + " END AS b FROM " + t.SQL + ") WHERE b IS NOT NULL LIMIT 1"
		if broken, err := sqldb.Value(ctx, db, query); err != nil || broken != "" {
			return cmp.Or(err, fmt.Errorf("CHECK constraint failed: %s", broken))
		}
	}
	for _, name := range t.others {
		if err := db.Exec(ctx, "REINDEX main."+sqltext.Quote(name)); err != nil {
			return err
		}
	}
	if t.rowID >= 0 && t.Columns[t.rowID].Autoincrement {
		return db.Exec(ctx, fmt.Sprintf("INSERT INTO sqlite_sequence VALUES (%s, %d)", sqltext.Literal(t.Source.Name), max(0, t.last)))
	}
	return nil
}
