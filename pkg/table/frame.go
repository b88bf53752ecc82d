package table

import (
	"fmt"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/pkg/table/internal/scalar"
)

// A Frame holds rows of one schema. Nothing changes a frame once it is made.
type Frame struct {
	Schema *Schema
	Rows   int

	// Points are one row-major block, in the field that Schema.Element names.
	Float32 []float32
	Float64 []float64
	Int8    []int8

	columns []scalar.Vector // of a table
	picked  []int           // the rows of another frame that these are, if any
}

// NewFrame returns a table with the given cells, a slice for each column. It
// keeps the slices, and rounds them in place to what the columns can spell. It
// panics if they do not fit the schema's width or differ in length.
func NewFrame(s *Schema, columns [][]float64) *Frame {
	if s.IsPoints() || len(columns) != len(s.Columns) {
		panic("table: the columns do not fit the schema")
	}
	f := &Frame{Schema: s, Rows: len(columns[0]), columns: make([]scalar.Vector, len(columns))}
	for j, cells := range columns {
		if len(cells) != f.Rows {
			panic("table: columns differ in length")
		}
		if c := &s.Columns[j]; !c.HasLevels() {
			for i, v := range cells {
				cells[i] = c.Round(v)
			}
		}
		f.columns[j].Floats = cells
	}
	return f
}

// FromVectors returns a table of cells that inference has read, and keeps them.
// Other programs use [NewFrame].
func FromVectors(s *Schema, rows int, columns []scalar.Vector) *Frame {
	return &Frame{Schema: s, Rows: rows, columns: columns}
}

// NewPoints returns the points in a row-major block, which it keeps. It panics
// if T is not the schema's element.
func NewPoints[T float32 | float64 | int8](s *Schema, block []T) *Frame {
	f := &Frame{Schema: s, Rows: len(block) / s.Width()}
	var element Element
	switch block := any(block).(type) {
	case []float32:
		f.Float32, element = block, Float32
	case []float64:
		f.Float64, element = block, Float64
	case []int8:
		f.Int8, element = block, Int8
	}
	if element != s.Element {
		panic("table: the block does not fit the schema")
	}
	return f
}

// At returns the cell in row i and column j, of a table or of points.
func (f *Frame) At(i, j int) float64 {
	if f.columns != nil {
		return f.columns[j].At(i)
	}
	return f.element(i*f.Schema.Width() + j)
}

// element returns one number of a block of points.
func (f *Frame) element(k int) float64 {
	switch {
	case f.Float32 != nil:
		return float64(f.Float32[k])
	case f.Float64 != nil:
		return f.Float64[k]
	}
	return float64(f.Int8[k])
}

// AppendColumn appends the cells of column j to dst.
func (f *Frame) AppendColumn(dst []float64, j int) []float64 {
	dst = slices.Grow(dst, f.Rows)
	for i := range f.Rows {
		dst = append(dst, f.At(i, j))
	}
	return dst
}

// Slice returns rows i to j−1, sharing their memory.
func (f *Frame) Slice(i, j int) *Frame {
	switch s, w := f.Schema, f.Schema.Width(); {
	case !s.IsPoints():
		part := &Frame{Schema: s, Rows: j - i, columns: make([]scalar.Vector, w)}
		for k := range part.columns {
			part.columns[k] = f.columns[k].Slice(i, j)
		}
		return part
	case s.Element == Float32:
		return NewPoints(s, f.Float32[i*w:j*w])
	case s.Element == Float64:
		return NewPoints(s, f.Float64[i*w:j*w])
	default:
		return NewPoints(s, f.Int8[i*w:j*w])
	}
}

// Pick returns a copy of some rows, which keep their [Frame.RowNumber].
func (f *Frame) Pick(rows []int) *Frame {
	w := f.Schema.Width()
	part := &Frame{
		Schema: f.Schema, Rows: len(rows), picked: slices.Clone(rows),
		Float32: pick(f.Float32, rows, w), Float64: pick(f.Float64, rows, w), Int8: pick(f.Int8, rows, w),
	}
	for _, v := range f.columns {
		part.columns = append(part.columns, scalar.Vector{
			Floats: pick(v.Floats, rows, 1), Ints: pick(v.Ints, rows, 1), Divisor: v.Divisor, Classes: pick(v.Classes, rows, 1),
		})
	}
	return part
}

func pick[T any](block []T, rows []int, width int) []T {
	if len(block) == 0 {
		return nil
	}
	part := make([]T, 0, len(rows)*width)
	for _, i := range rows {
		part = append(part, block[i*width:][:width]...)
	}
	return part
}

// RowNumber returns what a message calls row i: its place, from 1, in the frame
// or in the one that it was picked from.
func (f *Frame) RowNumber(i int) int {
	if f.picked != nil {
		i = f.picked[i]
	}
	return i + 1
}

// Points returns the cells as a row-major block, which may be the frame's own.
// It is an error if a column is not numeric or has a blank.
func (f *Frame) Points() (values []float64, dim int, err error) {
	if err := f.Schema.NeedNumbers("points"); err != nil {
		return nil, 0, err
	}
	dim, values = f.Schema.Width(), f.Float64
	if values == nil {
		values = f.AppendRows(nil)
	}
	if k := slices.IndexFunc(values, math.IsNaN); k >= 0 {
		return nil, 0, fmt.Errorf("points cannot have blanks, and column %q has one in row %d", f.Schema.Name(k%dim), f.RowNumber(k/dim))
	}
	return values, dim, nil
}

// AppendRows appends all cells, row by row.
func (f *Frame) AppendRows(dst []float64) []float64 {
	width := f.Schema.Width()
	dst = slices.Grow(dst, f.Rows*width)
	for i := range f.Rows {
		for j := range width {
			dst = append(dst, f.At(i, j))
		}
	}
	return dst
}

// NeedNumbers returns an error that names the first column that is not numeric.
// What is the plural that needs them, such as "points".
func (s *Schema) NeedNumbers(what string) error {
	for j := range s.Columns {
		if c := &s.Columns[j]; !c.IsNumber() {
			return fmt.Errorf("%s hold only numbers, and column %q is of kind %s", what, c.Name, c.Kind)
		}
	}
	return nil
}
