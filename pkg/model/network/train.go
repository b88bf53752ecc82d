package network

import (
	"context"
	"errors"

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
	return mlp.CheckLength(f.Rows, o.Updates, o.Minibatch)
}

// Train fits a network to points. It holds some rows out, and
// returns the averaged weights from before their loss began to rise.
func Train(ctx context.Context, f *table.Frame, o Options) (*Model, error) {
	if err := o.validate(f); err != nil {
		return nil, err
	}
	d, err := newDataset(f)
	if err != nil {
		return nil, err
	}
	shape, c, err := recipe(d, f.Rows, o)
	if err != nil {
		return nil, err
	}
	modelOf := func(w mlp.Weights, updates int) *Model {
		return newModel(d.codec, d.head, w, model.History{Rows: f.Rows, HeldOut: len(c.Validation), Updates: updates, Planned: c.Updates})
	}
	c.AfterUpdate = func(update int, loss float64, weights func() mlp.Weights) {
		if o.Progress != nil {
			o.Progress(Progress{update, c.Updates, loss})
		}
		if o.Checkpoint != nil && o.CheckpointEvery > 0 && update%o.CheckpointEvery == 0 {
			o.Checkpoint(update, modelOf(weights(), update))
		}
	}
	// With a last layer of zeros, a network starts as the law of independent columns.
	result, err := mlp.Train(ctx, shape.Random(o.Seed, d.energy, 0), c)
	if err != nil {
		return nil, err
	}
	return modelOf(result.Weights, result.Updates), nil
}
