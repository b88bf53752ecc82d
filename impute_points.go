package ebb

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/solver"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// imputePoints writes an array once for each draw, with its holes filled.
func (e *Engine) imputePoints(ctx context.Context, name string, points *table.Frame, out *Output, o ImputeOptions) (Imputed, error) {
	points, err := e.masked(ctx, points, o.Mask)
	if err != nil {
		return Imputed{}, err
	}
	merged := &pointMerger{points: points, Imputed: Imputed{Rows: points.Rows}}
	var whole []int
	for i := range points.Rows {
		holes := 0
		for j := range points.Schema.Width() {
			if math.IsNaN(points.At(i, j)) {
				holes++
			}
		}
		if merged.Blanks += holes; holes > 0 {
			merged.incomplete = append(merged.incomplete, i)
		} else {
			whole = append(whole, i)
		}
	}
	merged.Incomplete, merged.total = len(merged.incomplete), points.Rows*o.Draws
	if merged.Sink, err = out.newSink(out.writer(ctx), points.Schema, int64(merged.total)); err != nil {
		return Imputed{}, err
	}
	if o.Model == nil && merged.Blanks > 0 {
		if len(whole) == 0 {
			return Imputed{}, wrongOptions("every row of %s has a hole, so none is left to train on: give %s", name, advice.Field("Model"))
		}
		e.note("training on the %d rows that have no hole", len(whole))
		if o.Model, err = e.trainToImpute(ctx, points.Pick(whole), o.Train); err != nil {
			return Imputed{}, err
		}
	}
	if merged.Blanks > 0 {
		if merged.Doubts, err = e.complete(ctx, name, points, merged.incomplete, merged, o); err != nil {
			return Imputed{}, err
		}
	}
	return merged.Imputed, out.finish(ctx, merged)
}

// knownPoints conditions a job on the known values of points, and returns what gives some rows of all as its input.
func (e *Engine) knownPoints(ctx context.Context, j *job, all *table.Frame, o ImputeOptions) (func(rows []int) (diffusion.Batch, error), error) {
	columns := j.Model.Codec()
	if own, want := all.Schema, columns.Schema(); own.IsPoints() && !sameShape(own, want) {
		return nil, fmt.Errorf("the rows have the shape %v, and the model's have %v", own.Shape, want.Shape)
	}
	bounds, others, err := columns.Bounds(o.Given)
	if err == nil && len(bounds) > 0 {
		err = wrongOptions("each row brings its own coordinates, so %s takes only a class here", advice.Field("Given"))
	}
	if err != nil {
		return nil, err
	}
	vectors, err := e.readVectors(ctx, o.Condition)
	if err != nil {
		return nil, err
	}
	given, err := told(columns, others, vectors)
	if err != nil {
		return nil, err
	}
	if given.Rows > 1 && given.Rows != all.Rows {
		return nil, wrongOptions("%s takes one vector, or one for each of the %d rows, not %d", advice.Field("Condition"), all.Rows, given.Rows)
	}
	j.Options.Guidance, j.Solver.Latents = o.Guidance, true
	return func(rows []int) (diffusion.Batch, error) {
		x, err := columns.EncodeKnown(all.Pick(rows))
		for k := 0; k < len(rows) && given.Rows > 0; k++ {
			x.Given = append(x.Given, given.Given[rows[k]%given.Rows*given.GivenDim():][:given.GivenDim()]...)
		}
		return x, err
	}, e.conditionJob(j, solver.Filter{Particles: o.Particles, Mean: o.Best})
}

// sameShape reports whether the points of two schemas are alike, or one is the other made flat.
func sameShape(a, b *table.Schema) bool {
	own, other := squeezed(a.Shape), squeezed(b.Shape)
	return a.Width() == b.Width() && (len(own) < 2 || len(other) < 2 || slices.Equal(own, other))
}

func squeezed(shape []int) []int {
	return slices.DeleteFunc(slices.Clone(shape), func(size int) bool { return size == 1 })
}

// A pointMerger takes the completed rows of each draw, and writes all the points with their holes filled.
type pointMerger struct {
	table.Sink
	Imputed
	points     *table.Frame
	incomplete []int

	received, written, total int
	pending                  []float64
}

func (m *pointMerger) Write(ctx context.Context, completed *table.Frame) error {
	from := completed.Schema.Match(m.points.Schema)
	for i := range completed.Rows {
		draw, k := m.received/len(m.incomplete), m.received%len(m.incomplete)
		if err := m.copyUpTo(ctx, draw*m.points.Rows+m.incomplete[k]+1); err != nil {
			return err
		}
		row := m.pending[len(m.pending)-len(from):]
		for j, v := range row {
			if math.IsNaN(v) {
				row[j] = completed.At(i, from[j])
			}
		}
		m.received++
	}
	return m.flush(ctx)
}

// copyUpTo leaves the last of the rows before end pending.
func (m *pointMerger) copyUpTo(ctx context.Context, end int) error {
	const mostPending = 1 << 18
	for ; m.written < end; m.written++ {
		if len(m.pending) > mostPending {
			if err := m.flush(ctx); err != nil {
				return err
			}
		}
		i := m.written % m.points.Rows
		m.pending = m.points.Slice(i, i+1).AppendRows(m.pending)
	}
	return nil
}

func (m *pointMerger) flush(ctx context.Context) error {
	rows := pointsOf(m.points.Schema, m.pending)
	if m.pending = nil; rows.Rows == 0 {
		return nil
	}
	return m.Sink.Write(ctx, rows)
}

func (m *pointMerger) Close(ctx context.Context) error {
	return errors.Join(m.copyUpTo(ctx, m.total), m.flush(ctx), m.Sink.Close(ctx))
}

// pointsOf returns points of float32 or float64, as the schema has them.
func pointsOf(s *table.Schema, values []float64) *table.Frame {
	if s.Element == table.Float32 {
		return table.NewPoints(s, portable.AppendAs[float32](nil, values...))
	}
	return table.NewPoints(s, values)
}

// asTable returns the columns of a table whose rows are some points.
func asTable(points *table.Schema) *table.Schema {
	return &table.Schema{Columns: table.PointSchema(table.Float64, points.Shape, points.Names()).Columns, Headerless: points.Headerless}
}

// A shortSink passes points of float32 on as the decimals that spell them.
type shortSink struct{ table.Sink }

func (s shortSink) Write(ctx context.Context, rows *table.Frame) error {
	if rows.Float32 == nil {
		return s.Sink.Write(ctx, rows)
	}
	schema, values := *rows.Schema, make([]float64, len(rows.Float32))
	schema.Element = table.Float64
	for k, v := range rows.Float32 {
		values[k] = portable.Shortest(v)
	}
	return s.Sink.Write(ctx, table.NewPoints(&schema, values))
}
