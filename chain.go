package ebb

import (
	"context"
	"iter"
	"sync"

	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model/tabular"
	"github.com/ebb-sampler/ebb/pkg/relational"
	"github.com/ebb-sampler/ebb/pkg/solver"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// runner runs the steps of related tables as ordinary jobs. Only the first is announced.
func (e *Engine) runner(m *related, o JobOptions) relational.Runner {
	var first sync.Once
	return func(ctx context.Context, step relational.Job, receive func(*table.Frame) error) error {
		j, err := e.newJob(o, step.Seed, solver.Sample, 0, 0)
		if err != nil {
			return err
		}
		if o.Started != nil {
			j.started = func(id string) { first.Do(func() { o.Started(id) }) }
		}
		j.Model, j.Name, j.Rows = m.prepare(step.Model), step.Name, uint64(step.Rows)
		j.Input = diffusion.Batch{Rows: step.Rows, Dim: j.Model.Info().Dim, Given: step.Given}
		return e.attached(ctx, j, true, func(running *client.Job) error {
			for chunk, err := range running.Rows(ctx) {
				if err == nil {
					err = receive(chunk.Frame)
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
	}
}

func (m *related) prepare(step *tabular.Model) *client.Prepared {
	p, ok := m.prepared.Load(step)
	if !ok {
		p, _ = m.prepared.LoadOrStore(step, client.Prepare(step))
	}
	return p.(*client.Prepared)
}

// schema is that of one table whose subjects recur.
func (m *related) schema() *table.Schema { return m.Schemas()[len(m.Tables)-1] }

// returning yields the rows of a table whose subjects recur, a subject at a time.
func (e *Engine) returning(ctx context.Context, m *related, o SampleOptions) iter.Seq2[client.Chunk, error] {
	at := bookmark{seed: o.Seed}
	if last := m.last.Load(); last != nil && last.seed == o.Seed && last.row <= o.FirstRow {
		at = *last
	}
	request := relational.Request{Seed: o.Seed, Scales: m.Growing, From: at.Cursor}
	if o.Rows > 0 {
		request.Enough = float64(o.FirstRow+o.Rows) / float64(m.Tables[len(m.Tables)-1].Rows)
	}
	return o.window(at.row, func(yield func(*table.Frame, error) bool) {
		for part, err := range m.Sample(ctx, e.runner(m, o.Job), request) {
			if err != nil {
				yield(nil, err)
				return
			}
			rows := part.Frames[len(m.Tables)-1]
			if rows == nil {
				continue
			}
			m.last.Store(&bookmark{o.Seed, at.row, part.Start})
			at.row += uint64(rows.Rows)
			if !yield(rows, nil) {
				return
			}
		}
	})
}

// window numbers the rows of some frames from next on, and yields those that the options ask for. No number of rows stands for all.
func (o SampleOptions) window(next uint64, frames iter.Seq2[*table.Frame, error]) iter.Seq2[client.Chunk, error] {
	return func(yield func(client.Chunk, error) bool) {
		for rows, err := range frames {
			if err != nil {
				yield(client.Chunk{}, err)
				return
			}
			first, from, to := next, max(next, o.FirstRow), next+uint64(rows.Rows)
			next = to
			if o.Rows > 0 {
				to = min(to, o.FirstRow+o.Rows)
			}
			if from < to && !yield(client.Chunk{Frame: rows.Slice(int(from-first), int(to-first)), FirstRow: from}, nil) {
				return
			}
			if o.Rows > 0 && next >= o.FirstRow+o.Rows {
				return
			}
		}
	}
}
