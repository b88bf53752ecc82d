package sqlite

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/database/internal/sqldb"
	"github.com/ebb-sampler/ebb/pkg/database/internal/sqltext"
)

// An affinity is what SQLite turns a column's values into, if they allow.
type affinity int

const (
	asIs affinity = iota
	asText
	asNumber // whole, if it can be
	asReal
)

func has(sql string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(strings.ToUpper(sql), part) })
}

// affinityOf follows section 3.1 of "Datatypes In SQLite".
func affinityOf(sql string) affinity {
	switch {
	case has(sql, "INT"):
		return asNumber
	case has(sql, "CHAR", "CLOB", "TEXT"):
		return asText
	case has(sql, "BLOB") || sql == "":
		return asIs
	case has(sql, "REAL", "FLOA", "DOUB"): //nolint:misspell // as SQLite has it
		return asReal
	}
	return asNumber
}

// describe gives a column what its type says. One that says nothing has no class.
func describe(c *database.Column) {
	switch affinity := affinityOf(c.Type); {
	case has(c.Type, "JSON"):
		c.Class, c.Filler = database.JSON, new("{}")
	case affinity == asText:
		c.Class, c.Length = database.Text, append(sqldb.Sizes(c.Type), 0)[0]
	case affinity == asReal:
		c.Class = database.Float
	case has(c.Type, "BLOB"):
		c.Class, c.Filler = database.Bytes, new("")
	case has(c.Type, "POINT", "INTERVAL"):
	case has(c.Type, "INT"):
		c.Class, c.Largest = database.Integer, math.MaxInt64
	case has(c.Type, "BOOL"):
		c.Class = database.Boolean
	case has(c.Type, "DATETIME", "TIMESTAMP"):
		c.Class = database.Timestamp
	case has(c.Type, "DATE"):
		c.Class = database.Date
	case has(c.Type, "TIME"):
		c.Class = database.Time
	case has(c.Type, "NUM", "DEC", "MONEY"):
		c.Class = database.Decimal
	}
}

// types are those that a new table gets.
type types struct{}

func (types) Accept(c *database.Column) (string, bool, error) {
	if strings.EqualFold(c.Type, "ANY") { // which converts nothing in a strict table
		return "", true, nil
	}
	sql, ok := sqltext.Type(c.Type, sqltext.SQLite)
	return sql, ok, nil
}

var typeNames = map[database.Class]string{
	database.Integer: "INTEGER", database.Float: "REAL", database.Decimal: "NUMERIC", database.Boolean: "BOOLEAN",
	database.Date: "DATE", database.Time: "TIME", database.Timestamp: "DATETIME", database.Instant: "DATETIME",
	database.JSON: "JSON", database.Bytes: "BLOB",
}

func (types) OfClass(c *database.Column) string {
	if c.Length > 0 {
		return fmt.Sprintf("VARCHAR(%d)", c.Length)
	}
	return cmp.Or(typeNames[c.Class], "TEXT")
}
