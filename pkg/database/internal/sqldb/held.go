package sqldb

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/database/internal/sqltext"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// Measure finds what each table holds. Largest is the format of a query for the largest whole
// number in a column of a table, or empty if the column cannot have one.
func (p *Plan) Measure(ctx context.Context, conn Conn, largest func(c *database.Column) string) ([]database.Held, error) {
	held := make([]database.Held, len(p.Targets))
	for i, t := range p.Targets {
		if t.Existing == nil {
			continue
		}
		var err error
		if t.Held.Rows, err = Count(ctx, conn, "SELECT count(*) FROM "+t.SQL); err != nil {
			return nil, err
		}
		if t.Held.Rows == 0 {
			continue
		} else if !p.Append {
			return nil, t.hasRows()
		}
		t.Held.Largest = make([]int64, len(t.Columns))
		for j, isKey := range inKey(t.Source) {
			if format := largest(&t.Columns[j]); isKey && format != "" {
				t.Held.Largest[j], err = Count(ctx, conn, fmt.Sprintf(format, sqltext.Quote(t.Columns[j].Name), t.SQL))
			}
			if err != nil {
				return nil, err
			}
		}
		held[i] = t.Held
	}
	return held, nil
}

// Count returns the whole number that a query gives, or 0 for NULL.
func Count(ctx context.Context, conn Conn, sql string, args ...string) (int64, error) {
	text, err := Value(ctx, conn, sql, args...)
	if text == "" {
		return 0, err
	}
	return strconv.ParseInt(text, 10, 64)
}

// Target returns the target of some rows, once the sink has begun.
func (p *Plan) Target(i int, rows *table.Frame) (*Target, error) {
	if p == nil || i < 0 || i >= len(p.Targets) || p.Targets[i].Fields == nil || len(rows.Schema.Columns) != len(p.Targets[i].Columns) {
		return nil, errors.New("the rows are of no table that the sink has begun")
	}
	return p.Targets[i], nil
}

// Explain names the table in an error, which may be nil.
func (t *Target) Explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("table %q: %w", t.Source.Name, err)
}

// Each takes a step for one table after another, until it fails.
func (p *Plan) Each(step func(i int, t *Target) error) error {
	for i, t := range p.Targets {
		if err := step(i, t); err != nil {
			return t.Explain(err)
		}
	}
	return nil
}

// Copy writes to a sink those of some rows that its table lacks.
func (p *Plan) Copy(ctx context.Context, conn Conn, sink database.Sink, i int, rows *table.Frame) error {
	t, err := p.Target(i, rows)
	if err != nil {
		return err
	}
	if rows, err = t.missing(ctx, conn, rows); err != nil {
		return t.Explain(err)
	}
	return sink.Write(ctx, i, rows)
}

// missing returns those of some rows whose key the table lacks. If it has rows and no key, that is none.
func (t *Target) missing(ctx context.Context, conn Conn, rows *table.Frame) (*table.Frame, error) {
	keys := t.Source.Keys()
	switch {
	case t.Held.Rows == 0:
		return rows, nil
	case len(keys) == 0:
		return rows.Slice(0, 0), nil
	}
	var fields []Field
	var tests []string
	for _, f := range t.Fields {
		if slices.Contains(keys[0], f.Place) {
			fields, tests = append(fields, f), append(tests, f.equals(len(tests)+1))
		}
	}
	query := "SELECT 1 FROM " + t.SQL + " WHERE " + strings.Join(tests, " AND ")
	var missing []int
	for i := range rows.Rows {
		args := make([]string, len(fields))
		for k, f := range fields {
			text, _ := f.Append(nil, rows.At(i, f.Place))
			args[k] = string(text)
		}
		switch found, err := Value(ctx, conn, query, args...); {
		case err != nil:
			return nil, err
		case found == "":
			missing = append(missing, i)
		}
	}
	return rows.Pick(missing), nil
}
