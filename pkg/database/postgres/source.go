package postgres

import (
	"context"
	"strings"

	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/database/internal/sqldb"
	"github.com/ebb-sampler/ebb/pkg/database/internal/sqltext"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// beginReading has every scan start at a table's first row, and fail if a policy would hide rows.
const beginReading = `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
	SET LOCAL synchronize_seqscans = off; SET LOCAL max_parallel_workers_per_gather = 0; SET LOCAL row_security = off`

// Read returns one snapshot of a database, with the keys that it declares and no links yet.
func Read(ctx context.Context, url string, o table.ReadOptions) (*database.Database, error) {
	db, err := open(ctx, url, beginReading)
	if err != nil {
		return nil, err
	}
	defer db.close()
	c, err := readCatalog(ctx, db, !db.chosenSchemas, o.Note)
	if err != nil {
		return nil, err
	}
	return sqldb.Read(ctx, reader{db, c.partitioned}, c.Catalog, o)
}

// A reader is the [sqldb.Reader] of a server.
type reader struct {
	*conn
	partitioned map[string]bool
}

// Size returns the planner's estimate.
func (r reader) Size(ctx context.Context, t *database.Table) (int64, error) {
	return sqldb.Count(ctx, r, `
		SELECT sum(greatest(reltuples, 0))::bigint FROM pg_class
		WHERE relkind = 'r' AND (oid = $1::regclass OR oid IN (SELECT relid FROM pg_partition_tree($1::regclass)))`, sqldb.Name(t, sqltext.Postgres))
}

func (reader) Survey(context.Context, *database.Table) error { return nil }

func (reader) Cell(c *database.Column) string {
	name := sqltext.Quote(c.Name)
	switch c.Class {
	case database.Text, database.Boolean: // which drops the padding of char(n), and spells true in full
		return name + "::text"
	case database.Interval:
		return "extract(epoch FROM " + name + ")"
	case database.Bytes:
		return "encode(" + name + ", 'hex')"
	}
	if c.Type == "money" {
		return name + "::numeric"
	}
	return name
}

// From orders rows by a key that the server numbers, since an update moves a row.
func (r reader) From(t *database.Table) string {
	var sql strings.Builder
	if !r.partitioned[t.Name] { // a table that inherits from it is read by itself
		sql.WriteString("ONLY ")
	}
	sql.WriteString(sqldb.Name(t, sqltext.Postgres))
	if key := t.PrimaryKey; len(key) == 1 && t.Columns[key[0]].Class == database.Integer {
		sql.WriteString(" t ORDER BY t." + sqltext.Quote(t.Columns[key[0]].Name))
	}
	return sql.String()
}
