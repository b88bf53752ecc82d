package sqldb

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/database/internal/sqltext"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// A Field spells the cells of one column for the type that they go into.
type Field struct {
	Place  int              // in the frame
	Column *database.Column // of the destination
	// IsNumber says that a cell that is not blank is the value itself.
	IsNumber bool
	IsWhole  bool // and that it is whole, and a blank is NULL

	dialect string
	spell   func(b []byte, v float64) []byte
	blank   *string // what a blank is written as, if not NULL
}

// Append appends the text of a cell, unless that is NULL. Bytes are in hexadecimal.
func (f *Field) Append(b []byte, v float64) (_ []byte, ok bool) {
	switch {
	case !math.IsNaN(v):
		return f.spell(b, v), true
	case f.blank != nil:
		return append(b, *f.blank...), true
	}
	return b, false
}

// equals returns the test that the column equals an argument that Append has spelled.
func (f *Field) equals(argument int) string {
	format := "%s = $%d"
	if f.Column.Class == database.Bytes {
		format = map[string]string{sqltext.SQLite: "%s = unhex($%d)", sqltext.Postgres: "%s = decode($%d, 'hex')"}[f.dialect]
	}
	return fmt.Sprintf(format, sqltext.Quote(f.Column.Name), argument)
}

func (p *Plan) newField(t *Target, j int, cells table.Column) Field {
	f := Field{Place: j, Column: &t.Columns[j], dialect: p.Dialect, spell: cells.AppendCell}
	source, class := &t.Source.Columns[j], f.Column.Class
	// SQLite has no types for truths and dates, and an application expects them as it wrote them.
	asRead := p.Source.Dialect == sqltext.SQLite && p.Dialect == sqltext.SQLite
	isText := class == database.Text || asRead && !inKey(t.Source)[j]
	if source.NotNull && !t.Source.Refers(j) && (isText || cells.Blank != "") {
		f.blank = &cells.Blank // such as NaN, or an empty text among dates
	}
	filler := cmp.Or(f.Column.Filler, source.Filler)
	if class == database.JSON && source.Class == class { // which knows whether they are arrays
		filler = source.Filler
	}
	switch {
	case filler != nil:
		f.spell = func(b []byte, _ float64) []byte { return append(b, *filler...) }
	case len(f.Column.Values) > 0 && cells.Kind == table.Identifier: // its real levels were too rare to keep
		f.spell = func(b []byte, v float64) []byte {
			return append(b, f.Column.Values[uint64(v)%uint64(len(f.Column.Values))]...)
		}
	case class == database.Bytes:
		f.spell = func(b []byte, v float64) []byte { return appendHex(b, &cells, v) }
	case class == database.Text, asRead && cells.Prefix+cells.Suffix != "":
	case cells.Kind == table.Integer, cells.Kind == table.Real:
		cells.Prefix, cells.Suffix, f.IsNumber = "", "", true
		f.IsWhole = cells.Kind == table.Integer && f.blank == nil
		if cells.Kind == table.Integer || class == database.Integer && p.Dialect == sqltext.Postgres {
			f.spell = func(b []byte, v float64) []byte { return strconv.AppendInt(b, int64(math.Round(v)), 10) }
		}
	case asRead:
	case class == database.Boolean && cells.HasLevels(), class == database.Integer && cells.IsTruth():
		cells.Levels = asBits(cells.Levels)
	case cells.Kind == table.Date:
		cells.Layout = isoLayout(class, &cells)
	case cells.Kind == table.Duration && class == database.Interval:
		f.spell = func(b []byte, v float64) []byte { return appendInterval(b, v, cells.Decimals) }
	}
	return f
}

// appendHex appends a key that is stored as bytes. One that is not long and hexadecimal stands for its own letters.
func appendHex(b []byte, c *table.Column, v float64) []byte {
	const leastDigits = 16
	text := c.Format(v)
	if _, err := hex.DecodeString(text); err == nil && (c.HasLevels() || len(text) >= leastDigits) {
		return append(b, text...)
	}
	return hex.AppendEncode(b, []byte(text))
}

// asBits respells truths as 0 and 1, which both dialects take.
func asBits(levels []string) []string {
	bits := table.Column{Kind: table.Boolean, Levels: []string{"0", "1"}}
	levels = slices.Clone(levels)
	for k, level := range levels {
		if v, err := bits.Parse(level); err == nil {
			levels[k] = bits.Format(v)
		}
	}
	return levels
}

func isoLayout(class database.Class, c *table.Column) string {
	clock := time.TimeOnly
	if c.Decimals > 0 {
		clock += "." + strings.Repeat("0", c.Decimals)
	}
	switch class {
	case database.Date:
		return time.DateOnly
	case database.Time:
		if strings.Contains(c.Layout, "07") {
			return clock + "-07:00"
		}
		return clock
	case database.Timestamp:
		return time.DateOnly + " " + clock
	case database.Instant:
		return time.DateOnly + " " + clock + "-07:00"
	}
	return c.Layout
}

// appendInterval spells days apart from the rest. PostgreSQL would apply a minus sign to the days alone.
func appendInterval(b []byte, seconds float64, decimals int) []byte {
	c := table.Column{Kind: table.Duration, Decimals: decimals}
	if seconds < 0 {
		c.Layout = "%h:%M:%S"
	}
	return c.AppendCell(b, seconds)
}

// FieldNames spells the list of the columns that are written.
func (t *Target) FieldNames() string {
	places := make([]int, len(t.Fields))
	for k, f := range t.Fields {
		places[k] = f.Place
	}
	return names(t.Columns, places)
}
