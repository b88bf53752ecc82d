package relational

import (
	"slices"

	"github.com/ebb-sampler/ebb/internal/columns/privacy"
	"github.com/ebb-sampler/ebb/internal/lexicon"
)

func (l *learner) role(t int) lexicon.Role { return l.Catalog.Tables[t].Role() }

// isPeople reports whether each row of a table is a person.
func (l *learner) isPeople(t int) bool {
	if l.Joined {
		return t < len(l.Tables)-1
	}
	return slices.Contains(l.Subjects, l.Catalog.Tables[t].Name) || l.source.HoldsPeople(t)
}

func (l *learner) isSubject(t int, column string) bool {
	return slices.Contains(l.columnsOf(t, l.Subjects), column)
}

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
		handlers := l.role(l.follow(t, path)) == lexicon.Handler
		if handlers && l.Joined && 2*named[k] <= most {
			continue // as in a table whose rows stand alone
		}
		onlyHandlers := named[k] == most && handlers && named[k] < l.minSubjects()
		if named[k] > privacy.FewHandlers || named[k] > 0 && named[k] == most && !onlyHandlers || most == 0 && slices.Equal(path, top) {
			subjects = append(subjects, path)
		}
	}
	return subjects
}

// ancestors returns, for each row, the row that a feature is read from, or −1.
func (g *graph) ancestors(t int, f feature) []int32 {
	r, rows := g.read(t, feature{variable: variable{Kind: rowKind}, Path: f.Path, Sibling: f.Sibling}), noRows(g.tables[t].n)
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
