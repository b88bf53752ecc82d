package rules

import (
	"errors"

	"github.com/ebb-sampler/ebb/pkg/table"
)

// A oneHot rule says that of some columns of 0 and 1, no two are 1.
type oneHot struct {
	Columns []int `json:"columns"`
	// Exact says that one of them is.
	Exact bool `json:"exact,omitempty"`

	columns []table.Column
}

func mayBeIndicator(c *table.Column) bool { return c.IsNumber() || c.Kind == table.Boolean }

func (o *oneHot) bind(columns []table.Column) error {
	if len(o.Columns) < 2 {
		return errors.New("a group needs two columns")
	}
	o.columns = columns
	return checkColumns(columns, mayBeIndicator, o.Columns...)
}

func (o *oneHot) names() []int         { return o.Columns }
func (o *oneHot) precedence() [][2]int { return nil }

func (o *oneHot) sentence() string {
	count := "at most one of "
	if o.Exact {
		count = "exactly one of "
	}
	return count + spellList(spellNames(o.columns, o.Columns), "and") + " is " + o.columns[o.Columns[0]].Format(1)
}

func (o *oneHot) judge(row []float64) verdict {
	sum := 0.0
	for _, j := range o.Columns {
		if isBlank(row[j]) {
			return moot
		}
		if row[j] != 0 {
			sum++
		}
	}
	return keptIf(sum == 1 || sum == 0 && !o.Exact)
}

func (o *oneHot) narrow(r *Row) bool {
	hot, open, last := -1, 0, 0
	for _, j := range o.Columns {
		if d := &r.domains[j]; d.Lo > 0 {
			hot = j
		} else if d.Hi > 0 {
			open, last = open+1, j
		}
	}
	if hot < 0 {
		return !o.Exact || open > 1 || open == 1 && r.clip(last, 1, 1)
	}
	for _, j := range o.Columns {
		if j != hot && !r.clip(j, 0, 0) {
			return false
		}
	}
	return true
}
