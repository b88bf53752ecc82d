package sqlite

import (
	"context"
	"fmt"
	"slices"

	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/database/internal/sqldb"
	"github.com/ebb-sampler/ebb/pkg/database/internal/sqltext"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// A sink fills a file in one transaction, with INSERT.
type sink struct {
	catalog *database.Catalog
	o       WriteOptions

	db      *conn
	plan    *sqldb.Plan
	checks  [][]string // of each new table
	dropped []string   // the indexes of tables that were empty, as SQL
	orphans []int64    // that each table had before; −1 if it is known to have none now
}

// connect opens a file for writing. Foreign keys are checked at the end, all at once.
func (s *sink) connect(ctx context.Context, path, parameters string, statements ...string) (err error) {
	s.db, err = open(ctx, path, parameters, append([]string{"PRAGMA foreign_keys = OFF", "PRAGMA cache_size = -32768"}, statements...)...)
	return err
}

// start opens the transaction, plans for the tables that are there, and creates the others.
func (s *sink) start(ctx context.Context, schemas []*table.Schema, o WriteOptions) error {
	if err := s.db.Exec(ctx, "BEGIN IMMEDIATE"); err != nil {
		return err
	}
	existing, err := readCatalog(ctx, s.db, nil)
	if err != nil {
		return err
	}
	if s.plan, err = sqldb.NewPlan(ctx, s.db, s.catalog, existing, o); err != nil {
		return err
	}
	if err := s.plan.Spell(schemas, types{}); err != nil {
		return err
	}
	s.checks = make([][]string, len(schemas))
	return s.plan.Each(func(i int, t *sqldb.Target) (err error) {
		if t.Existing == nil {
			s.checks[i], err = createTable(ctx, s.db, s.plan, t)
		}
		return err
	})
}

func (s *sink) Begin(ctx context.Context, schemas []*table.Schema) ([]database.Held, error) {
	if err := s.start(ctx, schemas, s.o); err != nil {
		return nil, err
	}
	held, err := s.plan.Measure(ctx, s.db, func(*database.Column) string { return "SELECT max(%s) FROM %s WHERE typeof(%[1]s) = 'integer'" })
	if err != nil {
		return nil, err
	}
	s.orphans = make([]int64, len(held))
	return held, s.plan.Each(func(i int, t *sqldb.Target) (err error) {
		if t.Held.Rows > 0 {
			s.orphans[i], _, err = countOrphans(ctx, s.db, t)
		} else if t.Existing != nil {
			err = s.dropIndexes(ctx, t)
		}
		return err
	})
}

// dropIndexes takes from an empty table the indexes that are not unique. It is quicker to make them again from all the rows.
func (s *sink) dropIndexes(ctx context.Context, t *sqldb.Target) error {
	indexes, err := sqldb.Strings(ctx, s.db, `
		SELECT s.name, sql FROM pragma_index_list($1) l JOIN sqlite_schema s ON s.name = l.name AND type = 'index'
		WHERE NOT "unique" ORDER BY s.rowid`, t.Existing.Name)
	for _, index := range indexes {
		tokens, _ := sqltext.Split(index[1], sqltext.SQLite)
		if err == nil && tokens.At(1).Is("index") && !slices.Contains(tokens, sqltext.Token{Kind: sqltext.Sign, Text: ";"}) { // a file may say anything after it
			s.dropped, err = append(s.dropped, index[1]), s.db.Exec(ctx, "DROP INDEX "+sqltext.Quote(index[0]))
		}
	}
	return err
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
	for _, sql := range s.dropped {
		if err := s.db.Exec(ctx, sql); err != nil {
			return err
		}
	}
	if err := s.createIndexes(ctx, false); err != nil {
		return err
	}
	return s.finish(ctx)
}

// createIndexes makes those indexes of the new tables that are unique, or the others.
func (s *sink) createIndexes(ctx context.Context, unique bool) error {
	return s.plan.Each(func(_ int, t *sqldb.Target) (err error) {
		for _, index := range t.Source.Indexes {
			if t.Existing == nil && index.Unique == unique && err == nil {
				err = s.plan.CreateIndex(ctx, s.db, t, index)
			}
		}
		return err
	})
}

// finish checks the keys and commits.
func (s *sink) finish(ctx context.Context) error {
	if err := s.createIndexes(ctx, true); err != nil {
		return err
	}
	err := s.plan.Each(func(i int, t *sqldb.Target) error {
		if s.orphans[i] < 0 {
			return nil
		}
		orphans, parent, err := countOrphans(ctx, s.db, t)
		if err == nil && orphans > s.orphans[i] {
			return fmt.Errorf("a foreign key names no row of %q", parent)
		}
		return err
	})
	if err != nil {
		return err
	}
	return s.db.Exec(ctx, "COMMIT")
}

// countOrphans returns how many foreign keys of a table name no row, and the parent of one of them.
func countOrphans(ctx context.Context, db *conn, t *sqldb.Target) (orphans int64, parent string, err error) {
	err = db.Query(ctx, "PRAGMA foreign_key_check("+t.SQL+")", func(cells [][]byte) error {
		orphans, parent = orphans+1, string(cells[2])
		return nil
	})
	return orphans, parent, err
}

// Discard closes the connection, which rolls back what is not committed.
func (s *sink) Discard() { _ = s.db.Close() }
