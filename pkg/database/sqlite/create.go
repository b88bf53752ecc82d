package sqlite

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/atomicfile"
	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/database/internal/sqldb"
	"github.com/ebb-sampler/ebb/pkg/database/sqlite/internal/btree"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// WriteOptions are those of [Create].
type WriteOptions = sqldb.WriteOptions

// Create returns a sink for the tables of a catalog. A new file is renamed into place, and
// one that exists is filled in one transaction. No lock is held until the rows come.
func Create(ctx context.Context, path string, c *database.Catalog, o WriteOptions) (_ database.Sink, err error) {
	if err := atomicfile.Spare(path, o.Sources...); err != nil {
		return nil, advice.Mark(database.ErrIsSource, errors.New("it is the source too: write to another file"))
	}
	s := &sink{catalog: c, o: o}
	var result database.Sink = s
	if isAbsent(path) {
		fresh := &newFile{sink: s, path: path}
		if fresh.file, err = atomicfile.Create(path); err != nil {
			return nil, err
		}
		result, err = fresh, fresh.connect(ctx)
	} else if _, err = readHeader(path); err == nil {
		err = s.connect(ctx, path, "mode=rw")
	}
	if err == nil { // a rehearsal, so as to fail now
		err = s.start(ctx, make([]*table.Schema, len(c.Tables)), WriteOptions{Append: o.Append})
	}
	if err == nil {
		err = s.db.Exec(ctx, "ROLLBACK")
	}
	if err != nil {
		result.Discard()
		return nil, err
	}
	return result, nil
}

// A newFile is a sink that loads in bulk for as long as the numbers of each table's rows rise. Then it inserts.
type newFile struct {
	*sink
	path string
	file *atomicfile.File
	bulk *bulk // nil once it is over
}

// connect needs no locks and no syncs, since nobody sees the file until it is whole.
func (n *newFile) connect(ctx context.Context, statements ...string) error {
	if n.file.Partial() == "" {
		return errors.New("a SQLite database cannot go to standard output")
	}
	return n.sink.connect(ctx, n.file.Partial(), "mode=rw&nolock=1", append([]string{
		fmt.Sprint("PRAGMA page_size = ", btree.PageSize), "PRAGMA auto_vacuum = NONE", "PRAGMA journal_mode = MEMORY", "PRAGMA synchronous = OFF",
	}, statements...)...)
}

func (n *newFile) Begin(ctx context.Context, schemas []*table.Schema) ([]database.Held, error) {
	held, err := n.sink.Begin(ctx, schemas)
	if err != nil {
		return nil, err
	}
	if err := n.createIndexes(ctx, false); err != nil {
		return nil, err
	}
	n.bulk, err = startBulk(ctx, n.db, n.plan, n.file, n.path)
	return held, err
}

func (n *newFile) Write(ctx context.Context, i int, rows *table.Frame) error {
	t, err := n.plan.Target(i, rows)
	if err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if n.bulk != nil {
		if sorted := n.bulk.tables[i].inOrder(rows); sorted != nil {
			return errors.Join(t.Explain(n.bulk.tables[i].add(sorted)), n.bulk.file.Err())
		}
		if err := n.endBulk(ctx); err != nil {
			return err
		}
	}
	return n.sink.Write(ctx, i, rows)
}

func (n *newFile) Copy(ctx context.Context, i int, rows *table.Frame) error {
	return n.Write(ctx, i, rows)
}

// endBulk hands the file back to SQLite.
func (n *newFile) endBulk(ctx context.Context) error {
	if err := n.bulk.seal(ctx); err != nil {
		return err
	}
	if err := n.connect(ctx, "BEGIN"); err != nil {
		return err
	}
	tables := n.bulk.tables
	n.bulk = nil
	return n.plan.Each(func(i int, _ *sqldb.Target) error { return tables[i].complete(ctx, n.db, n.checks[i]) })
}

func (n *newFile) Commit(ctx context.Context) error {
	if n.bulk != nil {
		for i := range n.orphans {
			if n.bulk.hasParents(i) {
				n.orphans[i] = -1
			}
		}
		if err := n.endBulk(ctx); err != nil {
			return err
		}
	}
	if err := errors.Join(n.finish(ctx), n.db.Close()); err != nil {
		return err
	}
	if !isAbsent(n.path) {
		return errors.New("another program has made the file meanwhile")
	}
	for _, suffix := range []string{"-wal", "-shm", "-journal"} { // left by a file that was deleted, they would damage this one
		_ = os.Remove(n.path + suffix)
	}
	return n.file.Commit(ctx)
}

func (n *newFile) Discard() {
	if n.bulk != nil {
		_ = n.bulk.close()
	}
	n.sink.Discard()
	n.file.Discard()
}
