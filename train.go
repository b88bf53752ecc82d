package ebb

import (
	"context"
	"time"

	"github.com/ebb-sampler/ebb/pkg/model"
)

// TrainOptions are those of [Engine.Train]. A size of 0 is chosen from the data.
// In a database a column is named as TABLE.COLUMN, and a rule as "TABLE: RULE". A table
// among Subjects holds people, and one among Public is copied.
type TrainOptions struct {
	Width, Depth int // of the hidden layers
	Updates      int // at most: held-out rows may stop training sooner
	Minibatch    int // rows in an update
	Seed         uint64

	// SpectralNorm keeps each matrix's spectral norm at most 1, which gives Bound a
	// small certified Lipschitz constant at a cost in accuracy. It is for points only.
	SpectralNorm bool

	// MinSubjects is how many subjects must share what the model keeps: 5 by default.
	// 1 turns protection off.
	MinSubjects int
	// Subjects are columns that say who a row is about, beside those that are found.
	// Public columns are not personal, and keep all their values. Both go by name or position.
	Subjects, Public []string

	// Rules are orders and formulas that every new row keeps, beside those that are found,
	// such as "a <= b". NoRules are found rules to drop: each as Inspect words it, or all
	// those of a column by its name.
	Rules, NoRules []string

	// OrderBy are columns by which the rows of one parent or subject follow each other, in
	// place of those that are found.
	OrderBy []string
	// Independent makes each new row of a table a subject of its own, though real ones recur.
	Independent bool
}

// Train learns the law of a table, of a database or of points, with small networks.
func (e *Engine) Train(ctx context.Context, in Input, o TrainOptions) (*Model, error) {
	m := e.Untrained(in, o)
	if _, _, err := m.trainAll(ctx, nil); err != nil {
		return nil, err
	}
	return m, nil
}

// Untrained returns a model that is trained when a verb first needs it. The verb
// checks its output and its options before that, so a mistake costs no training.
func (e *Engine) Untrained(in Input, o TrainOptions) *Model {
	return &Model{Name: in.name(), path: in.Path, training: &training{engine: e, input: in, options: o}}
}

// readLearner reads the rows that a model is made of.
func (e *Engine) readLearner(ctx context.Context, in Input, o TrainOptions) (learner, error) {
	rows, err := e.Read(ctx, o.keepPublic(in))
	if err != nil {
		return nil, err
	}
	return e.newLearner(ctx, rows, o)
}

func (e *Engine) train(ctx context.Context, l learner, o TrainOptions) (model.Model, error) {
	began, progress := time.Now(), e.begin("training", "updates", 0)
	m, h, err := l.learn(ctx, func(done, total int) { progress.set(int64(done), int64(total)) })
	progress.end()
	if err != nil {
		return nil, err
	}
	e.note("trained on %d rows of %d columns in %v", h.Rows, m.Codec().Schema().Width(), time.Since(began).Round(10*time.Millisecond))
	if h.Updates < o.Updates {
		e.note("kept the model of update %d of %d: later ones fitted the %d held-out rows worse", h.Updates, o.Updates, h.HeldOut)
	}
	return m, nil
}
