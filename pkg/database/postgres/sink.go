package postgres

import (
	"context"
	"errors"

	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/database/internal/sqldb"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// WriteOptions are those of [Create].
type WriteOptions = sqldb.WriteOptions

const beginWriting = `BEGIN ISOLATION LEVEL READ COMMITTED READ WRITE; SET LOCAL maintenance_work_mem = '256MB'`

// Create returns a sink that creates and fills the tables of a catalog in one transaction.
// It rehearses the start of that now, and holds no connection until the rows come.
func Create(ctx context.Context, url string, c *database.Catalog, o WriteOptions) (database.Sink, error) {
	rehearsal := &sink{url: url, catalog: c, o: o}
	rehearsal.o.Note = nil
	defer rehearsal.Discard()
	if _, err := rehearsal.Begin(ctx, make([]*table.Schema, len(c.Tables))); err != nil {
		return nil, err
	}
	o.Sources = nil
	return &sink{url: url, catalog: c, o: o}, nil
}

type sink struct {
	url     string
	catalog *database.Catalog
	o       WriteOptions

	db      *conn
	plan    *sqldb.Plan
	restore map[*sqldb.Target][]string // the foreign keys that were dropped
}

func (s *sink) Begin(ctx context.Context, schemas []*table.Schema) (held []database.Held, err error) {
	if s.db, err = open(ctx, s.url, beginWriting); err != nil {
		return nil, err
	}
	if err := spare(ctx, s.db, s.o.Sources); err != nil {
		return nil, err
	}
	there, err := readCatalog(ctx, s.db, true, nil)
	if err != nil {
		return nil, err
	}
	if s.plan, err = sqldb.NewPlan(ctx, s.db, s.catalog, there.Catalog, s.o); err != nil {
		return nil, err
	}
	if err := s.plan.Spell(schemas, types{ctx, s.db}); err != nil {
		return nil, err
	}
	err = s.plan.Each(func(_ int, t *sqldb.Target) error {
		if t.Existing == nil {
			return createTable(ctx, s.db, s.plan, t)
		}
		return lock(ctx, s.db, t)
	})
	if err != nil {
		return nil, err
	}
	if held, err = s.plan.Measure(ctx, s.db, largestQuery); err != nil {
		return nil, err
	}
	s.restore = map[*sqldb.Target][]string{}
	return held, s.plan.Each(func(i int, t *sqldb.Target) (err error) {
		s.restore[t], err = loosen(ctx, s.db, s.plan, there, i)
		return err
	})
}

// lock keeps other writers out of a table, if the role may. One that can only insert may not.
func lock(ctx context.Context, db *conn, t *sqldb.Target) error {
	may, err := sqldb.Strings(ctx, db, "SELECT has_table_privilege($1, 'INSERT'), has_table_privilege($1, 'UPDATE, DELETE, TRUNCATE')", t.SQL)
	switch {
	case err != nil:
		return err
	case may[0][0] != "t":
		return errors.New("the role may not insert into it")
	case may[0][1] != "t":
		return nil
	}
	return db.Exec(ctx, "LOCK TABLE "+t.SQL+" IN SHARE ROW EXCLUSIVE MODE")
}

func largestQuery(c *database.Column) string {
	switch c.Class {
	case database.Integer:
		return "SELECT max(%s) FROM %s"
	case database.Decimal, database.Float, database.Text: // such a key may hold whole numbers too
		return `SELECT max(%s::text::numeric)::bigint FROM %s WHERE %[1]s::text ~ '^[1-9][0-9]{0,17}(\.0*)?$'`
	}
	return ""
}

func (s *sink) Write(ctx context.Context, i int, rows *table.Frame) error {
	t, err := s.plan.Target(i, rows)
	if err != nil {
		return err
	}
	return t.Explain(copyRows(ctx, s.db, t, rows))
}

func (s *sink) Copy(ctx context.Context, i int, rows *table.Frame) error {
	return s.plan.Copy(ctx, s.db, s, i, rows)
}

func (s *sink) Commit(ctx context.Context) error {
	if err := s.db.Exec(ctx, "SET CONSTRAINTS ALL IMMEDIATE"); err != nil {
		return err
	}
	for _, step := range []func(int, *sqldb.Target) error{
		func(_ int, t *sqldb.Target) error {
			if t.Existing != nil {
				return nil
			}
			return addKeys(ctx, s.db, s.plan, t)
		},
		func(_ int, t *sqldb.Target) error { return s.db.Exec(ctx, "ANALYZE "+t.SQL) }, // for the plans that check foreign keys
		func(_ int, t *sqldb.Target) error { return s.addForeignKeys(ctx, t) },
		func(_ int, t *sqldb.Target) error { return moveSequences(ctx, s.db, t) }, // last, since no rollback undoes it
	} {
		if err := s.plan.Each(step); err != nil {
			return err
		}
	}
	return s.db.Exec(ctx, "COMMIT")
}

func (s *sink) addForeignKeys(ctx context.Context, t *sqldb.Target) error {
	if t.Existing == nil {
		return add(ctx, s.db, t, s.plan.ForeignKeys(t))
	}
	for _, sql := range s.restore[t] {
		if err := s.db.Exec(ctx, sql); err != nil {
			return err
		}
	}
	return nil
}

func (s *sink) Discard() {
	if s.db != nil {
		s.db.close()
		s.db = nil
	}
}
