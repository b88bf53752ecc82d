package database

import (
	"fmt"

	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/database/internal/sqlcheck"
)

// A Check is a condition on the cells of one row. Its methods are Columns and Holds.
type Check = sqlcheck.Check

// ParseCheck reads one of a table's checks. It is an error if the SQL has
// a function or an operator that Ebb cannot work out.
func ParseCheck(t *Table, sql string) (*Check, error) {
	columns := make([]sqlcheck.Column, len(t.Columns))
	for j, c := range t.Columns {
		columns[j] = sqlcheck.Column{Name: c.Name, Storage: storages[c.Class], Collation: c.Collation, NotNull: c.NotNull, Order: c.Values}
		if c.Class == "" && c.Type == "" {
			columns[j].Storage = sqlcheck.AsIs
		}
	}
	check, err := sqlcheck.Parse(sql, t.Dialect, columns)
	if err != nil {
		return nil, fmt.Errorf("the check %s of table %q: %w", wording.Clip(sql), t.Name, err)
	}
	return check, nil
}

var storages = map[Class]sqlcheck.Storage{
	Text: sqlcheck.AsText, UUID: sqlcheck.AsText, JSON: sqlcheck.AsText, Integer: sqlcheck.AsInteger, Float: sqlcheck.AsFloat,
	Boolean: sqlcheck.AsTruth, Date: sqlcheck.AsDay, Bytes: sqlcheck.Opaque, IP: sqlcheck.Opaque, MAC: sqlcheck.Opaque, Other: sqlcheck.Opaque,
}
