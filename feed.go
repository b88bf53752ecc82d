package ebb

import (
	"context"
	"iter"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// A feed is rows that no single job gives: those of subjects who return, or live events.
type feed struct {
	schema *table.Schema
	chunks iter.Seq2[client.Chunk, error]
}

// openFeed returns the feed of a sample, or nil if one job gives its rows. It checks the output, if
// there is one, before it trains and saves the model.
func (e *Engine) openFeed(ctx context.Context, m *Model, o SampleOptions, out *Output) (*feed, error) {
	if m.IsDatabase() {
		return nil, errDatabase(m.Name)
	}
	var related *related
	switch plan, err := m.plan(ctx); {
	case err != nil:
		return nil, err
	case plan == nil:
	case o.needsPoints():
		return nil, errNeedsPoints()
	case len(o.Given) > 0 || o.Trace.Output != nil || o.Time > 0:
		e.note("with %s or %s each row stands alone, so no subject returns", advice.Field("Given"), advice.Field("Trace"))
	default:
		if out != nil {
			err = out.accepts(plan.Schemas()[len(plan.Tables)-1], int64(o.Rows))
		}
		if err == nil && o.SaveModel != "" {
			err = m.Save(ctx, o.SaveModel)
		}
		if err == nil {
			related, err = m.relate(ctx)
		}
		if err != nil {
			return nil, err
		}
	}
	switch {
	case o.Live:
		return e.liveFeed(ctx, m, related, o, out)
	case related != nil:
		return &feed{related.schema(), client.Pace(ctx, e.returning(ctx, related, o), o.Rate)}, nil
	}
	return nil, nil
}

func errDatabase(name string) error {
	return advice.Mark(ErrDatabase, wrongOptions("%s has related tables, and this needs a single one", name))
}
