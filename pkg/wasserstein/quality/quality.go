// Package quality measures the Wasserstein distance between two tables, by
// embedding their rows as points. It reports that beside the figures of
// [github.com/ebb-sampler/ebb/pkg/quality].
package quality

import (
	"context"

	"github.com/ebb-sampler/ebb/pkg/quality"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/wasserstein"
)

// A Report compares a sample B with a reference A.
type Report struct {
	wasserstein.Measurement
	quality.Figures
}

// Compare measures b against the reference a. Columns are matched by name, or
// by position where a file has no names. Identifiers are left out.
func Compare(ctx context.Context, a, b *table.Frame, o wasserstein.Options) (*Report, error) {
	figures, err := quality.Compare(ctx, a, b, o.Seed)
	if err != nil {
		return nil, err
	}
	distance, err := wasserstein.Measure(ctx, embed(figures, 0), embed(figures, 1), o)
	return &Report{distance, *figures}, err
}
