package table

import (
	"slices"

	"github.com/ebb-sampler/ebb/pkg/table/internal/scalar"
)

// An Edit gives one column of a table another description and other cells.
type Edit struct {
	Index  int
	Column Column
	Cells  []float64
}

// Edit returns a table with some columns replaced, which shares the others with f.
// It treats the new cells as [NewFrame] does.
func (f *Frame) Edit(edits []Edit) *Frame {
	schema, edited := *f.Schema, *f
	schema.Columns, edited.columns, edited.Schema = slices.Clone(schema.Columns), slices.Clone(f.columns), &schema
	for _, e := range edits {
		schema.Columns[e.Index] = e.Column
		edited.columns[e.Index] = NewFrame(&Schema{Columns: []Column{e.Column}}, [][]float64{e.Cells}).columns[0]
	}
	return &edited
}

// Select returns a table of some columns, which it shares with f. Their names are their own, though f's file had none.
func (f *Frame) Select(columns []int) *Frame {
	some := &Frame{Schema: &Schema{}, Rows: f.Rows, picked: f.picked}
	for _, j := range columns {
		some.Schema.Columns, some.columns = append(some.Schema.Columns, f.Schema.Columns[j]), append(some.columns, f.columns[j])
	}
	return some
}

// Class returns a number below 2^53 that the equal cells of an identifier had in common when
// they were read. It is not ok for a blank, or a placeholder such as "unknown".
// In a frame that was not read, the cell's own number is its class.
func (f *Frame) Class(i, j int) (class uint64, ok bool) {
	if classes := f.columns[j].Classes; classes != nil {
		return uint64(classes[i]), classes[i] != scalar.NoClass
	}
	if v := f.At(i, j); !scalar.IsBlank(v) {
		return uint64(v), true
	}
	return 0, false
}
