// Package sqldb holds what SQLite and PostgreSQL have in common as sources and sinks.
//
// Each of them reads its own catalog and gives a [Conn]. [Read] then reads the rows.
// A [Plan] says which table each row goes to, and how its cells are spelled there.
package sqldb

import (
	"context"
	"strings"

	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/database/internal/sqltext"
)

// WriteOptions are those of a sink.
type WriteOptions struct {
	Append  bool         // add to tables that have rows
	Sources []string     // the names of what must not be written to
	Note    func(string) // is told what a new table lacks; may be nil
}

// A Conn is a connection with a transaction open.
type Conn interface {
	// Exec runs one statement.
	Exec(ctx context.Context, sql string) error
	// Query visits the text of each row, in which NULL is nil. The cells are valid during
	// the call. The query refers to its arguments as $1, $2 and so on.
	Query(ctx context.Context, sql string, visit func(cells [][]byte) error, args ...string) error
}

// Strings returns all the rows of a query, with the empty string for NULL.
func Strings(ctx context.Context, conn Conn, sql string, args ...string) (rows [][]string, err error) {
	err = conn.Query(ctx, sql, func(cells [][]byte) error {
		row := make([]string, len(cells))
		for j, cell := range cells {
			row[j] = string(cell)
		}
		rows = append(rows, row)
		return nil
	}, args...)
	return rows, err
}

// Value returns the first cell of a query, or the empty string if it has no rows.
func Value(ctx context.Context, conn Conn, sql string, args ...string) (string, error) {
	rows, err := Strings(ctx, conn, sql, args...)
	if len(rows) == 0 {
		return "", err
	}
	return rows[0][0], err
}

// Try runs a statement whose failure leaves the transaction as it was. It returns that
// failure apart from an error, after which the transaction is of no more use.
func Try(ctx context.Context, conn Conn, step func() error) (failure, err error) {
	if err := conn.Exec(ctx, "SAVEPOINT attempt"); err != nil {
		return nil, err
	}
	if failure = step(); failure != nil {
		if err := conn.Exec(ctx, "ROLLBACK TO attempt"); err != nil {
			return nil, failure
		}
	}
	return failure, conn.Exec(ctx, "RELEASE attempt")
}

// Reword returns an error with another message, whose cause [errors.Is] still finds.
func Reword(cause error, message string) error { return reworded{cause, message} }

type reworded struct {
	cause   error
	message string
}

func (r reworded) Error() string { return r.message }
func (r reworded) Unwrap() error { return r.cause }

// Name spells the name of a table in a dialect. SQLite has no schemas, so there one is part of the name.
func Name(t *database.Table, dialect string) string {
	if t.Schema == "" || dialect != sqltext.Postgres {
		return sqltext.Quote(t.Name)
	}
	return sqltext.Quote(t.Schema) + "." + sqltext.Quote(strings.TrimPrefix(t.Name, t.Schema+"."))
}

// names spells a list of some columns.
func names(columns []database.Column, places []int) string {
	quoted := make([]string, len(places))
	for k, j := range places {
		quoted[k] = sqltext.Quote(columns[j].Name)
	}
	return strings.Join(quoted, ", ")
}

// inKey reports, for each column, whether it is part of a primary, unique or foreign key.
func inKey(t *database.Table) []bool {
	in := make([]bool, len(t.Columns))
	mark := func(key []int) {
		for _, j := range key {
			in[j] = true
		}
	}
	for _, key := range t.Keys() {
		mark(key)
	}
	for _, fk := range t.ForeignKeys {
		mark(fk.Columns)
	}
	return in
}
