package ebb

import (
	"fmt"
	"strings"

	"github.com/ebb-sampler/ebb/internal/advice"
	tables "github.com/ebb-sampler/ebb/pkg/quality"
	"github.com/ebb-sampler/ebb/pkg/wasserstein/quality"
)

// Limits are the most that the figures of a comparison may be. A nil one is not checked.
type Limits struct {
	Verdict bool // must pass

	MaxW2     *float64
	MaxRatio  *float64 // of W₂, at the floor's sizes, to the floor; see [quality.Assessment]
	MaxShape  *float64 // in percent
	MaxTrend  *float64 // in percent
	MaxCopies *float64 // the share of the rows, from 0 to 1, that copy a row of the reference, or nearly do
}

// A limit is a figure, and the most that an option lets it be.
type limit struct {
	option advice.Option
	most   *float64
	value  float64
}

func (l Limits) on(r *quality.Assessment) []limit {
	return []limit{
		{advice.Field("MaxW2"), l.MaxW2, r.W2}, {advice.Field("MaxRatio"), l.MaxRatio, r.Ratio},
		{advice.Field("MaxShape"), l.MaxShape, r.Shape}, {advice.Field("MaxTrend"), l.MaxTrend, r.Trend},
		{advice.Field("MaxCopies"), l.MaxCopies, r.Copied()},
	}
}

// Validate returns an [ErrOptions] if a limit is out of its range.
func (l Limits) Validate() error {
	for _, limit := range l.on(&quality.Assessment{}) {
		if limit.most != nil && !(*limit.most >= 0) {
			return wrongOptions("%s takes a number from 0 up, not %g", limit.option, *limit.most)
		}
	}
	if l.MaxCopies != nil && *l.MaxCopies > 1 {
		return wrongOptions("%s takes a share from 0 to 1, not %g", advice.Field("MaxCopies"), *l.MaxCopies)
	}
	return nil
}

// Check returns an [ErrLimit] that names each figure above its limit, and a verdict that fails, or nil.
func (c *Comparison) Check(l Limits) error { return l.check(&c.Verdict, l.exceeded(c.Assessment)) }

func (l Limits) exceeded(r *quality.Assessment) (failures []advice.Text) {
	for _, limit := range l.on(r) {
		if limit.most != nil && limit.value > *limit.most {
			failures = append(failures, advice.Sprintf("%.4g is above %s %g", limit.value, limit.option, *limit.most))
		}
	}
	return failures
}

// check returns the error for a verdict and for some figures that are too high.
func (l Limits) check(v *tables.Verdict, failures []advice.Text) error {
	if err := l.Validate(); err != nil {
		return err
	}
	var args []any
	if l.Verdict && !v.Passes() {
		args = append(args, "the verdict is "+v.Grade)
	}
	for _, failure := range failures {
		args = append(args, failure)
	}
	if args == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrLimit, advice.Errorf("%v"+strings.Repeat("; %v", len(args)-1), args...))
}
