// Package postgres reads and writes PostgreSQL databases as related tables.
package postgres

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/ebb-sampler/ebb/pkg/database/internal/sqldb"
)

// A conn is a connection with a transaction open.
type conn struct {
	*pgconn.PgConn
	chosenSchemas bool // the URL has a search_path
}

// settings make the text of values and of the catalog the same on every server, and lift
// the limits that are meant for short transactions.
const settings = `SET LOCAL standard_conforming_strings = on; SET LOCAL DateStyle = 'ISO, YMD'; SET LOCAL IntervalStyle = postgres;
	SET LOCAL TimeZone = UTC; SET LOCAL extra_float_digits = 3; SET LOCAL lc_monetary = 'C';
	SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL lock_timeout = '30s';`

// open connects, and begins a transaction with some statements.
func open(ctx context.Context, url, begin string) (*conn, error) {
	config, err := parse(url)
	if err != nil {
		return nil, err
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 10 * time.Second
	}
	config.RuntimeParams["client_encoding"] = "UTF8"
	if config.RuntimeParams["application_name"] == "" {
		config.RuntimeParams["application_name"] = "ebb"
	}
	raw, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return nil, brief(err)
	}
	c := &conn{raw, strings.Contains(config.RuntimeParams["options"], "search_path") || config.RuntimeParams["search_path"] != ""}
	if err := raw.Exec(ctx, begin+";"+settings).Close(); err != nil {
		c.close()
		return nil, brief(err)
	}
	return c, nil
}

// close rolls back what is not committed.
func (c *conn) close() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = c.Close(ctx)
}

// Exec uses the extended protocol, in which the server refuses a second statement.
func (c *conn) Exec(ctx context.Context, sql string) error {
	return c.Query(ctx, sql, func([][]byte) error { return nil })
}

func (c *conn) Query(ctx context.Context, sql string, visit func(cells [][]byte) error, args ...string) error {
	values := make([][]byte, len(args))
	for k, arg := range args {
		values[k] = append([]byte{}, arg...)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	result := c.ExecParams(ctx, sql, values, nil, nil, nil)
	for result.NextRow() {
		if err := visit(result.Values()); err != nil {
			cancel() // or closing would wait for the other rows
			_, _ = result.Close()
			return err
		}
	}
	_, err := result.Close()
	return brief(err)
}

// brief returns the server's own words for an error, or else its last line.
func brief(err error) error {
	if err == nil {
		return nil
	}
	if said, ok := errors.AsType[*pgconn.PgError](err); ok {
		if _, column, ok := strings.Cut(said.Where, ", column "); ok {
			column, _, _ = strings.Cut(column, ": ")
			return sqldb.Reword(err, "column "+column+": "+said.Message)
		}
		return sqldb.Reword(err, said.Message)
	}
	if _, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		text := errors.Unwrap(err).Error()
		return sqldb.Reword(errors.Unwrap(err), "cannot connect: "+text[strings.LastIndex(text, "\n")+1:])
	}
	return err
}
