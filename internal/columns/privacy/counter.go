package privacy

import "slices"

// A Counter tells when the rows added to it are those of enough subjects. It is
// for one goroutine.
type Counter struct {
	rows, min int
	tallies   []tally
}

// A tally holds the subjects of one kind that were seen, until they are enough.
type tally struct {
	*kind
	seen []int32
}

// NewCounter returns an empty counter for something to be stored about some columns.
// If all of them are public, one row is enough. No columns stand for all.
func (t *Table) NewCounter(columns ...int) *Counter {
	private := slices.DeleteFunc(slices.Clone(columns), func(j int) bool { return t.columns != nil && t.columns[j].public })
	if len(columns) > 0 && len(private) == 0 {
		return &Counter{min: 1}
	}
	c := &Counter{min: t.MinSubjects}
	for _, k := range t.kinds {
		if len(columns) == 0 && k.only == nil || slices.ContainsFunc(private, k.guards) {
			c.tallies = append(c.tallies, tally{kind: k})
		}
	}
	return c
}

// Reset empties the counter, in constant time.
func (c *Counter) Reset() {
	c.rows = 0
	for i := range c.tallies {
		c.tallies[i].seen = c.tallies[i].seen[:0]
	}
}

// Add counts the subjects of a row that has not been added yet.
func (c *Counter) Add(row int) {
	c.rows++
	for i := range c.tallies {
		t := &c.tallies[i]
		if subject := t.of[row]; len(t.seen) < t.need && !slices.Contains(t.seen, subject) {
			t.seen = append(t.seen, subject)
		}
	}
}

// Enough reports whether enough subjects have been counted.
func (c *Counter) Enough() bool { return c.Missing() == 0 }

// Missing returns the fewest subjects that could make the count enough.
func (c *Counter) Missing() int {
	missing := max(0, c.min-c.rows)
	for i := range c.tallies {
		missing = max(missing, c.tallies[i].need-len(c.tallies[i].seen))
	}
	return missing
}

// AddWhere adds those of the first rows that pass a test, until they are enough. It reports
// whether they are, and whether any row passed.
func (c *Counter) AddWhere(rows int, test func(row int) bool) (enough, found bool) {
	for i := range rows {
		if !test(i) {
			continue
		}
		if c.Add(i); c.Enough() {
			return true, true
		}
		found = true
	}
	return false, found
}
