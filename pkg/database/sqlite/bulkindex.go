package sqlite

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/ebb-sampler/ebb/pkg/database/internal/sqldb"
	"github.com/ebb-sampler/ebb/pkg/database/sqlite/internal/btree"
	"github.com/ebb-sampler/ebb/pkg/database/sqlite/internal/runs"
)

// A bulkIndex is an index of whole numbers in rising order. An entry has its columns, and then the number of its row.
type bulkIndex struct {
	name    string // for messages
	root    uint32
	unique  bool
	columns []int
	entries *runs.Sorter
}

// findIndexes asks SQLite what indexes it has made for the table.
func (t *bulkTable) findIndexes(ctx context.Context, db *conn, store *runs.Store) error {
	list, err := sqldb.Strings(ctx, db, `
		SELECT l.name, rootpage, "unique", partial OR EXISTS (SELECT 1 FROM pragma_index_xinfo(l.name) WHERE "desc" OR "key" AND cid < 0)
		FROM pragma_index_list($1) l JOIN sqlite_schema s ON s.name = l.name AND s.type = 'index' ORDER BY rootpage`, t.Source.Name)
	if err != nil {
		return err
	}
	for _, row := range list {
		columns, err := readPlaces(ctx, db, t.Source, indexColumnsQuery, row[0])
		if err != nil {
			return err
		}
		if row[3] == "1" || len(columns) >= btree.MaxEntryColumns || slices.ContainsFunc(columns, func(j int) bool { return t.wholes[j] == nil }) {
			t.others = append(t.others, row[0])
			continue
		}
		root, _ := strconv.ParseUint(row[1], 10, 32)
		t.indexes = append(t.indexes, &bulkIndex{t.Source.Spell(columns), uint32(root), row[2] == "1", columns, store.NewSorter(len(columns) + 1)})
	}
	return nil
}

// add takes the whole numbers of some rows, by column, and the rows' own numbers.
func (x *bulkIndex) add(wholes [][]int64, numbers []int64) error {
	var columns [][]int64
	for _, j := range x.columns {
		columns = append(columns, wholes[j])
	}
	return x.entries.Add(append(columns, numbers))
}

func (x *bulkIndex) fill(ctx context.Context, file *btree.File) error {
	tree, last, entries := file.Index(x.root), make([]int64, len(x.columns)), 0
	var record btree.Record
	err := x.entries.Merge(func(entry []int64) error {
		if key := entry[:len(last)]; x.unique {
			if entries > 0 && slices.Equal(key, last) && !slices.Contains(key, runs.Null) {
				return fmt.Errorf("UNIQUE constraint failed: %s", x.name)
			}
			copy(last, key)
		}
		record.Reset()
		for _, n := range entry {
			if n == runs.Null {
				record.Null()
			} else {
				record.Int(n)
			}
		}
		tree.AddEntry(&record)
		if entries++; entries%(1<<16) == 0 {
			return ctx.Err()
		}
		return nil
	})
	tree.Finish()
	return err
}
