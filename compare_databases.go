package ebb

import (
	"context"
	"fmt"

	"github.com/ebb-sampler/ebb/internal/advice"
	quality "github.com/ebb-sampler/ebb/pkg/quality/related"
)

// A DatabaseComparison holds the figures and the verdict of [Engine.CompareDatabases].
type DatabaseComparison struct {
	*quality.Comparison
}

// CompareDatabases measures how far related tables are from a reference, and judges them.
// The reference's keys hold for both, and its Read.Public names the tables that may be copies.
func (e *Engine) CompareDatabases(ctx context.Context, reference, rows Input, o CompareOptions) (*DatabaseComparison, error) {
	if o.P != 0 && o.P != 2 || o.Plan {
		return nil, wrongOptions("%s and a plan are for comparing single tables or points", advice.Field("P"))
	}
	for _, in := range []Input{reference, rows} {
		if !in.isDatabase() {
			return nil, wrongOptions("%s is no database, and a database can be compared only with another", in.name())
		}
	}
	public := reference.Read.Public
	reference.Read.Public, rows.Read.Public, rows.Keys = nil, nil, nil
	a, err := e.readDatabase(ctx, reference)
	if err != nil {
		return nil, err
	}
	rows.Read.Like = a.Schema()
	b, err := e.readDatabase(ctx, rows)
	if err != nil {
		return nil, err
	}
	r, err := quality.Compare(ctx, a, b, quality.Options{MaxPoints: o.MaxPoints, Seed: o.Seed, Public: public})
	if err != nil {
		return nil, fmt.Errorf("comparing %s with %s: %w", reference.name(), rows.name(), err)
	}
	return &DatabaseComparison{r}, nil
}

// Check returns an [ErrLimit] that names a verdict that fails, and each figure of a table above its limit, or nil.
func (c *DatabaseComparison) Check(l Limits) error {
	var failures []advice.Text
	for _, t := range c.Tables {
		if t.Own == nil {
			continue
		}
		for _, failure := range l.exceeded(t.Own) {
			failures = append(failures, advice.Sprintf("in table %q, %v", t.Name, failure))
		}
	}
	return l.check(&c.Verdict, failures)
}
