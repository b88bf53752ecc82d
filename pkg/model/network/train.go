package network

import (
	"context"
	"errors"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/mlp"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// Options are those of [Train]. A size or length of zero is chosen from the data.
type Options struct {
	Width, Depth int // of the hidden layers
	Updates      int // at most: the held-out rows may stop training sooner
	Minibatch    int // rows in an update
	Seed         uint64

	// SpectralNorm keeps the spectral norm of each matrix at most 1, which bounds
	// [Model.ScoreLipschitz] at a cost in accuracy.
	SpectralNorm bool

	// MinSubjects is the number of rows that must share an extreme of points for a
	// model to learn it. The default is 5, and 1 keeps every row as it is.
	MinSubjects int
	// Screened, if not nil, is told before training what became of the other extremes.
	Screened func(Screening)

	// Progress, if not nil, is called after each update.
	Progress func(Progress)
	// Checkpoint, if not nil, is called with the model as it stands after every
	// CheckpointEvery updates. It does not change the result.
	Checkpoint      func(update int, m *Model)
	CheckpointEvery int
}

// Progress says how far training has come.
type Progress struct {
	Update, Updates int
	// Loss is the latest mean loss of a held-out row. Only its changes mean anything.
	Loss float64
}

func (o Options) validate(f *table.Frame) error {
	if !f.Schema.IsPoints() {
		return errors.New("a network learns points: package tabular learns tables")
	}
	if o.MinSubjects < 0 {
		return advice.Errorf("%s cannot be negative", advice.Field("MinSubjects"))
	}
	return mlp.CheckLength(f.Rows, o.Updates, o.Minibatch)
}

// Train fits a network to points. It holds some rows out, and
// returns the averaged weights from before their loss began to rise. Then it fits the
// default steps of sampling, which the model keeps.
func Train(ctx context.Context, f *table.Frame, o Options) (*Model, error) {
	if err := o.validate(f); err != nil {
		return nil, err
	}
	d, err := newDataset(f, o)
	if err != nil {
		return nil, err
	}
	if o.Screened != nil {
		o.Screened(d.screening)
	}
	shape, c, err := recipe(d, d.rows, o)
	if err != nil {
		return nil, err
	}
	modelOf := func(w mlp.Weights, updates int) *Model {
		return newModel(d.codec, d.head, w, model.History{
			Rows: d.rows, HeldOut: len(c.Validation), Updates: updates, Planned: c.Updates, MinSubjects: d.minSubjects,
		})
	}
	c.AfterUpdate = func(update int, loss float64, weights func() mlp.Weights) {
		if o.Progress != nil {
			o.Progress(Progress{update, c.Updates, loss})
		}
		if o.Checkpoint != nil && o.CheckpointEvery > 0 && update%o.CheckpointEvery == 0 {
			o.Checkpoint(update, modelOf(weights(), update))
		}
	}
	// With a last layer of zeros, a network starts as the law of its groups.
	start := shape.Random(o.Seed, d.energy, 0)
	d.head.waves.silence(start.Layers[0], d.codec.Dim())
	result, err := mlp.Train(ctx, start, c)
	if err != nil {
		return nil, err
	}
	m := modelOf(result.Weights, result.Updates)
	if err := m.tune(ctx, c.Updates*c.Minibatch); err != nil {
		return nil, err
	}
	return m, nil
}
