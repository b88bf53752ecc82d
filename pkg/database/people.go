package database

import (
	"slices"
	"strings"

	"github.com/ebb-sampler/ebb/internal/lexicon"
	"github.com/ebb-sampler/ebb/internal/madeup"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// Role returns what a table's name, or that of its key, says of its rows.
func (t *Table) Role() lexicon.Role {
	name := t.Name[strings.LastIndex(t.Name, ".")+1:]
	names := []string{name, strings.TrimSuffix(name, "s"), strings.TrimSuffix(name, "es"), strings.TrimSuffix(name, "n")}
	if stem, ok := strings.CutSuffix(name, "ies"); ok {
		names = append(names, stem+"y")
	}
	if len(t.PrimaryKey) == 1 {
		names = append(names, t.Columns[t.PrimaryKey[0]].Name)
	}
	for _, name := range names {
		if role := lexicon.Read(name).Role; role != lexicon.Unknown {
			return role
		}
	}
	return lexicon.Unknown
}

// HoldsPeople reports whether each row of table t seems to be a person.
func (d *Database) HoldsPeople(t int) bool {
	role, f := d.Tables[t].Role(), d.Rows[t].Frame
	return role == lexicon.Person || role == lexicon.Handler || role != lexicon.Thing && f != nil && slices.ContainsFunc(f.Schema.Columns, func(c table.Column) bool {
		return lexicon.Read(c.Name).Role == lexicon.Birth ||
			slices.Contains([]madeup.Style{madeup.Name, madeup.FirstName, madeup.LastName, madeup.Username, madeup.Email}, c.Look.Style)
	})
}
