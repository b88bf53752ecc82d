package sqlite

import (
	"context"
	"errors"
	"os"

	"github.com/ebb-sampler/ebb/internal/atomicfile"
	"github.com/ebb-sampler/ebb/pkg/database/internal/sqldb"
	"github.com/ebb-sampler/ebb/pkg/database/sqlite/internal/btree"
	"github.com/ebb-sampler/ebb/pkg/database/sqlite/internal/runs"
)

// A bulk load writes the pages of a new file itself, between two connections. The first has
// made the empty tables and indexes. The second checks the rows, and fills the indexes that
// are not of whole numbers.
type bulk struct {
	file    *btree.File
	scratch *atomicfile.File // which is never committed
	spill   *os.File
	tables  []*bulkTable
}

// startBulk commits the schema and closes the connection.
func startBulk(ctx context.Context, db *conn, p *sqldb.Plan, file *atomicfile.File, path string) (b *bulk, err error) {
	b = &bulk{}
	if b.scratch, err = atomicfile.Create(path); err != nil {
		return b, err
	}
	if b.spill, err = os.OpenFile(b.scratch.Partial(), os.O_RDWR, 0); err != nil {
		return b, err
	}
	store := runs.NewStore(b.spill)
	for _, target := range p.Targets {
		t, err := newBulkTable(ctx, db, target, store)
		if err != nil {
			return b, err
		}
		b.tables = append(b.tables, t)
	}
	if err := errors.Join(db.Exec(ctx, "COMMIT"), db.Close()); err != nil {
		return b, err
	}
	if b.file, err = btree.Open(file.Partial()); err != nil {
		return b, err
	}
	for _, t := range b.tables {
		t.tree = b.file.Table(t.root)
	}
	return b, nil
}

// seal writes the rest of the pages, after which SQLite can open the file.
func (b *bulk) seal(ctx context.Context) error {
	for _, t := range b.tables {
		t.tree.Finish()
		for _, index := range t.indexes {
			if err := index.fill(ctx, b.file); err != nil {
				return t.Explain(err)
			}
		}
	}
	return b.close()
}

func (b *bulk) close() (err error) {
	if b.file != nil {
		err = b.file.Close()
	}
	if b.scratch != nil {
		_ = b.spill.Close()
		b.scratch.Discard()
	}
	b.file, b.scratch = nil, nil
	return err
}

// hasParents reports whether it is plain that each foreign key of table i names a row: the
// parent's numbers have no gap, and the key's lie among them.
func (b *bulk) hasParents(i int) bool {
	t := b.tables[i]
	for _, fk := range t.Source.ForeignKeys {
		parent, own := b.tables[fk.Parent], t.wholes[fk.Columns[0]]
		if t.rows == 0 {
			break
		} else if own == nil || len(fk.Columns) > 1 || fk.ParentColumns[0] != parent.rowID || parent.wholes[parent.rowID] == nil {
			return false
		}
		keys := parent.wholes[parent.rowID]
		if own.least <= own.most && (keys.most-keys.least+1 != parent.rows || own.least < keys.least || own.most > keys.most) {
			return false
		}
	}
	return true
}
