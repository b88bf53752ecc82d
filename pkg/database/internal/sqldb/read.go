package sqldb

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/database/internal/sqltext"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/records"
)

// A Reader says how the rows of a dialect are asked for.
type Reader interface {
	Conn
	// Size returns about how many rows a table has, quickly.
	Size(ctx context.Context, t *database.Table) (int64, error)
	// Survey corrects the classes of a table's columns, if they may hold other values.
	Survey(ctx context.Context, t *database.Table) error
	// Cell returns the SQL for the text of a column's cells.
	Cell(c *database.Column) string
	// From returns the end of the query for a table's rows, in the order in which they are stored.
	From(t *database.Table) string
}

// Read returns the rows of a catalog, which it edits as the options and the rows demand.
// In the options, Types, Drop and Public name TABLE.COLUMN, and Drop also a whole table.
func Read(ctx context.Context, r Reader, c *database.Catalog, o table.ReadOptions) (*database.Database, error) {
	options, err := choose(c, o)
	if err != nil {
		return nil, err
	}
	if err := checkSize(ctx, r, c); err != nil {
		return nil, err
	}
	for i := range c.Tables {
		t := &c.Tables[i]
		t.Dialect = c.Dialect
		if err := r.Survey(ctx, t); err != nil {
			return nil, fmt.Errorf("table %q: %w", t.Name, err)
		}
		if err := settleUnlearnt(ctx, r, t, o.Note); err != nil {
			return nil, err
		}
	}
	d, room := &database.Database{Catalog: c}, records.MaxCells
	for i := range c.Tables {
		t := &c.Tables[i]
		rows, err := readTable(ctx, r, t, c.Dialect, options[i], room)
		if err != nil {
			return nil, fmt.Errorf("table %q: %w", t.Name, err)
		}
		d.Rows, room = append(d.Rows, rows), room-rows.Len*len(t.Columns)
		keepUniqueIndexes(t, c.Dialect, rows)
	}
	return d, nil
}

var errTooMany = advice.Mark(table.ErrLimit, advice.Errorf("the database has more than the limit of %d cells: leave tables out with %s", records.MaxCells, advice.Field("Drop")))

func checkSize(ctx context.Context, r Reader, c *database.Catalog) error {
	if len(c.Tables) == 0 {
		return advice.Mark(table.ErrEmpty, errors.New("the database has no tables"))
	}
	if len(c.Tables) > database.MaxTables {
		return advice.Mark(table.ErrLimit, fmt.Errorf("the database has %d tables, more than the limit of %d", len(c.Tables), database.MaxTables))
	}
	cells := 0.0
	for i := range c.Tables {
		rows, err := r.Size(ctx, &c.Tables[i])
		if err != nil {
			return err
		}
		if cells += float64(rows) * float64(len(c.Tables[i].Columns)); cells > records.MaxCells {
			return errTooMany
		}
	}
	return nil
}

var types = map[database.Class]records.Type{
	database.Text: records.Text, database.Integer: records.Number, database.Decimal: records.Number, database.Float: records.Float,
	database.Date: records.Time, database.Time: records.Time, database.Timestamp: records.Time, database.Instant: records.Time,
	database.Interval: records.Seconds, database.UUID: records.Code, database.IP: records.Code, database.MAC: records.Code, database.Bytes: records.Code,
}

// styles has the made-up values that alone are valid in some classes.
var styles = map[database.Class]table.Kind{database.UUID: "uuid", database.IP: "ip", database.MAC: "mac", database.Bytes: "hash"}

func readTable(ctx context.Context, r Reader, t *database.Table, dialect string, o table.ReadOptions, room int) (*database.Rows, error) {
	columns, cells := make([]records.Column, len(t.Columns)), make([]string, len(t.Columns))
	for j, isKey := range inKey(t) {
		c := &t.Columns[j]
		columns[j], cells[j] = records.Column{Name: c.Name, Type: types[c.Class]}, r.Cell(c)
		kind := styles[c.Class]
		switch {
		case c.Filler != nil: // the real value never leaves the database
			cells[j] = fmt.Sprintf("CASE WHEN %s IS NOT NULL THEN %s END", sqltext.Quote(c.Name), sqltext.Literal(*c.Filler))
			o.Types[c.Name], columns[j].Type = table.Category, records.Code
		case c.Class == database.Other:
			cells[j] = "NULL"
		case c.Values != nil:
			kind, columns[j].Type, o.Public = table.Category, records.Code, append(o.Public, c.Name)
		case c.Class == database.Text && isKey:
			columns[j].Type = records.Code
		}
		if kind != "" && o.Types[c.Name] == "" && (kind == table.Category || !slices.Contains(o.Public, c.Name)) {
			o.Types[c.Name] = kind
		}
	}
	all := records.New(columns)
	err := r.Query(ctx, "SELECT "+strings.Join(cells, ", ")+" FROM "+r.From(t), func(cells [][]byte) error {
		if room -= len(cells); room < 0 {
			return errTooMany
		}
		return all.Add(cells)
	})
	if err != nil {
		return nil, err
	}
	if dialect == sqltext.SQLite {
		for j, survey := range all.Surveys {
			followCells(&t.Columns[j], survey)
		}
	}
	rows, _, err := database.ReadRows(t.Name, o, func(o table.ReadOptions) (*table.Frame, error) { return all.Read(ctx, o) })
	if err == nil && rows.Len > 0 {
		keepJSONValid(t, rows, all.Surveys)
	}
	return rows, err
}

// followCells takes back what a column of SQLite declares, where its cells are otherwise.
func followCells(c *database.Column, s records.Survey) {
	if s.Longest > c.Length {
		c.Length = 0
	}
	switch {
	case c.Class == database.Boolean && s.Several:
		c.Class = database.Integer
	case c.Class != "":
	case s.Words || s.Longest == 0:
		c.Class = database.Text
	case s.Fractions:
		c.Class = database.Float
	default:
		c.Class = database.Integer
	}
}

// keepUniqueIndexes makes a key of the columns under each unique index that has an expression
// or a condition, if the rows allow. New rows then meet the index too.
func keepUniqueIndexes(t *database.Table, dialect string, rows *database.Rows) {
	for k, index := range t.Indexes {
		var key []int
		for j, c := range t.Columns {
			if index.Unique && sqltext.Mentions(strings.Join(index.Terms, ","), dialect, c.Name) {
				key = append(key, j)
			}
		}
		if key == nil || isKey(t, key) {
			continue
		}
		if _, repeats := rows.Index(key); repeats == 0 {
			t.Unique, t.Indexes[k].Key = append(t.Unique, key), key
		}
	}
}
