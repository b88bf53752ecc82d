package relational

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ebb-sampler/ebb/internal/columns/privacy"
	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// A Summary says in plain words how one table is made. It holds no cell.
type Summary struct {
	Name   string `json:"name"`
	Rows   int    `json:"rows"` // of the real table
	Copied bool   `json:"copied,omitempty"`
	// Keys are its primary, unique and foreign keys.
	Keys []string `json:"keys,omitempty"`
	// Structure is what was found of its links and its order.
	Structure []string        `json:"structure,omitempty"`
	Rules     []string        `json:"rules,omitempty"`
	Privacy   *privacy.Report `json:"privacy,omitempty"`
}

// Describe returns a summary of each table, with parents before their children.
func (m *Model) Describe() []Summary {
	var all []Summary
	for _, t := range m.Order {
		p := m.Tables[t]
		s := Summary{Name: m.Catalog.Tables[t].Name, Rows: p.Rows, Copied: p.Copy != nil, Keys: m.describeKeys(t)}
		if p.isGenerated() {
			s.Structure, s.Rules, s.Privacy = m.describeStructure(t), m.describeRules(t), m.describePrivacy(t)
		}
		all = append(all, s)
	}
	return all
}

func inferred(is bool) string {
	if is {
		return " (inferred)"
	}
	return ""
}

func (m *Model) describeKeys(t int) (lines []string) {
	described := &m.Catalog.Tables[t]
	if len(described.PrimaryKey) > 0 {
		lines = append(lines, "primary key "+described.Spell(described.PrimaryKey)+inferred(described.Inferred))
	}
	for _, key := range described.Unique {
		lines = append(lines, "unique "+described.Spell(key)+inferred(described.Inferred))
	}
	for k, key := range described.ForeignKeys {
		lines = append(lines, "key "+m.keyName(t, k)+inferred(key.Inferred))
	}
	return lines
}

func (m *Model) describeStructure(t int) (lines []string) {
	p, described := m.Tables[t], &m.Catalog.Tables[t]
	say := func(format string, a ...any) { lines = append(lines, fmt.Sprintf(format, a...)) }
	if p.Owner >= 0 {
		say("each row of %s has its own number of these", m.parentName(t, p.Owner))
	}
	if p.Time >= 0 {
		say("they follow each other by %s", described.Columns[p.Time].Name)
	}
	for _, r := range p.Runs {
		say("%s stays for several rows", described.Columns[r.Column].Name)
	}
	for k, d := range p.Links {
		var traits []string
		for _, f := range d.Traits {
			if f.Kind != labelKind || len(f.Path) > 0 {
				traits = append(traits, m.name(m.key(t, k).Parent, f))
			}
		}
		if len(d.Depths) > 1 {
			say("%s forms a hierarchy of %d levels", m.linkName(t, k), len(d.Depths))
		} else if len(traits) > 0 {
			say("%s is chosen by its %s", m.parentName(t, k), strings.Join(traits, ", "))
		}
	}
	for _, text := range described.Checks {
		if _, err := database.ParseCheck(described, text); err != nil {
			say("the check %s is left to the database: %v", text, err)
		}
	}
	return lines
}

func (m *Model) describeRules(t int) (lines []string) {
	p, described := m.Tables[t], &m.Catalog.Tables[t]
	for j, o := range p.Origins {
		if o.From != nil && !m.isKey(t, j) {
			lines = append(lines, described.Columns[j].Name+" = "+m.name(t, *o.From))
		}
	}
	for _, a := range p.Aggregates {
		lines = append(lines, m.describeAggregate(t, a))
	}
	for k, d := range p.Links {
		if d.Level != nil {
			lines = append(lines, fmt.Sprintf("%s = %g + its depth by %s", described.Columns[d.Level.Column].Name, d.Level.Top, m.linkName(t, k)))
		}
		for at, pairs := range [][]pair{d.Same, d.Apart, d.Before, d.After} {
			for _, both := range pairs {
				lines = append(lines, m.name(t, both.Row)+[]string{" = ", " != ", " <= ", " >= "}[at]+m.name(t, both.Parent.through(k)))
			}
		}
	}
	if p.Draw != nil {
		lines = append(lines, p.Draw.table.Rules.Sentences()...)
	}
	return lines
}

func (m *Model) describeAggregate(t int, a aggregate) string {
	columns, child := m.Catalog.Tables[t].Columns, &m.Catalog.Tables[a.Table]
	var factors []string
	for _, j := range a.Factors {
		factors = append(factors, child.Columns[j].Name)
	}
	if a.Discount >= 0 {
		factors = append(factors, "(1 - "+child.Columns[a.Discount].Name+")")
	}
	if a.Less != nil {
		factors = []string{"(" + strings.Join(factors, " * ") + " - " + child.Columns[*a.Less].Name + ")"}
	}
	text := fmt.Sprintf("%s of %s over its rows of %s", a.Op, strings.Join(factors, " * "), child.Name)
	if len(factors) == 0 {
		text = "number of its rows of " + child.Name
	}
	if a.Plus >= 0 {
		text = columns[a.Plus].Name + " + " + text
	}
	return columns[a.Column].Name + " = " + text
}

// describePrivacy returns the report of a table's own step, for the table's own columns.
func (m *Model) describePrivacy(t int) *privacy.Report {
	p := m.Tables[t]
	if p.Draw == nil {
		return nil
	}
	r := p.Draw.table.Privacy
	isOther := func(name string) bool {
		j := slices.IndexFunc(m.Catalog.Tables[t].Columns, func(c database.Column) bool { return c.Name == name })
		return j < 0 || p.Origins[j].From != nil
	}
	r.Subjects = slices.DeleteFunc(slices.Clone(r.Subjects), func(s privacy.Subjects) bool { return s.Table != "" && s.Only != nil })
	r.Withheld = slices.DeleteFunc(slices.Clone(r.Withheld), func(w privacy.Withheld) bool { return isOther(w.Column) })
	r.Verbatim, r.Public, r.MadeUp = slices.DeleteFunc(slices.Clone(r.Verbatim), isOther), slices.DeleteFunc(slices.Clone(r.Public), isOther), nil
	for j, c := range p.schema.Columns {
		if p.Origins[j].From == nil && c.Kind == table.Identifier {
			r.MadeUp = append(r.MadeUp, c.Name)
		}
	}
	return &r
}
