package database

import (
	"slices"
	"strings"

	"github.com/ebb-sampler/ebb/internal/lazy"
	"github.com/ebb-sampler/ebb/internal/lexicon"
	"github.com/ebb-sampler/ebb/internal/madeup"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// Role returns what a table's name, or that of its key, says of its rows.
func (t *Table) Role() lexicon.Role {
	name := t.Name[strings.LastIndex(t.Name, ".")+1:]
	names := []string{name, strings.TrimSuffix(name, "s"), strings.TrimSuffix(name, "es"), strings.TrimSuffix(name, "n"), strings.TrimSuffix(name, "en"), strings.TrimSuffix(name, "e")}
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
		if words := strings.Fields(lexicon.Words(name)); len(words) > 0 && tableRoles[words[len(words)-1]] != lexicon.Unknown {
			return tableRoles[words[len(words)-1]]
		}
	}
	return lexicon.Unknown
}

// tableRoles has words that are clear as the names of tables, but not as those of columns.
var tableRoles = func() map[string]lexicon.Role {
	roles := map[string]lexicon.Role{}
	for role, words := range map[lexicon.Role]string{
		lexicon.Thing:   "track playlist tag role permission unit kind method priority reason calendar",
		lexicon.Person:  "people child children beneficiary family contact friend volunteer athlete inmate profile",
		lexicon.Handler: "staff crew worker driver courier pilot tutor coach instructor therapist officer admin arzte aerzte",
	} {
		for word := range strings.FieldsSeq(words) {
			roles[word] = role
		}
	}
	return roles
}()

// HoldsPeople reports whether each row of table t seems to be a person.
func (d *Database) HoldsPeople(t int) bool {
	role := d.Tables[t].Role()
	for j := 0; j < len(d.Tables[t].Columns) && role != lexicon.Thing && d.Rows[t].Len > 0; j++ {
		c := d.Column(t, j)
		if lexicon.Read(c.Name).Role == lexicon.Birth || isName(c) || c.Look.Style == madeup.Username || c.Look.Style == madeup.Email {
			return true
		}
	}
	return role == lexicon.Person || role == lexicon.Handler
}

func isName(c *table.Column) bool {
	return c.Look.Style == madeup.Name || c.Look.Style == madeup.FirstName || c.Look.Style == madeup.LastName
}

// Column returns a column of a table that has rows. One that was taken for people's names, for no better
// reason than that it is called "name", is text where the table or its values say that it names things.
func (d *Database) Column(t, j int) *table.Column {
	rows, role := d.Rows[t], d.Tables[t].Role()
	c := &rows.Frame.Schema.Columns[j]
	if !isName(c) || lexicon.Words(c.Name) != "name" {
		return c
	}
	if role != lexicon.Thing && (role != lexicon.Unknown || rows.Verbatim == nil || MayBeNames(&rows.Verbatim.Schema.Columns[j])) {
		return c
	}
	text := table.Column{Name: c.Name, Blank: c.Blank, Look: table.Look{Style: madeup.Text}}
	return new(text.AsIdentifier(slices.Repeat([]string{"Some few words"}, 5), rows.Len))
}

var fullName = lazy.Regexp(`^\p{Lu}\pL*\.?(,? \p{Lu}[\pL'-]+){1,2}$`)

// MayBeNames reports whether the levels of a column could be people's names, also in a language that is not known.
func MayBeNames(c *table.Column) bool {
	others := slices.DeleteFunc(slices.Clone(c.Levels), fullName().MatchString)
	return lexicon.AreNames(c.Levels, lexicon.Header{Role: lexicon.Personal}) || 4*len(others) < len(c.Levels)
}
