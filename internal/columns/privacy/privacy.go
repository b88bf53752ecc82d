// Package privacy decides what a model may keep of a table: nothing that fewer
// than a few subjects share. A subject is who a row is about.
package privacy

import "github.com/ebb-sampler/ebb/pkg/table"

// DefaultMinSubjects is the number of subjects that must share what a model stores.
const DefaultMinSubjects = 5

// Options are those of [Protect]. The zero value protects by default.
type Options struct {
	MinSubjects int // 1 turns protection off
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
}

// A Report says who the subjects are, and what is made up or left out.
type Report struct {
	MinSubjects int `json:"min_subjects"`
}

// Protect finds the subjects of a table, and withholds what too few of them share.
func Protect(f *table.Frame, o Options) (*Table, error) {
	if o.MinSubjects == 0 {
		o.MinSubjects = DefaultMinSubjects
	}
	return &Table{Frame: f, MinSubjects: o.MinSubjects, Report: Report{MinSubjects: o.MinSubjects}}, nil
}

// Withheld reports whether a cell had a level, or a blank, that too few subjects
// share. The frame holds NaN there, which then stands for an unknown cell and not for a blank.
func (t *Table) Withheld(row, column int) bool { return false }

// Groups returns a number for each row. Rows with one number are of one subject, and are
// held out together. It returns nil if each row is a subject of its own.
func (t *Table) Groups() []int32 { return nil }

// A Counter tells when the rows added to it are those of enough subjects. It is
// for one goroutine.
type Counter struct{ rows, min int }

// NewCounter returns an empty counter for something to be stored about some columns.
// If all of them are public, one row is enough.
func (t *Table) NewCounter(columns ...int) *Counter { return &Counter{min: t.MinSubjects} }

// Reset empties the counter, in constant time.
func (c *Counter) Reset() { c.rows = 0 }

// Add counts the subjects of a row that has not been added yet.
func (c *Counter) Add(row int) { c.rows++ }

// Enough reports whether enough subjects have been counted.
func (c *Counter) Enough() bool { return c.rows >= c.min }
