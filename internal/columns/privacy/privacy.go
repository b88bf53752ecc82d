// Package privacy decides what a model may keep of a table: nothing that fewer
// than a few subjects share. A subject is who a row is about.
//
// Each row is a subject of its own, unless a key or a group of columns recurs.
// A table may have several kinds of subject, such as patients and doctors. What
// is stored must then be shared by enough of each kind.
package privacy

import (
	"errors"
	"slices"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/lexicon"
	"github.com/ebb-sampler/ebb/internal/parallel"
	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// DefaultMinSubjects is the number of subjects that must share what a model stores.
const DefaultMinSubjects = 5

// ErrTooFewSubjects is the error of a table of which nothing could be stored.
var ErrTooFewSubjects = errors.New("too few subjects")

// Options are those of [Protect]. The zero value protects by default.
type Options struct {
	MinSubjects int // 1 turns protection off
	// Subjects are columns that say who a row is about, beside those that are found.
	// Public are columns that are not personal. Both go by name or position.
	Subjects, Public []string

	// Relatives are the subjects that the rows belong to in other tables.
	Relatives []Relatives
	// Derived are columns that name nobody, and are never made up: they come from those tables, say.
	Derived []int
}

// A Table is rows made ready for training.
type Table struct {
	// Frame has the rows and columns of the input. Its schema may be stored: it has
	// only the levels that enough subjects share.
	Frame *table.Frame
	// MinSubjects is the threshold in force.
	MinSubjects int
	// Report says what was done, and is stored with a model.
	Report Report

	columns  []column // nil for points, and without protection
	kinds    []*kind
	handlers []*kind // people who only work on the rows, whether or not any column is about them
	groups   []int32
}

// A column is what protection knows of one column of the input.
type column struct {
	*table.Column
	index           int
	header          lexicon.Header
	public, subject bool      // as the options say
	derived         bool      // see [Options].Derived
	birth           bool      // it holds days of birth
	values          partition // of the rows by their cells
	withheld        []bool    // by row; nil if no cell is
}

// Protect finds the subjects of a table, and withholds what too few of them share.
func Protect(f *table.Frame, o Options) (*Table, error) {
	t, err := newTable(f, o)
	if err != nil || t.columns == nil {
		return t, err
	}
	t.withhold()
	t.Report.list(t.Frame.Schema)
	for j := range t.columns {
		t.columns[j].values = partition{} // training needs the memory
	}
	return t, nil
}

// newTable finds the subjects of a table.
func newTable(f *table.Frame, o Options) (*Table, error) {
	if o.MinSubjects < 0 {
		return nil, advice.Errorf("%s must be at least 1", advice.Field("MinSubjects"))
	}
	if o.MinSubjects == 0 {
		o.MinSubjects = DefaultMinSubjects
	}
	t := &Table{Frame: f, MinSubjects: o.MinSubjects, Report: Report{MinSubjects: o.MinSubjects}}
	columns, err := chooseColumns(f.Schema, o)
	if err != nil {
		return nil, err
	}
	if o.MinSubjects == 1 {
		t.Report.list(f.Schema)
		return t, nil
	}
	allPublic := len(columns) > 0 && !slices.ContainsFunc(columns, func(c column) bool { return !c.public })
	if f.Rows < o.MinSubjects && !allPublic {
		return nil, t.tooFew(advice.Sprintf("there are only %s", wording.Count(f.Rows, "row")))
	}
	if f.Schema.IsPoints() {
		return t, nil
	}
	t.columns = columns
	parallel.Each(len(columns), func(j int) {
		columns[j].values = partitionOf(f, j)
		columns[j].birth = t.isBirth(&columns[j])
	})
	t.addRelatives(o.Relatives)
	if err := t.findSubjects(); err != nil {
		return nil, err
	}
	t.groups = holdOutGroups(t.kinds, t.MinSubjects)
	return t, nil
}

// chooseColumns marks the columns that the options name.
func chooseColumns(s *table.Schema, o Options) ([]column, error) {
	if s.IsPoints() {
		if len(o.Subjects)+len(o.Public) > 0 {
			return nil, advice.Errorf("%s and %s are for tables: each point is a subject of its own", advice.Field("Subjects"), advice.Field("Public"))
		}
		return nil, nil
	}
	columns := make([]column, len(s.Columns))
	for j := range columns {
		columns[j] = column{Column: &s.Columns[j], index: j, header: lexicon.Read(s.Name(j))}
	}
	for _, j := range o.Derived {
		columns[j].derived, columns[j].header = true, lexicon.Header{}
	}
	for _, name := range o.Public {
		j, err := s.Index(name)
		if err != nil {
			return nil, advice.Errorf("%s: %w", advice.Field("Public"), err)
		}
		columns[j].public = true
	}
	for _, name := range o.Subjects {
		j, err := s.Index(name)
		if err != nil {
			return nil, advice.Errorf("%s: %w", advice.Field("Subjects"), err)
		}
		if columns[j].public {
			return nil, advice.Errorf("column %q is named by both %s and %s", s.Name(j), advice.Field("Subjects"), advice.Field("Public"))
		}
		columns[j].subject = true
	}
	return columns, nil
}

func (t *Table) tooFew(why advice.Text) error {
	return advice.Mark(ErrTooFewSubjects, advice.Errorf("%s, and a model keeps only what %d subjects share: give more data, or turn protection off with %s",
		why, t.MinSubjects, advice.Set("MinSubjects", 1)))
}

// Withheld reports whether a cell had a level, or a blank, that too few subjects
// share. The frame holds NaN there, which then stands for an unknown cell and not for a blank.
func (t *Table) Withheld(row, column int) bool {
	return t.columns != nil && t.columns[column].withheld != nil && t.columns[column].withheld[row]
}

// Groups returns a number for each row, from 0 up with no gaps. Rows with one number are of one subject, and are
// held out together. It returns nil if each row is a subject of its own.
func (t *Table) Groups() []int32 { return t.groups }
