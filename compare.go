package ebb

import (
	"context"
	"fmt"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/pkg/model/kinds"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/wasserstein"
	"github.com/ebb-sampler/ebb/pkg/wasserstein/bound"
	"github.com/ebb-sampler/ebb/pkg/wasserstein/quality"
)

// CompareOptions are those of [Engine.Compare].
type CompareOptions struct {
	MaxPoints int    // W₂ is exact up to this many rows of each, and subsampled beyond; the default is 10,000
	Seed      uint64 // picks subsamples and draws

	// P is 2 by default. With 1, W₁ is measured too, and any plan is the one for W₁.
	P int
	// Plan finds the optimal plan and its potentials. Neither option is for databases.
	Plan bool
}

// Validate returns an [ErrOptions] if the options suit no rows.
func (o CompareOptions) Validate() error {
	if o.P < 0 || o.P > 2 {
		return wrongOptions("%s is 1 or 2, not %d", advice.Field("P"), o.P)
	}
	return nil
}

// A Comparison holds the figures and the verdict of [Engine.Compare].
type Comparison struct {
	*quality.Assessment
	// Coupling is nil unless the options ask for a plan.
	Coupling *wasserstein.Coupling `json:"-"`
}

// Compare measures how far rows are from a reference, and judges them. The
// reference's Path may also name a mixture, such as "ring8", which is then drawn
// from exactly.
func (e *Engine) Compare(ctx context.Context, reference, rows Input, o CompareOptions) (*Comparison, error) {
	switch err := o.Validate(); {
	case err != nil:
		return nil, err
	case o.Plan && reference.isModel():
		return nil, wrongOptions("a plan is between rows, and %s is a model: sample it to a file first", reference.Path)
	case reference.Path == "-" && rows.Path == "-":
		return nil, wrongOptions("only one of the two files can be standard input")
	case rows.isModel():
		return nil, wrongOptions("%s is a model, and the second of the two must be rows: sample it to a file first", rows.Path)
	}
	read := e.readBoth
	if reference.isModel() {
		read = func(ctx context.Context, law, rows Input) (a, b *table.Frame, err error) {
			return e.readAndDraw(ctx, law.Path, rows, o.Seed)
		}
	}
	a, b, err := read(ctx, reference, rows)
	if err != nil {
		return nil, err
	}
	c, options := new(Comparison), wasserstein.Options{MaxPoints: o.MaxPoints, Seed: o.Seed, P: o.P, Pool: reference.isModel()}
	if c.Assessment, err = quality.Assess(ctx, a, b, options); err == nil && o.Plan {
		c.Coupling, err = c.Couple(ctx, options)
	}
	if err != nil {
		return nil, fmt.Errorf("comparing %s with %s: %w", reference.name(), rows.name(), err)
	}
	return c, nil
}

func (in Input) isModel() bool { return in.Source == nil && kinds.IsModel(in.Path) }

func (e *Engine) readBoth(ctx context.Context, reference, rows Input) (a, b *table.Frame, err error) {
	if a, err = e.Read(ctx, reference); err != nil {
		return nil, nil, err
	}
	rows.Read.Points = rows.Read.Points || a.Schema.IsPoints()
	b, err = e.readLike(ctx, rows, a.Schema)
	return a, b, err
}

// readAndDraw draws twice as many rows as are judged, so that the floor is at their size.
func (e *Engine) readAndDraw(ctx context.Context, name string, rows Input, seed uint64) (a, b *table.Frame, err error) {
	m, err := e.Open(ctx, name, OpenOptions{})
	if err != nil {
		return nil, nil, err
	}
	law, err := m.truth()
	if err != nil {
		return nil, nil, err
	}
	dim := law.Info().Dim
	schema := table.PointSchema(table.Float64, []int{dim}, nil)
	rows.Read.Points = true
	if b, err = e.readLike(ctx, rows, schema); err != nil {
		return nil, nil, err
	}
	if b.Schema.Width() != dim {
		return nil, nil, fmt.Errorf("%s has %d dimensions and %s has %d", name, dim, rows.name(), b.Schema.Width())
	}
	// With the same seed, the rows might be these very draws.
	return table.NewPoints(schema, law.Draw(2*b.Rows, ^seed)), b, nil
}

// truth returns a model whose law is known exactly.
func (m *Model) truth() (bound.Truth, error) {
	law, ok := m.ready().(bound.Truth)
	if !ok {
		return nil, wrongOptions("%s cannot be drawn from exactly, as a mixture can", m.Name)
	}
	return law, nil
}
