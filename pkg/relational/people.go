package relational

import (
	"slices"

	"github.com/ebb-sampler/ebb/internal/lexicon"
	"github.com/ebb-sampler/ebb/internal/madeup"
	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/table"
)

func (l *learner) role(t int) lexicon.Role { return l.Catalog.Tables[t].Role() }

// isPeople reports whether each row of a table is a person.
func (l *learner) isPeople(t int) bool {
	if l.Joined {
		return t < len(l.Tables)-1
	}
	return slices.Contains(l.Subjects, l.Catalog.Tables[t].Name) || l.source.HoldsPeople(t)
}

func (l *learner) hasColumn(t int, test func(*table.Column) bool) bool {
	return l.Tables[t].Rows > 0 && slices.ContainsFunc(places(len(l.Tables[t].Origins)), func(j int) bool { return test(l.source.Column(t, j)) })
}

// isReference reports whether a table lists things that others refer to, and can hold no
// people. Where its name does not say that it has things, it may have little but labels.
func (l *learner) isReference(t int) bool {
	const mostLabelled, mostLabels = 250, 3
	described, rows := &l.Catalog.Tables[t], l.source.Rows[t]
	if rows.Verbatim == nil || l.isPeople(t) || len(l.children(t)) == 0 {
		return false
	}
	if l.hasColumn(t, func(c *table.Column) bool {
		role := lexicon.Read(c.Name).Role
		return role == lexicon.Person || role == lexicon.Handler || role == lexicon.Trait || l.isSubject(t, c.Name) ||
			c.Kind == table.Identifier && c.Look.Style != madeup.Text && c.Look.Style != madeup.Key && c.Look.Style != ""
	}) {
		return false
	}
	if l.role(t) == lexicon.Thing {
		return true
	}
	labels, others := 0, 0
	for j := range rows.Verbatim.Schema.Columns {
		switch c := &rows.Verbatim.Schema.Columns[j]; {
		case l.isKey(t, j) || c.Kind == table.Boolean:
		case c.Kind == table.Category && 2*len(c.Levels) > rows.Len && !database.MayBeNames(c):
			labels++
		default:
			others++
		}
	}
	named := labels > 0 || len(described.Columns) == 1
	return rows.Len <= mostLabelled && named && labels <= mostLabels && others == 0 && l.isMuchUsed(t)
}

// isMuchUsed reports whether each row of a table is named by many others, as a level is.
func (l *learner) isMuchUsed(t int) bool {
	return slices.ContainsFunc(l.children(t), func(c child) bool { return l.Tables[c.table].Rows >= 5*l.Tables[t].Rows })
}

func (l *learner) isSubject(t int, column string) bool {
	return slices.Contains(l.columnsOf(t, l.Subjects), column)
}

// isKey reports whether a column is part of the primary key, or of a foreign one.
func (m *Model) isKey(t, column int) bool {
	described := &m.Catalog.Tables[t]
	for _, key := range described.ForeignKeys {
		if slices.Contains(key.Columns, column) {
			return true
		}
	}
	return slices.Contains(described.PrimaryKey, column)
}

// chooseCopies finds the tables that are copied. Their parents must all be copied too.
func (l *learner) chooseCopies() error {
	copied := make([]bool, len(l.Tables))
	for t := range copied {
		copied[t] = !l.Joined && l.source.Rows[t].Verbatim != nil && (slices.Contains(l.Public, l.Catalog.Tables[t].Name) || l.isReference(t))
	}
	for changed := true; changed; {
		changed = false
		for t := range copied {
			for _, key := range l.Catalog.Tables[t].ForeignKeys {
				if copied[t] && !copied[key.Parent] && l.Tables[key.Parent].Rows > 0 {
					copied[t], changed = false, true
				}
			}
		}
	}
	for t, p := range l.Tables {
		if name := l.Catalog.Tables[t].Name; copied[t] {
			p.copied = l.source.Rows[t].Verbatim
			p.Copy = p.copied.Schema
		} else if slices.Contains(l.Public, name) && p.Rows > 0 {
			return errNotCopied(name)
		}
	}
	return nil
}

// fewHandlers is the most people who are taken to work on rows about others, and not to be in them.
const fewHandlers = 20

// subjectPaths returns the paths to the ancestors whom whole rows of a table are about: people
// or, where none are known, the first owner.
func (l *learner) subjectPaths(t int) [][]int {
	paths, top := l.distinctPaths(t), []int(nil)
	for at := l.Tables[t]; at.Owner >= 0; at = l.Tables[l.follow(t, top)] {
		top = append(slices.Clone(top), at.Owner)
		if !slices.ContainsFunc(paths, func(path []int) bool { return slices.Equal(path, top) }) {
			paths = append(paths, top)
		}
	}
	most, named := 0, make([]int, len(paths))
	if l.isPeople(t) {
		most = l.Tables[t].Rows
	}
	for k, path := range paths {
		if end := l.follow(t, path); l.Tables[end].Copy == nil && l.isPeople(end) {
			named[k] = distinct(l.ancestors(t, feature{Path: path}))
			most = max(most, named[k])
		}
	}
	var subjects [][]int
	for k, path := range paths {
		onlyHandlers := named[k] == most && l.role(l.follow(t, path)) == lexicon.Handler && named[k] < l.minSubjects()
		if named[k] > fewHandlers || named[k] > 0 && named[k] == most && !onlyHandlers || most == 0 && slices.Equal(path, top) {
			subjects = append(subjects, path)
		}
	}
	return subjects
}

// ancestors returns, for each real row, the row that a feature is read from, or −1.
func (l *learner) ancestors(t int, f feature) []int32 {
	r, rows := l.read(t, feature{variable: variable{Kind: rowKind}, Path: f.Path, Sibling: f.Sibling}), noRows(l.tables[t].n)
	for i := range rows {
		if v := r.at(i); v >= 0 {
			rows[i] = int32(v)
		}
	}
	return rows
}

// distinct counts the different rows among some.
func distinct(rows []int32) int {
	return len(slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(rows))), func(i int32) bool { return i < 0 }))
}
