package ebb

import (
	"context"
	"iter"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/columns/cells"
	"github.com/ebb-sampler/ebb/internal/columns/live"
	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/relational"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// liveFeed returns a table's rows as events that happen now. Related is nil if they stand alone.
func (e *Engine) liveFeed(ctx context.Context, m *Model, related *related, o SampleOptions, out *Output) (*feed, error) {
	clock := live.Clock{Column: -1, Rate: o.Rate}
	var schema *table.Schema
	var periods iter.Seq2[live.Period, error]
	var span func(column int) (lo, hi float64)
	if related != nil {
		clock.Column, clock.Constant = related.Timeline()
		schema, span, periods = related.schema(), related.Span, e.returningPeriods(ctx, related, o)
	} else {
		j, err := e.sampleJob(ctx, m, o, out)
		if err != nil {
			return nil, err
		}
		columns, ok := j.Model.Codec().Mapping.(*cells.Table)
		if !ok {
			return nil, wrongOptions("%s needs a model of a table from this release", advice.Field("Live"))
		}
		j.Rows = uint64(j.Model.(*client.Prepared).Model.(model.Trained).History().Rows)
		schema, span, periods = columns.Columns, columns.Span, e.periods(ctx, j)
	}
	if err := clock.Set(schema, span, o.Clock); err != nil {
		return nil, advice.Errorf("%s: %w", advice.Field("Live"), err)
	}
	e.note("events happen by %q, from now on", schema.Name(clock.Column))
	return &feed{schema, o.window(0, clock.Events(ctx, periods))}, nil
}

// returningPeriods yields one sample of the real size after another, each with its own subjects.
func (e *Engine) returningPeriods(ctx context.Context, m *related, o SampleOptions) iter.Seq2[live.Period, error] {
	again := func(yield func(float64) bool) {
		for yield(1) {
		}
	}
	return func(yield func(live.Period, error) bool) {
		for part, err := range m.Sample(ctx, e.runner(m, o.Job), relational.Request{Seed: o.Seed, Scales: again}) {
			if err != nil {
				yield(live.Period{}, err)
				return
			}
			if rows := part.Frames[len(m.Tables)-1]; rows != nil && !yield(live.Period{Rows: rows, Subjects: part.Subjects}, nil) {
				return
			}
		}
	}
}

// periods yields the rows of a job, and of those that continue it.
func (e *Engine) periods(ctx context.Context, j job) iter.Seq2[live.Period, error] {
	return func(yield func(live.Period, error) bool) {
		for ; ; j.FirstRow, j.started = j.FirstRow+j.Rows, nil {
			schema := j.Model.Codec().Schema()
			columns := make([][]float64, schema.Width())
			err := e.attached(ctx, j, true, func(running *client.Job) error {
				for chunk, err := range running.Rows(ctx) {
					if err != nil {
						return err
					}
					for k := range columns {
						columns[k] = chunk.AppendColumn(columns[k], k)
					}
				}
				return nil
			})
			if err != nil {
				yield(live.Period{}, err)
				return
			}
			if !yield(live.Period{Rows: table.NewFrame(schema, columns)}, nil) {
				return
			}
		}
	}
}
