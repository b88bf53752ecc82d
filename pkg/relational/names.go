package relational

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ebb-sampler/ebb/internal/lexicon"
)

// names returns what rules call the columns of a step. No two are alike.
func (m *Model) names(t int, s *step) []string {
	features := slices.Concat(s.Context, s.Drawn)
	names := make([]string, len(features))
	for _, plain := range []bool{true, false} { // the table's own columns keep theirs
		for k, f := range features {
			if plain != f.isOwnCell() {
				continue
			}
			name := m.name(t, f)
			for slices.Contains(names, name) {
				name += "'"
			}
			names[k] = name
		}
	}
	return names
}

// name words a feature of a table, as in "previous year" or "Customer.Country".
func (m *Model) name(t int, f feature) string {
	var prefix string
	for _, k := range f.Path {
		if !m.Joined {
			prefix += m.parentName(t, k) + "."
		}
		t = m.key(t, k).Parent
	}
	described, name := &m.Catalog.Tables[t], string(f.Kind)
	switch f.Kind {
	case cellKind:
		name = described.Columns[f.Index].Name
	case countKind:
		name = "number of " + m.Catalog.Tables[f.Table].Name
	case linkedKind:
		name = "link to " + m.parentName(t, f.Index)
	case runKind:
		name = "same " + described.Columns[f.Index].Name
	case labelKind, rowKind:
		prefix, name = cmp.Or(strings.TrimSuffix(prefix, "."), "this row"), ""
	}
	name = prefix + name
	if f.Part != "" {
		name = f.Part + " of " + name
	}
	return strings.TrimSpace(f.Sibling + " " + name)
}

// parentName is the name of a link's parent or, if several links lead there, of its own column.
func (m *Model) parentName(t, link int) string {
	described, key := &m.Catalog.Tables[t], m.key(t, link)
	for k, other := range described.ForeignKeys {
		if key.Parent == t || k != link && other.Parent == key.Parent {
			return m.linkName(t, link)
		}
	}
	return m.Catalog.Tables[key.Parent].Name
}

// columnNames words some columns of a table, as in "Track.AlbumId".
func (m *Model) columnNames(t int, columns []int) string {
	var names []string
	for _, j := range columns {
		names = append(names, m.Catalog.Tables[t].Columns[j].Name)
	}
	return m.Catalog.Tables[t].Name + "." + strings.Join(names, ",")
}

// keyName words a foreign key as a user would state it.
func (m *Model) keyName(t, link int) string {
	key := m.key(t, link)
	return m.columnNames(t, key.Columns) + "=" + m.columnNames(key.Parent, key.ParentColumns)
}

// stem returns the words of a table's name, without the s of a plural.
func (m *Model) stem(t int) string {
	return strings.TrimSuffix(lexicon.Words(m.Catalog.Tables[t].Name), "s")
}

// linkName is the name of the column that tells a link from the table's others. Composite keys share their first ones.
func (m *Model) linkName(t, link int) string {
	described, columns := &m.Catalog.Tables[t], m.key(t, link).Columns
	at := slices.IndexFunc(columns, func(j int) bool { return countOf(described.ForeignColumns(), j) == 1 })
	if at < 0 {
		at = len(columns) - 1
	}
	return described.Columns[columns[at]].Name
}
