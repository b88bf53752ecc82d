package ebb

import (
	"context"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// masked returns points of floats, with NaN wherever a mask is 1. The mask may name nothing.
func (e *Engine) masked(ctx context.Context, points *table.Frame, in Input) (*table.Frame, error) {
	if !in.given() && points.Schema.Element != table.Int8 {
		return points, nil
	}
	schema, values := *points.Schema, points.AppendRows(nil)
	if schema.Element == table.Int8 {
		schema.Element = table.Float32
	}
	if !in.given() {
		return pointsOf(&schema, values), nil
	}
	mask, err := e.readPoints(ctx, in)
	if err != nil {
		return nil, err
	}
	marks, shape := mask.AppendRows(nil), append([]int{mask.Rows}, mask.Schema.Shape...)
	if k := slices.IndexFunc(marks, func(v float64) bool { return v != 0 && v != 1 }); k >= 0 {
		return nil, wrongOptions("%s holds %g, and must hold 1 for a hole and 0 for a known value", advice.Field("Mask"), marks[k])
	}
	place := maskPlace(squeezed(shape), len(marks), points)
	if place == nil {
		return nil, wrongOptions("%s has the shape %v, which is not that of %d rows of %v, of one row, or of one channel",
			advice.Field("Mask"), squeezed(shape), points.Rows, schema.Shape)
	}
	for k := range values {
		if marks[place(k)] == 1 {
			values[k] = math.NaN()
		}
	}
	return pointsOf(&schema, values), nil
}

// maskPlace returns where a mask has the mark for each of the points' values, or nil if it does not fit them.
func maskPlace(shape []int, size int, points *table.Frame) func(k int) int {
	row, width := squeezed(points.Schema.Shape), points.Schema.Width()
	is := func(other ...int) bool { return slices.Equal(shape, squeezed(other)) }
	switch {
	case is(row...), is(width), is(points.Rows, width), is(append([]int{points.Rows}, row...)...), len(row) == 3 && is(row[1:]...):
		return func(k int) int { return k % size }
	case len(row) == 3 && is(row[:2]...): // channels last
		return func(k int) int { return k / row[2] % size }
	case len(row) == 3 && is(points.Rows, row[1], row[2]):
		return func(k int) int { return k/width*(width/row[0]) + k%(width/row[0]) }
	case len(row) == 3 && is(points.Rows, row[0], row[1]):
		return func(k int) int { return k / row[2] }
	}
	return nil
}
