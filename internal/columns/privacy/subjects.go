package privacy

import (
	"cmp"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/lexicon"
	"github.com/ebb-sampler/ebb/internal/madeup"
	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// A kind of subject sorts the rows by who they are about.
type kind struct {
	partition
	columns []int  // that tell one subject from another
	table   string // or the related table that does
	keyed   bool   // each of the columns is a key, and not one trait among several
	named   int    // subjects, without the rows that name nobody
	need    int    // subjects that must share what is stored
	only    []int  // if not nil, the only columns that are about these subjects
}

func (k *kind) guards(column int) bool { return k.only == nil || slices.Contains(k.only, column) }

// FewHandlers is the most people who are taken to work on the rows, and not to be in them.
const FewHandlers = 20

// findSubjects sets the kinds of subject, and reports them.
func (t *Table) findSubjects() error {
	for j := range t.columns {
		if c := &t.columns[j]; c.isKey() {
			if err := t.addKey(c); err != nil {
				return err
			}
		}
	}
	t.addGroups()
	slices.SortStableFunc(t.kinds, func(a, b *kind) int { return cmp.Compare(b.named, a.named) })
	for _, k := range t.kinds {
		if t.splitsAKey(k) {
			continue // the report would count people twice; k still guards anyone who has several keys
		}
		t.Report.Subjects = append(t.Report.Subjects, Subjects{
			Table: k.table, Columns: t.names(k.columns), Together: !k.keyed, Count: k.named, Need: k.need, Only: t.names(k.only),
		})
	}
	return nil
}

// isKey reports whether equal cells of the column are of one subject.
func (c *column) isKey() bool {
	switch role := c.header.Role; {
	case c.subject:
		return true
	case c.public || c.derived || role == lexicon.Thing:
		return false
	case c.Kind == table.Identifier:
		return true
	default: // patient_id, with too few values to look like a key
		return role == lexicon.Person && c.header.Key && c.Kind != table.Date && c.Kind != table.Boolean
	}
}

func (c *column) isPersonalKey() bool {
	return c.isKey() && (c.subject || c.header.Role == lexicon.Person || c.header.Role == lexicon.Personal)
}

// addKey adds the subjects that a key names, unless each has one row.
func (t *Table) addKey(c *column) error {
	nobody := func(i int) bool { return c.namesNobody(t.Frame, i) }
	k := &kind{partition: c.values, columns: []int{c.index}, keyed: true}
	if c.Kind != table.Identifier {
		k.partition = c.values.apart(nobody)
	}
	for _, row := range k.first {
		if !nobody(int(row)) {
			k.named++
		}
	}
	k.need = min(t.MinSubjects, k.classes())
	if k.need < t.MinSubjects && (c.subject || c.header.Role == lexicon.Person && !t.namesPeople(t.MinSubjects)) {
		return t.tooFew(advice.Sprintf("column %q names only %s", c.Name, wording.Count(k.named, "subject")))
	}
	if k.classes() == 1 || k.classes() == t.Frame.Rows {
		return nil
	}
	handlers := c.header.Role == lexicon.Handler && (k.named <= FewHandlers || t.namesPeople(2*k.named))
	if handlers && !c.subject && c.Kind == table.Identifier {
		t.handlers = append(t.handlers, k)
	}
	if !c.subject && (handlers || t.areNamesakes(c)) {
		if k.only, k.need = t.traitsOf(k), t.MinSubjects; k.only == nil {
			return nil
		}
	}
	for _, other := range t.kinds {
		if slices.Equal(other.of, k.of) && other.only == nil && k.only == nil {
			other.columns = append(other.columns, c.index)
			return nil
		}
	}
	t.kinds = append(t.kinds, k)
	return nil
}

// namesPeople reports whether some key says that the rows are about at least so many people.
func (t *Table) namesPeople(least int) bool {
	return slices.ContainsFunc(t.columns, func(c column) bool {
		return c.isPersonalKey() && c.values.classes() >= least
	})
}

// areNamesakes reports whether a column has given or family names, and a personal key tells
// apart the people who share one.
func (t *Table) areNamesakes(names *column) bool {
	isPart := func(c *column) bool { return c.Look.Style == madeup.FirstName || c.Look.Style == madeup.LastName }
	return isPart(names) && slices.ContainsFunc(t.columns, func(c column) bool {
		return c.isPersonalKey() && !isPart(&c) && c.values.classes() > names.values.classes() &&
			c.values.refine(names.values).classes() == c.values.classes() && c.isFilled(t.Frame)
	})
}

// isFilled reports whether a key names somebody in every row.
func (c *column) isFilled(f *table.Frame) bool {
	return !slices.ContainsFunc(c.values.first, func(row int32) bool { return c.namesNobody(f, int(row)) })
}

func (c *column) namesNobody(f *table.Frame, row int) bool {
	if c.Kind != table.Identifier {
		return math.IsNaN(f.At(row, c.index))
	}
	_, ok := f.Class(row, c.index)
	return !ok
}

// traitsOf returns the columns that are constant for each subject of a kind.
func (t *Table) traitsOf(k *kind) []int {
	var traits []int
	pairs := k.pairs()
	for _, c := range t.columns {
		if c.Kind != table.Identifier && !c.public && !c.derived && c.header.Role != lexicon.Thing && c.values.follows(pairs) {
			traits = append(traits, c.index)
		}
	}
	return traits
}

// holdOutGroups returns groups of rows that split no subject. Kinds that cross,
// as buyers and sellers do, would link all rows: the most numerous kind then decides.
func holdOutGroups(kinds []*kind, least int) []int32 {
	var groups partition
	for _, k := range kinds {
		switch {
		case k.only != nil || k.classes() < least:
		case groups.of == nil:
			groups = k.partition
		default:
			joined := groups.join(k.partition)
			if joined.classes() >= 4*least && 5*int(slices.Max(joined.size)) <= len(joined.of) {
				groups = joined
			}
		}
	}
	if groups.of == nil {
		return nil
	}
	// To hold out a subject with a third of the rows would leave too little to train on.
	return groups.apart(func(i int) bool { return 3*int(groups.size[groups.of[i]]) > len(groups.of) }).of
}

func (t *Table) names(columns []int) []string {
	var names []string
	for _, j := range columns {
		names = append(names, t.columns[j].Name)
	}
	return names
}
