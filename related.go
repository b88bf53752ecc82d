package ebb

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/relational"
)

// related is the model of a database, or of a table whose subjects recur.
type related struct {
	*relational.Model
	prepared sync.Map // for each step's model, its *client.Prepared
	last     atomic.Pointer[bookmark]
}

// A bookmark is the shard in which a sample ended, so that one which continues it need not draw those before.
type bookmark struct {
	seed, row uint64
	relational.Cursor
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
		return t.draft, err
	}
	if err := t.read(ctx); err != nil || !t.recurs() {
		return nil, err
	}
	l := t.learner.(*tableLearner)
	t.draft, err = l.prepareJoined(ctx, o)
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
		e.note("copied as they are, since they list things and no people: %s", wording.ListAll(copied))
	}
	return m, nil
}
