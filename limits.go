package ebb

import (
	"fmt"
	"strings"

	"github.com/ebb-sampler/ebb/internal/advice"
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
func (c *Comparison) Check(l Limits) error {
	if err := l.Validate(); err != nil {
		return err
	}
	var formats []string
	var args []any
	if l.Verdict && !c.Verdict.Passes() {
		formats, args = append(formats, "the verdict is %s"), append(args, c.Verdict.Grade)
	}
	for _, limit := range l.on(c.Assessment) {
		if limit.most != nil && limit.value > *limit.most {
			formats, args = append(formats, "%.4g is above %s %g"), append(args, limit.value, limit.option, *limit.most)
		}
	}
	if formats == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrLimit, advice.Errorf(strings.Join(formats, "; "), args...))
}
