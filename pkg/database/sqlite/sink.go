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
	"github.com/ebb-sampler/ebb/pkg/table"
)

// WriteOptions are those of [Create].
type WriteOptions = sqldb.WriteOptions

// Create returns a sink for the tables of a catalog. A new file is renamed into place,
// and one that exists is filled in one transaction.
func Create(ctx context.Context, path string, c *database.Catalog, o WriteOptions) (database.Sink, error) {
	if err := atomicfile.Spare(path, o.Sources...); err != nil {
		return nil, advice.Mark(database.ErrIsSource, errors.New("it is the source too: write to another file"))
	}
	s := &sink{path: path, catalog: c, o: o}
	err := s.open(ctx)
	if err == nil { // to fail now; no lock is held until the rows come
		err = s.start(ctx)
	}
	if err == nil {
		err = s.db.Exec(ctx, "ROLLBACK")
	}
	if err != nil {
		s.Discard()
		return nil, err
	}
	return s, nil
}

type sink struct {
	path    string
	catalog *database.Catalog
	o       WriteOptions

	file    *atomicfile.File // nil if the database exists
	db      *conn
	plan    *sqldb.Plan
	orphans []int64 // that each table had before
}

func (s *sink) open(ctx context.Context) (err error) {
	if !isAbsent(s.path) {
		if _, err := readHeader(s.path); err != nil {
			return err
		}
		s.db, err = open(ctx, s.path, "mode=rw", "PRAGMA foreign_keys = OFF", "PRAGMA cache_size = -32768")
		return err
	}
	if s.file, err = atomicfile.Create(s.path); err != nil {
		return err
	}
	if s.file.Partial() == "" {
		return errors.New("a SQLite database cannot go to standard output")
	}
	s.db, err = open(ctx, s.file.Partial(), "mode=rw&nolock=1",
		"PRAGMA foreign_keys = OFF", "PRAGMA cache_size = -32768", "PRAGMA journal_mode = MEMORY", "PRAGMA synchronous = OFF")
	return err
}

// start opens the transaction, and plans for the tables that are there.
func (s *sink) start(ctx context.Context) error {
	if err := s.db.Exec(ctx, "BEGIN IMMEDIATE"); err != nil {
		return err
	}
	existing, err := readCatalog(ctx, s.db, nil)
	if err != nil {
		return err
	}
	s.plan, err = sqldb.NewPlan(ctx, s.db, s.catalog, existing, s.o)
	return err
}

func (s *sink) Begin(ctx context.Context, schemas []*table.Schema) ([]database.Held, error) {
	if err := s.start(ctx); err != nil {
		return nil, err
	}
	if err := s.plan.Spell(schemas, types{}); err != nil {
		return nil, err
	}
	for _, t := range s.plan.New() {
		if _, err := createTable(ctx, s.db, s.plan, t); err != nil {
			return nil, err
		}
	}
	held, err := s.plan.Measure(ctx, s.db, func(*database.Column) string { return "SELECT max(%s) FROM %s WHERE typeof(%[1]s) = 'integer'" })
	if err != nil {
		return nil, err
	}
	s.orphans = make([]int64, len(held))
	for i, t := range s.plan.Targets {
		if t.Held.Rows > 0 && err == nil {
			s.orphans[i], _, err = countOrphans(ctx, s.db, t)
		}
	}
	return held, err
}

func (s *sink) Write(ctx context.Context, i int, rows *table.Frame) error {
	t, err := s.plan.Target(i, rows)
	if err != nil {
		return err
	}
	return t.Explain(insert(ctx, s.db, t, rows))
}

func (s *sink) Copy(ctx context.Context, i int, rows *table.Frame) error {
	return s.plan.Copy(ctx, s.db, s, i, rows)
}

func (s *sink) Commit(ctx context.Context) error {
	for _, t := range s.plan.New() {
		for _, index := range t.Source.Indexes {
			if err := s.plan.CreateIndex(ctx, s.db, t, index); err != nil {
				return err
			}
		}
	}
	for i, t := range s.plan.Targets {
		orphans, parent, err := countOrphans(ctx, s.db, t)
		if err == nil && orphans > s.orphans[i] {
			err = fmt.Errorf("a foreign key names no row of %q", parent)
		}
		if err != nil {
			return t.Explain(err)
		}
	}
	if err := s.db.Exec(ctx, "COMMIT"); err != nil || s.file == nil {
		return err
	}
	if err := s.close(); err != nil {
		return err
	}
	if !isAbsent(s.path) {
		return errors.New("another program has made the file meanwhile")
	}
	for _, suffix := range []string{"-wal", "-shm", "-journal"} { // left by a file that was deleted, they would damage this one
		_ = os.Remove(s.path + suffix)
	}
	return s.file.Commit(ctx)
}

// countOrphans returns how many foreign keys of a table name no row, and the parent of one of them.
func countOrphans(ctx context.Context, db *conn, t *sqldb.Target) (orphans int64, parent string, err error) {
	err = db.Query(ctx, "PRAGMA foreign_key_check("+t.SQL+")", func(cells [][]byte) error {
		orphans, parent = orphans+1, string(cells[2])
		return nil
	})
	return orphans, parent, err
}

// close rolls back what is not committed.
func (s *sink) close() (err error) {
	if s.db != nil {
		err, s.db = s.db.Close(), nil
	}
	return err
}

func (s *sink) Discard() {
	_ = s.close()
	if s.file != nil {
		s.file.Discard()
	}
}
