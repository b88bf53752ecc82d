package ebb

import (
	"context"
	"iter"
	"sync"
	"time"

	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model/tabular"
	"github.com/ebb-sampler/ebb/pkg/relational"
	"github.com/ebb-sampler/ebb/pkg/solver"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// related is the model of a database, or of a table whose subjects recur.
type related struct {
	*relational.Model
	prepared sync.Map // for each step's model, its *client.Prepared
}

// IsDatabase reports whether the model is that of related tables, which [Engine.SampleDatabase] draws.
func (m *Model) IsDatabase() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.isDatabase()
}

func (m *Model) isDatabase() bool {
	return m.related != nil && !m.related.Joined || m.training != nil && m.training.input.isDatabase()
}

// plan returns how the model's rows are related, or nil if they stand alone. It trains nothing.
func (m *Model) plan(ctx context.Context) (*relational.Model, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.related != nil {
		return m.related.Model, nil
	}
	if m.training == nil {
		return nil, nil
	}
	draft, err := m.training.prepareRelated(ctx)
	if err != nil || draft == nil {
		return nil, err
	}
	return draft.Model, nil
}

// relate is plan, and trains the model if need be.
func (m *Model) relate(ctx context.Context) (*related, error) {
	if plan, err := m.plan(ctx); plan == nil {
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.related == nil {
		t := m.training
		trained, err := t.engine.trainRelated(ctx, t.draft, t.options)
		if err != nil {
			return nil, err
		}
		t.notePrivacy()
		m.related = &related{Model: trained}
		m.release()
	}
	return m.related, nil
}

// prepareRelated reads the rows and finds how they are related. It returns nil if they are not.
func (t *training) prepareRelated(ctx context.Context) (_ *relational.Draft, err error) {
	if t.draft != nil {
		return t.draft, nil
	}
	e, o := t.engine, t.engine.relationalOptions(t.options)
	if t.input.isDatabase() {
		db, err := e.readDatabase(ctx, t.options.keepPublic(t.input))
		if err != nil {
			return nil, err
		}
		t.draft, err = relational.Prepare(ctx, db, o)
		return t.keepDraft(err)
	}
	if err := t.read(ctx); err != nil || !t.recurs() {
		return nil, err
	}
	l := t.learner.(*tableLearner)
	t.draft, err = l.prepareJoined(ctx, o)
	return t.keepDraft(err)
}

func (t *training) keepDraft(err error) (*relational.Draft, error) {
	if err != nil {
		t.draft = nil
	}
	return t.draft, err
}

// recurs reports whether the table that was read has subjects who should return in new rows.
func (t *training) recurs() bool {
	l, ok := t.learner.(*tableLearner)
	return ok && l.recurs()
}

func (e *Engine) relationalOptions(o TrainOptions) relational.Options {
	return relational.Options{
		MinSubjects: o.MinSubjects, Subjects: o.Subjects, Public: o.Public, Rules: o.Rules, NoRules: o.NoRules, Times: o.OrderBy,
		Note: func(text string) { e.note("%s", text) },
	}
}

func (e *Engine) trainRelated(ctx context.Context, draft *relational.Draft, o TrainOptions) (*relational.Model, error) {
	began, progress := time.Now(), e.begin("training", "updates", 0)
	m, err := draft.Train(ctx, o.tabular(func(done, total int) { progress.set(int64(done), int64(total)) }))
	progress.end()
	if err != nil {
		return nil, err
	}
	took := time.Since(began).Round(10 * time.Millisecond)
	if m.Joined {
		e.note("trained on %d subjects and their rows in %v", m.Tables[0].Rows, took)
		for _, line := range m.Recurrence() {
			e.note("%s", line)
		}
		return m, nil
	}
	var copied []string
	for _, s := range m.Describe() {
		if s.Copied {
			copied = append(copied, s.Name)
		}
	}
	e.note("trained on %d rows of %s in %v", m.Rows(), wording.Count(len(m.Tables)-len(copied), "table"), took)
	if len(copied) > 0 {
		e.note("copied as they are, since they list things and no people: %s", quoteAll(copied))
	}
	return m, nil
}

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
	return o.window(func(yield func(*table.Frame, error) bool) {
		for part, err := range m.Sample(ctx, e.runner(m, o.Job), relational.Request{Seed: o.Seed, Scales: m.Growing}) {
			if err != nil {
				yield(nil, err)
				return
			}
			if rows := part.Frames[len(m.Tables)-1]; rows != nil && !yield(rows, nil) {
				return
			}
		}
	})
}

// window numbers the rows of some frames, and yields those that the options ask for. No number of rows stands for all.
func (o SampleOptions) window(frames iter.Seq2[*table.Frame, error]) iter.Seq2[client.Chunk, error] {
	return func(yield func(client.Chunk, error) bool) {
		var next uint64
		for rows, err := range frames {
			if err != nil {
				yield(client.Chunk{}, err)
				return
			}
			first, from, to := next, max(next, o.FirstRow), next+uint64(rows.Rows)
			if next = to; o.Rows > 0 {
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
