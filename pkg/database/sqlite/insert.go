package sqlite

import (
	"context"
	"database/sql/driver"
	"strings"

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
	fields, args := newFields(t), arguments{}
	for first := 0; first < rows.Rows && err == nil; first += step {
		args = args[:0]
		for i := first; i < first+step; i++ {
			for k := range fields {
				fields[k].store(&args, rows.At(i, fields[k].Place))
			}
		}
		if err = ctx.Err(); err == nil { // with a context that can end, the driver would start a goroutine
			_, err = statement.(driver.StmtExecContext).ExecContext(context.WithoutCancel(ctx), args)
		}
	}
	return brief(err)
}

// arguments are the [values] of a statement.
type arguments []driver.NamedValue

func (a *arguments) add(v driver.Value) {
	*a = append(*a, driver.NamedValue{Ordinal: len(*a) + 1, Value: v})
}

func (a *arguments) Null()            { a.add(nil) }
func (a *arguments) Int(n int64)      { a.add(n) }
func (a *arguments) Float(x float64)  { a.add(x) }
func (a *arguments) Text(text []byte) { a.add(string(text)) }
func (a *arguments) Blob(blob []byte) { a.add(append([]byte{}, blob...)) }
