// Package sqlite reads and writes SQLite files as databases of related tables.
package sqlite

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"modernc.org/sqlite"

	"github.com/ebb-sampler/ebb/internal/lazy"
	"github.com/ebb-sampler/ebb/pkg/database/internal/sqldb"
)

// Is reports whether a file is a SQLite database: by its content, or by its extension if it has none yet.
func Is(path string) bool {
	if isAbsent(path) {
		return slices.Contains([]string{".sqlite", ".sqlite3", ".db", ".db3"}, strings.ToLower(filepath.Ext(path)))
	}
	_, err := readHeader(path)
	return err == nil
}

// isAbsent reports whether there is no file, or one of no bytes.
func isAbsent(path string) bool {
	info, err := os.Stat(path)
	return err != nil || info.Mode().IsRegular() && info.Size() == 0
}

const magic = "SQLite format 3\x00"

func readHeader(path string) (header [100]byte, err error) {
	errOther := errors.New("it is not a SQLite database")
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() { // a pipe would lose what is read
		return header, errOther
	}
	file, err := os.Open(path)
	if err != nil {
		return header, errors.Unwrap(err)
	}
	defer file.Close()
	if _, err := io.ReadFull(file, header[:]); err != nil || string(header[:len(magic)]) != magic {
		return header, errOther
	}
	return header, nil
}

// A conn is a connection to one file. It uses the driver itself, which spares a copy of each cell.
type conn struct {
	driverConn
}

type driverConn interface {
	driver.Conn
	driver.ExecerContext
	driver.QueryerContext
}

// open takes the parameters of a file's URI, and then runs some statements.
func open(ctx context.Context, path, parameters string, statements ...string) (*conn, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: parameters + "&_pragma=busy_timeout(5000)"}
	connector, err := sqlite.NewConnector(uri.String())
	if err != nil {
		return nil, err
	}
	raw, err := connector.Connect(ctx)
	if err != nil {
		return nil, brief(err)
	}
	c := &conn{raw.(driverConn)}
	for _, sql := range statements {
		if err := c.Exec(ctx, sql); err != nil {
			return nil, errors.Join(err, c.Close())
		}
	}
	return c, nil
}

func (c *conn) Exec(ctx context.Context, sql string) error {
	_, err := c.ExecContext(ctx, sql, nil)
	return brief(err)
}

// Close may be called again, and on nil.
func (c *conn) Close() error {
	if c == nil {
		return nil
	}
	return c.driverConn.Close()
}

// brief returns SQLite's own words for an error, without the codes that the driver adds.
func brief(err error) error {
	if _, ok := errors.AsType[*sqlite.Error](err); !ok {
		return err
	}
	text := strings.TrimPrefix(strings.TrimPrefix(err.Error(), "constraint failed: "), "SQL logic error: ")
	return sqldb.Reword(err, codes().ReplaceAllString(text, ""))
}

var codes = lazy.Regexp(`( \((\d+|SQLITE_\w+)\))+$`)

func (c *conn) Query(ctx context.Context, sql string, visit func(cells [][]byte) error, args ...string) error {
	values := make([]driver.NamedValue, len(args))
	for k, arg := range args {
		values[k] = driver.NamedValue{Ordinal: k + 1, Value: arg}
	}
	rows, err := c.QueryContext(ctx, sql, values)
	if err != nil {
		return brief(err)
	}
	defer rows.Close()
	row, cells := make([]driver.Value, len(rows.Columns())), make([][]byte, len(rows.Columns()))
	for text := make([]byte, 0, 1024); ctx.Err() == nil; text = text[:0] {
		if err := rows.Next(row); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return brief(err)
		}
		for j, value := range row {
			start := len(text)
			text = appendValue(text, value)
			if cells[j] = text[start:]; value == nil {
				cells[j] = nil
			}
		}
		if err := visit(cells); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func appendValue(b []byte, value driver.Value) []byte {
	switch v := value.(type) {
	case nil:
		return b
	case int64:
		return strconv.AppendInt(b, v, 10)
	case float64:
		if math.IsInf(v, 0) {
			return b
		} else if size := math.Abs(v); size >= 1e15 || size < 1e-6 {
			return strconv.AppendFloat(b, v, 'g', -1, 64)
		}
		return strconv.AppendFloat(b, v, 'f', -1, 64)
	case string:
		return append(b, v...)
	case []byte:
		return append(b, v...)
	}
	return fmt.Append(b, value)
}
