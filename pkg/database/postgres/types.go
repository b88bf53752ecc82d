package postgres

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/database/internal/sqldb"
	"github.com/ebb-sampler/ebb/pkg/database/internal/sqltext"
)

// classes and fillers go by a type's name in pg_type.
var (
	classes = map[string]database.Class{
		"int2": database.Integer, "int4": database.Integer, "int8": database.Integer, "oid": database.Integer,
		"float4": database.Float, "float8": database.Float, "numeric": database.Decimal, "money": database.Decimal, "bool": database.Boolean,
		"date": database.Date, "time": database.Time, "timetz": database.Time, "timestamp": database.Timestamp, "timestamptz": database.Instant,
		"interval": database.Interval, "uuid": database.UUID, "inet": database.IP, "cidr": database.IP, "macaddr": database.MAC, "macaddr8": database.MAC,
		"json": database.JSON, "jsonb": database.JSON, "bytea": database.Bytes,
	}
	fillers = map[string]string{
		"json": "{}", "jsonb": "{}", "bytea": "", "xml": "<empty/>", "hstore": "", "ltree": "", "tsvector": "", "varbit": "",
		"point": "(0,0)", "box": "(0,0),(0,0)", "circle": "<(0,0),0>", "lseg": "[(0,0),(0,0)]", "path": "[(0,0)]", "polygon": "((0,0))",
	}
	largest = map[string]int64{"int2": math.MaxInt16, "int4": math.MaxInt32, "int8": math.MaxInt64, "oid": math.MaxUint32}
)

// describe gives a column what its type says, given that type's typname, typtype and typcategory.
func describe(c *database.Column, name, kind, category string) {
	c.Class, c.Largest = cmp.Or(classes[name], database.Other), largest[name]
	size := append(sqldb.Sizes(c.Type), 0)[0]
	switch filler, known := fillers[name]; {
	case known:
		c.Filler = &filler
	case category == "A", kind == "m": // arrays and multiranges
		c.Filler = new("{}")
	case kind == "r":
		c.Filler = new("empty")
	case name == "bit":
		c.Filler = new(strings.Repeat("0", size))
	case name == "char":
		c.Class, c.Length = database.Text, 1
	case category == "S", kind == "e":
		c.Class, c.Length = database.Text, size
	case name == "numeric":
		c.Largest = sqldb.LargestDecimal(c.Type)
	}
}

// types are those of one destination.
type types struct {
	ctx context.Context
	db  *conn
}

// Accept creates an enum that the destination lacks.
func (t types) Accept(c *database.Column) (sql string, ok bool, err error) {
	if sql, ok = sqltext.Type(c.Type, sqltext.Postgres); !ok {
		return "", false, nil
	}
	var found string
	failure, err := sqldb.Try(t.ctx, t.db, func() (err error) {
		if found, err = sqldb.Value(t.ctx, t.db, "SELECT to_regtype($1)", sql); err != nil || found != "" || c.Values == nil {
			return err
		}
		if tokens, _ := sqltext.Split(sql, sqltext.Postgres); tokens.At(1).Is(".") {
			if err := createSchema(t.ctx, t.db, tokens[0].Text); err != nil {
				return err
			}
		}
		found = sql
		return t.db.Exec(t.ctx, "CREATE TYPE "+sql+" AS ENUM ("+sqltext.Literals(c.Values)+")")
	})
	return sql, failure == nil && found != "", err
}

var typeNames = map[database.Class]string{
	database.Integer: "bigint", database.Float: "double precision", database.Decimal: "numeric", database.Boolean: "boolean",
	database.Date: "date", database.Time: "time", database.Timestamp: "timestamp", database.Instant: "timestamptz",
	database.Interval: "interval", database.UUID: "uuid", database.IP: "inet", database.MAC: "macaddr",
	database.JSON: "jsonb", database.Bytes: "bytea",
}

func (types) OfClass(c *database.Column) string {
	const longest = 10 << 20
	if c.Length > 0 && c.Length <= longest {
		return fmt.Sprintf("varchar(%d)", c.Length)
	}
	return cmp.Or(typeNames[c.Class], "text")
}
