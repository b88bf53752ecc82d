package privacy

import (
	"math"

	"github.com/ebb-sampler/ebb/pkg/table"
)

// Census finds the subjects of a table and withholds nothing: it is for [Table.Groups]
// and [Table.NewCounter]. If the subjects are too few, no count is ever enough.
func Census(f *table.Frame, o Options) *Table {
	t, err := newTable(f, o)
	if err != nil {
		return &Table{Frame: f, MinSubjects: math.MaxInt}
	}
	for j := range t.columns {
		t.columns[j].values = partition{}
	}
	return t
}
