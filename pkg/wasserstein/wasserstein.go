// Package wasserstein measures the 2-Wasserstein distance between two samples.
//
// W₂ is the root of the least mean squared distance over which the points of
// one cloud can be moved onto those of another. Two exact samples of one law
// are far apart in it, so [Measure] gives that floor beside the distance.
//
// [Distance] also finds W₁, and [Couple] gives the optimal plan and its potentials.
//
// Package quality compares tables, and package bound bounds a model's error.
package wasserstein

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/ebb-sampler/ebb/pkg/wasserstein/internal/transport"
)

// A Cloud is a set of equally weighted points. They are read on demand, so a
// cloud that is only subsampled need never be held whole.
type Cloud struct {
	Rows, Dim int
	// Row stores point i in dst. It is safe for concurrent use.
	Row func(dst []float64, i int)
}

// Points returns the cloud of the rows in a row-major block, which it shares.
func Points[T float32 | float64](block []T, dim int) Cloud {
	return Cloud{Rows: len(block) / max(dim, 1), Dim: dim, Row: func(dst []float64, i int) {
		for k, v := range block[i*dim:][:dim] {
			dst[k] = float64(v)
		}
	}}
}

// pick returns the cloud of some of c's points.
func (c Cloud) pick(rows []int) Cloud {
	return Cloud{Rows: len(rows), Dim: c.Dim, Row: func(dst []float64, i int) { c.Row(dst, rows[i]) }}
}

// block returns all of c's points, and their largest coordinate in magnitude.
func (c Cloud) block() (values []float64, largest float64) {
	values = make([]float64, c.Rows*c.Dim)
	for i := range c.Rows {
		c.Row(values[i*c.Dim:][:c.Dim], i)
	}
	for _, v := range values {
		largest = max(largest, math.Abs(v))
	}
	return values, largest
}

func check(a, b Cloud) error {
	switch {
	case a.Rows < 1 || b.Rows < 1 || a.Dim < 1:
		return errors.New("a cloud has no points")
	case a.Dim != b.Dim:
		return fmt.Errorf("points in %d dimensions cannot be compared with points in %d", a.Dim, b.Dim)
	}
	return nil
}

// Exact returns W₂ between two clouds of any sizes: by sorting in one
// dimension, and otherwise by optimal transport, whose time grows with the
// product of the sizes and whose memory grows with their sum.
func Exact(ctx context.Context, a, b Cloud) (float64, error) { return Distance(ctx, a, b, 2) }

// Distance is [Exact] for W₁ or W₂, as p says.
func Distance(ctx context.Context, a, b Cloud, p int) (float64, error) {
	s, err := solve(ctx, a, b, p)
	return s.distance(), err
}

// A solution is that for two clouds, after both were divided by 2^exponent.
type solution struct {
	transport.Solution
	p, exponent int
}

func (s solution) distance() float64 {
	if s.p == 1 {
		return math.Ldexp(s.Cost, s.exponent)
	}
	return math.Ldexp(math.Sqrt(s.Cost), s.exponent)
}

func solve(ctx context.Context, a, b Cloud, p int) (s solution, err error) {
	if p != 1 && p != 2 {
		return s, fmt.Errorf("p is 1 or 2, not %d", p)
	}
	if err := check(a, b); err != nil {
		return s, err
	}
	x, largestX := a.block()
	y, largestY := b.block()
	largest := max(largestX, largestY)
	if !(largest <= math.MaxFloat64) {
		return s, errors.New("a point has a coordinate that is not a finite number")
	}
	// A power of two keeps the squares in range, and rounds nothing.
	_, s.exponent = math.Frexp(largest)
	for _, values := range [][]float64{x, y} {
		for i, v := range values {
			values[i] = math.Ldexp(v, -s.exponent)
		}
	}
	s.p = p
	s.Solution, err = transport.Solve(ctx, x, y, a.Dim, transport.Power(p))
	return s, err
}
