package ebb

import (
	"context"
	"sync"

	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/codec"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/relational"
)

// A Model is a law to draw from. It comes from [Engine.Open], [Engine.Train] or
// [NewModel], and suits any engine. It is serialised once and keeps its fitted
// grids, so calls after the first start quickly. It is safe for concurrent use.
type Model struct {
	// Name is what errors and a cluster's listings call the model.
	Name string

	path string // of the file that it came from, which no output may replace

	mu       sync.Mutex
	prepared *client.Prepared // draws rows that stand alone; nil until it is trained, and for a database
	related  *related         // draws related rows; nil until it is trained, and if there are none
	training *training        // nil once all is trained
	explored *Exploration     // nil but for a density that is ready
}

// training is what an untrained model will be made of.
type training struct {
	engine  *Engine
	input   Input
	options TrainOptions
	learner learner           // nil until the rows are read
	draft   *relational.Draft // nil until it is known how they are related
	told    bool              // what is protected

	unconditional *client.Prepared // a table's model for rows with nothing given, if only those were asked for so far
}

// read reads the rows of one table, once.
func (t *training) read(ctx context.Context) (err error) {
	if t.learner == nil {
		t.learner, err = t.engine.readLearner(ctx, t.input, t.options)
	}
	return err
}

// release drops the real rows when nothing is left to train.
func (m *Model) release() {
	if m.isDatabase() || m.prepared != nil && (m.related != nil || !m.training.recurs()) {
		m.training = nil
	}
}

// NewModel returns a model from one of the packages under pkg/model. If that is
// code, the engine or its cluster must serve it: see [Engine].Served.
func NewModel(m model.Model) *Model {
	name := "the model"
	if served, ok := m.(model.Served); ok {
		name = served.Name()
	}
	return &Model{Name: name, prepared: client.Prepare(m)}
}

// Resolve returns the model as the packages under pkg know it. It trains one
// that is not trained yet.
func (m *Model) Resolve(ctx context.Context) (model.Model, error) {
	p, err := m.prepare(ctx, nil)
	if err != nil {
		return nil, err
	}
	return p.Model, nil
}

// prepare returns the model, trained if need be. Check, if it is not nil, sees
// the model's columns first, so that it can refuse before any training.
func (m *Model) prepare(ctx context.Context, check func(*codec.Codec) error) (*client.Prepared, error) {
	return m.prepareFor(ctx, check, false)
}

// prepareFor is prepare, and with unconditional may return a model that serves only rows with nothing given.
// That spares a table about half of its training, which is done when another verb needs it.
func (m *Model) prepareFor(ctx context.Context, check func(*codec.Codec) error, unconditional bool) (_ *client.Prepared, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.prepared != nil {
		if check != nil {
			err = check(m.prepared.Codec())
		}
		return m.prepared, err
	}
	if m.isDatabase() {
		return nil, errDatabase(m.Name)
	}
	t := m.training
	err = t.read(ctx)
	if err == nil && check != nil {
		err = check(t.learner.codec())
	}
	if err != nil {
		return nil, err
	}
	table, isTable := t.learner.(*tableLearner)
	if isTable {
		table.unconditional = unconditional
	}
	if unconditional && t.unconditional != nil {
		return t.unconditional, nil
	}
	trained, err := t.engine.train(ctx, t.learner, t.options)
	if err != nil {
		return nil, err
	}
	t.notePrivacy()
	if isTable && unconditional {
		t.unconditional = client.Prepare(trained)
		return t.unconditional, nil
	}
	m.prepared = client.Prepare(trained)
	m.release()
	return m.prepared, nil
}

// source returns the path that a model came from, if it is not nil.
func (m *Model) source() string {
	if m == nil {
		return ""
	}
	return m.path
}

// ready returns the model if it needs no training, and otherwise nil.
func (m *Model) ready() model.Model {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.prepared == nil {
		return nil
	}
	return m.prepared.Model
}
