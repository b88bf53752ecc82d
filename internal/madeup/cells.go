package madeup

import (
	"slices"
	"strings"

	"github.com/ebb-sampler/ebb/internal/lazy"
	"github.com/ebb-sampler/ebb/internal/lexicon"
	"github.com/ebb-sampler/ebb/internal/splitmix"
)

// A Column is a column of a table. Its Look is zero unless its values are made up.
type Column struct {
	Name string
	Look Look
}

// Cells returns the function that gives each row its cell in column j. Different
// rows get different cells. The columns that describe one person get the same
// cell, and so agree. Without a look, the cell is the row's number.
func Cells(columns []Column, j int, seed uint64) func(row uint64) float64 {
	look := columns[j].Look
	if look.Style == "" {
		return func(row uint64) float64 { return float64(row) }
	}
	size, limit, base := look.firstSize(), uint64(cellLimit), uint64(0)
	if slices.Contains(personal, look.Style) {
		p := personOf(columns, j)
		j, size, limit, base = p.first, languages()[p.language].size(), personLimit, uint64(p.language)*personLimit
	}
	// The name is in the key so that tables sampled with one seed do not share their keys.
	key := splitmix.Next(splitmix.Next(seed) + uint64(j))
	for _, r := range columns[j].Name {
		key = splitmix.Next(key + uint64(r))
	}
	var blocks []uint64
	if r, ok := makers[look.Style].(ranged); ok {
		blocks = r.blocks(look)
	}
	return func(row uint64) float64 {
		start := uint64(0)
		for _, n := range blocks {
			if row-start < n {
				return float64(start + shuffle(row-start, n, n, key))
			}
			start += n
		}
		return float64(base + start + shuffle(row-start, size, limit-start, key))
	}
}

// personal lists the styles that describe a person, the most telling first.
var personal = []Style{Name, FirstName, LastName, Email, Username}

// A person is a group of columns, of different styles, that name one person.
type person struct {
	role     string
	first    int // column
	language int
	styles   []Style
}

// personOf groups the personal columns, and returns the group of column j. A column
// joins the person with its role, as manager_email joins manager. Failing that, it
// joins the first person, unless one of the two is a bystander.
func personOf(columns []Column, j int) *person {
	var people []*person
	var found *person
	for _, style := range personal {
		for _, sameRole := range []bool{true, false} {
			for k, c := range columns {
				if c.Look.Style != style {
					continue
				}
				role := roleOf(c.Name)
				if slices.ContainsFunc(people, func(p *person) bool { return p.role == role && p.styles[0] != style }) != sameRole {
					continue
				}
				at := slices.IndexFunc(people, func(p *person) bool { return p.takes(style, role, sameRole) })
				if at < 0 {
					at, people = len(people), append(people, &person{role: role, first: k})
				}
				p := people[at]
				p.styles, p.language = append(p.styles, style), max(p.language, languageOf(c.Look.Locale))
				if k == j {
					found = p
				}
			}
		}
	}
	return found
}

func (p *person) takes(style Style, role string, sameRole bool) bool {
	switch {
	case slices.Contains(p.styles, style):
		return false
	case sameRole:
		return p.role == role
	}
	return !isBystander(role) && !isBystander(p.role)
}

// isBystander reports whether a role is that of someone whom a row mentions but is not about.
func isBystander(role string) bool {
	return lexicon.Read(role).Role == lexicon.Handler || otherPerson().MatchString(role)
}

var (
	otherPerson = lazy.Regexp(`\b(by|to|referrer|emergency|kin|spouse|parent|mother|father|guardian|teacher)\b`)
	// roleless matches the words of a header that say what a value is, not whose.
	roleless = lazy.Regexp(`^((full|first|last|given|family|sur|fore|user|vor|nach)?(name)?|e|e?mail|address|login|work|primary)$`)
)

// roleOf returns "billing" for "billing_first_name".
func roleOf(header string) string {
	return strings.Join(slices.DeleteFunc(strings.Fields(lexicon.Words(header)), roleless().MatchString), " ")
}
