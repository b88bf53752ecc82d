package relational

import (
	"slices"
	"strings"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/lexicon"
	"github.com/ebb-sampler/ebb/internal/lists"
	"github.com/ebb-sampler/ebb/internal/madeup"
	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/table"
)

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
		name := l.Catalog.Tables[t].Name
		if copied[t] {
			p.copied = l.source.Rows[t].Verbatim
			p.Copy = p.copied.Schema
		} else if slices.Contains(l.Public, name) && p.Rows > 0 {
			return errNotCopied(name)
		}
	}
	return nil
}

func errNotCopied(name string) error {
	return advice.Errorf("%s: a table is copied only if it has at most %d rows, and all its parents are copied", advice.Set("Public", name), database.MaxVerbatim)
}

// isReference reports whether a table lists things that others refer to, or pairs of them, and can hold no people.
func (l *learner) isReference(t int) bool {
	suggestsPeople := func(j int) bool {
		c := l.source.Column(t, j)
		role := lexicon.Read(c.Name).Role
		return role == lexicon.Person || role == lexicon.Handler || role == lexicon.Trait || l.isSubject(t, c.Name) ||
			c.Kind == table.Identifier && c.Look.Style != madeup.Text && c.Look.Style != madeup.Key && c.Look.Style != ""
	}
	switch {
	case l.isPeople(t) || slices.ContainsFunc(lists.UpTo[int](len(l.Tables[t].Origins)), suggestsPeople):
		return false
	case l.isBridge(t):
		return true
	case len(l.children(t)) == 0 || slices.ContainsFunc(l.children(t), l.haveOneEach):
		return false
	}
	return l.role(t) == lexicon.Thing || l.hasOnlyLabels(t) && slices.ContainsFunc(l.children(t), l.usesAsLevels)
}

// isBridge reports whether a table has nothing but keys, and its foreign ones together are unique.
func (l *learner) isBridge(t int) bool {
	described := &l.Catalog.Tables[t]
	onlyKeys := !slices.ContainsFunc(lists.UpTo[int](len(described.Columns)), func(j int) bool { return !l.isKey(t, j) })
	return onlyKeys && len(described.ForeignKeys) > 1 && slices.ContainsFunc(described.Keys(), func(key []int) bool { return isSubset(key, described.ForeignColumns()) })
}

// haveOneEach reports whether the rows of a child are people, and most have a parent to themselves, as they do a home.
func (l *learner) haveOneEach(c child) bool {
	parents := l.source.Rows[c.table].Parents[c.link]
	linked := len(parents) - countOf(parents, -1)
	return l.isPeople(c.table) && linked >= l.minSubjects() && 4*distinct(parents) > 3*linked
}

// hasOnlyLabels reports whether a small table has nothing but keys, flags, and a few columns that are headed as labels.
func (l *learner) hasOnlyLabels(t int) bool {
	const mostRows, mostLabels = 250, 3
	rows, labels := l.source.Rows[t], 0
	for j := range rows.Verbatim.Schema.Columns {
		switch c := &rows.Verbatim.Schema.Columns[j]; {
		case c.Kind == table.Category && database.MayBeNames(c):
			return false
		case l.isKey(t, j) || c.Kind == table.Boolean:
		case c.Kind == table.Category && 2*len(c.Levels) > rows.Len && l.isHeadedAsLabel(t, c.Name):
			labels++
		default:
			return false
		}
	}
	first := &rows.Verbatim.Schema.Columns[0]
	keyIsLabel := rows.Verbatim.Schema.Width() == 1 && !slices.Contains(strings.Fields(lexicon.Words(first.Name)), "id")
	return rows.Len <= mostRows && (labels > 0 || keyIsLabel) && labels <= mostLabels
}

// isHeadedAsLabel reports whether a header says that its cells name the rows, or repeats the table's name.
func (l *learner) isHeadedAsLabel(t int, header string) bool {
	return lexicon.IsLabel(header) || strings.HasPrefix(l.stem(t), lexicon.Words(header))
}

// usesAsLevels reports whether many rows of a child name each parent, and are known to be about something else.
// Otherwise they may be the records of that parent, whoever it is.
func (l *learner) usesAsLevels(c child) bool {
	parent := l.key(c.table, c.link).Parent
	hasOther := slices.ContainsFunc(l.Catalog.Tables[c.table].ForeignKeys, func(key database.ForeignKey) bool {
		return key.Parent != parent && (l.isPeople(key.Parent) || l.Tables[key.Parent].Rows > l.Tables[parent].Rows)
	})
	return l.Tables[c.table].Rows >= 5*l.Tables[parent].Rows && (hasOther || l.isPeople(c.table) || l.role(c.table) == lexicon.Thing)
}

// anyOther labels the rows of a copied table that too few subjects name. New rows choose evenly
// among those, so the long tail of a catalogue is used, and nothing tells which of it was.
const anyOther = "(any other row)"

// pool gives that label to the cells whose own is not kept, and reports whether there are any.
func pool(labels *table.Column, cells []float64, kept *table.Column) (some bool) {
	places := labels.LevelsIn(kept)
	for i, v := range cells {
		if v >= 0 && places[int(v)] < 0 {
			cells[i], some = float64(len(labels.Levels)), true
		}
	}
	if some {
		labels.Levels = append(slices.Clone(labels.Levels), anyOther)
	}
	return some
}
