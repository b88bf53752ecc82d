package sqlite

import (
	"context"
	"slices"
	"strings"

	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/database/internal/sqldb"
	"github.com/ebb-sampler/ebb/pkg/database/internal/sqltext"
)

// rowID returns the place of the column that is a row's own number, given the primary key, or −1.
func rowID(key []int, columns []database.Column) int {
	if len(key) == 1 && strings.EqualFold(columns[key[0]].Type, "INTEGER") {
		return key[0]
	}
	return -1
}

// createTable makes a table with all its constraints, since SQLite cannot add one later.
// It returns the checks that the table has.
func createTable(ctx context.Context, db *conn, p *sqldb.Plan, t *sqldb.Target) (checks []string, err error) {
	var items []string
	keys := t.Keys()
	for j, c := range t.Columns {
		sql := t.Column(j)
		if j == rowID(t.Source.PrimaryKey, t.Columns) && c.Autoincrement {
			sql, keys = sql+" PRIMARY KEY AUTOINCREMENT", keys[1:]
		}
		if slices.Contains([]string{"NOCASE", "RTRIM"}, c.Collation) {
			sql += " COLLATE " + c.Collation
		}
		if value := p.Default(t, j); value != "" && accepts(ctx, db, "x DEFAULT ("+value+")") == nil {
			sql += " DEFAULT (" + value + ")"
		}
		if len(c.Values) > 0 {
			checks = append(checks, sqltext.Quote(c.Name)+" IN ("+sqltext.Literals(c.Values)+")")
		}
		items = append(items, sql)
	}
	for _, check := range p.Checks(t) {
		if err := accepts(ctx, db, strings.Join(items, ", ")+", CHECK ("+check+")"); err != nil {
			p.LeaveOut(t, "the check "+check, err)
		} else {
			checks = append(checks, check)
		}
	}
	items = slices.Concat(items, keys, p.ForeignKeys(t))
	for _, check := range checks {
		items = append(items, "CHECK ("+check+")")
	}
	return checks, db.Exec(ctx, "CREATE TABLE "+t.SQL+" (\n  "+strings.Join(items, ",\n  ")+"\n)")
}

// accepts compiles the definition of a table, and does not create it.
func accepts(ctx context.Context, db *conn, items string) error {
	return db.Exec(ctx, `EXPLAIN CREATE TABLE "ebb trial" (`+items+")")
}
