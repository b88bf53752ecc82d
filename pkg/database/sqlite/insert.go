package sqlite

import (
	"context"
	"database/sql/driver"
	"encoding/hex"
	"math"
	"strconv"
	"strings"

	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/database/internal/sqldb"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// insert adds rows with statements of many rows each.
func insert(ctx context.Context, db *conn, t *sqldb.Target, rows *table.Frame) error {
	const mostArguments = 512
	step := max(1, mostArguments/len(t.Fields))
	whole := rows.Rows / step * step
	if err := insertInSteps(ctx, db, t, rows.Slice(0, whole), step); err != nil {
		return err
	}
	return insertInSteps(ctx, db, t, rows.Slice(whole, rows.Rows), rows.Rows-whole)
}

func insertInSteps(ctx context.Context, db *conn, t *sqldb.Target, rows *table.Frame, step int) error {
	if rows.Rows == 0 {
		return nil
	}
	row := ",(" + strings.Repeat(",?", len(t.Fields))[1:] + ")"
	// OR FAIL overrules a table that would replace or ignore a row in conflict.
	statement, err := db.Prepare("INSERT OR FAIL INTO " + t.SQL + " (" + t.FieldNames() + ") VALUES " + strings.Repeat(row, step)[1:])
	if err != nil {
		return err
	}
	defer statement.Close()
	args := make([]driver.NamedValue, step*len(t.Fields))
	for first := 0; first < rows.Rows && err == nil; first += step {
		for k := range args {
			f := &t.Fields[k%len(t.Fields)]
			args[k] = driver.NamedValue{Ordinal: k + 1, Value: argument(f, rows.At(first+k/len(t.Fields), f.Place))}
		}
		if err = ctx.Err(); err == nil { // with a context that can end, the driver would start a goroutine
			_, err = statement.(driver.StmtExecContext).ExecContext(context.WithoutCancel(ctx), args)
		}
	}
	return err
}

func argument(f *sqldb.Field, v float64) driver.Value {
	class := f.Column.Class
	if f.IsNumber && !math.IsNaN(v) {
		if class != database.Float && v == math.Trunc(v) && math.Abs(v) < 1<<63 {
			return int64(v)
		}
		return v
	}
	text, ok := f.Append(nil, v)
	switch {
	case !ok:
		return nil
	case class == database.Bytes:
		blob, _ := hex.AppendDecode([]byte{}, text)
		return blob
	case class == database.Integer:
		if n, err := strconv.ParseInt(string(text), 10, 64); err == nil {
			return n
		}
	}
	return string(text)
}
