package relational

import (
	"fmt"
	"slices"

	"github.com/ebb-sampler/ebb/internal/wording"
)

// subjectPath leads from the one table whose subjects recur to those subjects, perhaps through their documents.
func (m *Model) subjectPath() []int {
	if parent := m.key(len(m.Tables)-1, 0).Parent; len(m.Catalog.Tables[parent].ForeignKeys) > 0 {
		return []int{0, 0}
	}
	return []int{0}
}

// Recurrence words how the subjects of one table return.
func (m *Model) Recurrence() (lines []string) {
	t, path := len(m.Tables)-1, m.subjectPath()
	for at, described := range m.Catalog.Tables[:t] {
		var names []string
		for j, c := range described.Columns {
			if !described.Refers(j) {
				names = append(names, c.Name)
			}
		}
		if at == 1 && len(path) > 1 {
			lines = append(lines, "their rows come in groups, each with the same "+wording.ListSome(names, 12))
		} else {
			lines = append(lines, "subjects return in new rows, each with the same "+wording.ListSome(names, 12))
		}
	}
	for k := range path {
		if at := m.follow(t, path[:len(path)-1-k]); m.Tables[at].Time >= 0 {
			whose := []string{"subject", "group"}[k]
			lines = append(lines, fmt.Sprintf("a %s's rows follow each other by %q", whose, m.Catalog.Tables[at].Columns[m.Tables[at].Time].Name))
		}
	}
	return lines
}

// Timeline returns, for one table whose subjects recur, the column by which a subject's rows follow
// each other or −1, and the columns that stay with the subject.
func (m *Model) Timeline() (time int, constant []int) {
	t := len(m.Tables) - 1
	key := m.key(t, 0)
	if len(m.subjectPath()) == 1 {
		return m.Tables[t].Time, key.Columns
	}
	time = -1
	for at, j := range key.Columns {
		if at == m.Tables[key.Parent].Time {
			time = j
		} else if slices.Contains(m.key(key.Parent, 0).Columns, at) {
			constant = append(constant, j)
		}
	}
	return time, constant
}

// Span returns the least and the greatest value of a column of that table.
func (m *Model) Span(column int) (lo, hi float64) {
	t := len(m.Tables) - 1
	if from := m.Tables[t].Origins[column].From; from != nil {
		return m.Tables[m.follow(t, from.Path)].span(from.Index)
	}
	return m.Tables[t].span(column)
}
