// Package density samples a law that is known by its log density, up to a constant, and finds that constant.
//
// [Explore] climbs from many starts to find the modes. It then fits a proposal with an exact density, by rounds
// of importance sampling, and does all that twice to see that the runs agree. A [Sampler] draws each row from
// the proposal, and keeps it or draws again as the true density says. So rows are independent, and a poor
// proposal costs time, not accuracy. docs/densities.md has the method and its limits.
//
// Every result is a function of the seed and of the density's values, on any processor.
package density

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Limits on a target.
const (
	MaxDim         = 1000
	MaxStartValues = 100_000
)

// A Func stores the log density of each row of x in logp, and −∞ outside the support. If gradient is
// not nil it stores the rows' gradients there too. It must be safe for concurrent use, and its result for
// a row must not depend on the other rows.
type Func func(ctx context.Context, logp, gradient, x []float64) error

// A Target describes a density.
type Target struct {
	Dim   int
	Names []string // of the coordinates, or nil
	// Lower and Upper bound each coordinate, or are nil. An infinite bound is none. The
	// density is asked only about points strictly between them.
	Lower, Upper []float64
	// Gradient says that the density's [Func] can give gradients.
	Gradient bool
	// Starts are rows to search from, such as draws of a prior. They add to the usual starts.
	Starts []float64
}

// The reasons why a density is not sampled.
var (
	ErrUndefined = errors.New("the log density is not a number")
	ErrGradient  = errors.New("the gradient is wrong")
	ErrImproper  = errors.New("the density seems improper")
	ErrNoSupport = errors.New("the log density is −∞ wherever it was tried")
	ErrUntrusted = errors.New("the draws could not be trusted")
)

// Validate reports the first field that no density could have.
func (t *Target) Validate() error {
	switch {
	case t.Dim < 1 || t.Dim > MaxDim:
		return fmt.Errorf("a density has from 1 to %d coordinates, not %d", MaxDim, t.Dim)
	case len(t.Names) != 0 && len(t.Names) != t.Dim:
		return fmt.Errorf("there are %d names for %d coordinates", len(t.Names), t.Dim)
	case slices.Contains(t.Names, "") || len(slices.Compact(slices.Sorted(slices.Values(t.Names)))) < len(t.Names):
		return errors.New("each coordinate needs a name of its own")
	case len(t.Lower) != 0 && len(t.Lower) != t.Dim || len(t.Upper) != 0 && len(t.Upper) != t.Dim:
		return fmt.Errorf("there are %d lower and %d upper bounds for %d coordinates", len(t.Lower), len(t.Upper), t.Dim)
	case len(t.Starts)%t.Dim != 0 || len(t.Starts) > MaxStartValues:
		return fmt.Errorf("the starts must be rows of %d numbers, with at most %d numbers in all", t.Dim, MaxStartValues)
	}
	for j := range t.Dim {
		if lower, upper := t.bounds(j); !(lower < upper) {
			return fmt.Errorf("the bounds of %s are %g and %g: the lower must come first", t.name(j), lower, upper)
		}
	}
	for i, v := range t.Starts {
		if lower, upper := t.bounds(i % t.Dim); !(v >= lower && v <= upper) || math.IsInf(v, 0) {
			return fmt.Errorf("start %d has %s = %g, which is not within its bounds", i/t.Dim+1, t.name(i%t.Dim), v)
		}
	}
	return nil
}

// Evaluate stores the log density of each row of x in logp. A row that is not strictly
// within the bounds gets −∞, and f is not asked about it.
func (t *Target) Evaluate(ctx context.Context, f Func, logp, x []float64) error {
	var asked []int
	var points []float64
	for i := range logp {
		logp[i] = math.Inf(-1)
		if row := x[i*t.Dim:][:t.Dim]; t.contains(row) {
			asked, points = append(asked, i), append(points, row...)
		}
	}
	if len(asked) == 0 {
		return nil
	}
	values := make([]float64, len(asked))
	err := f(ctx, values, nil, points)
	for k, i := range asked {
		logp[i] = values[k]
	}
	return err
}

func (t *Target) contains(x []float64) bool {
	for j, v := range x {
		if lower, upper := t.bounds(j); !(v > lower && v < upper) {
			return false
		}
	}
	return true
}

func (t *Target) bounds(j int) (lower, upper float64) {
	lower, upper = math.Inf(-1), math.Inf(1)
	if len(t.Lower) > 0 {
		lower = t.Lower[j]
	}
	if len(t.Upper) > 0 {
		upper = t.Upper[j]
	}
	return lower, upper
}

func (t *Target) name(j int) string {
	if len(t.Names) > 0 {
		return t.Names[j]
	}
	return fmt.Sprintf("x[%d]", j)
}

// spell writes a point for a message.
func (t *Target) spell(x []float64) string {
	const most = 32
	var parts []string
	for j, v := range x[:min(len(x), most)] {
		text := strconv.FormatFloat(v, 'g', 7, 64)
		if len(t.Names) > 0 {
			text = t.Names[j] + " = " + text
		}
		parts = append(parts, text)
	}
	if len(x) > most {
		parts = append(parts, "…")
	}
	return "(" + strings.Join(parts, ", ") + ")"
}
