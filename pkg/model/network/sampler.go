package network

import (
	"cmp"
	"context"
	"math"

	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/solver"
)

// leastError returns how far a well-trained model's samples are from the true law's, from the
// same normals and for each coordinate. It is a lower envelope of measurements on mixtures of
// unit scale. The mean of n rows alone errs by 1/√n, and more dimensions leave more to learn.
func (m *Model) leastError() float64 {
	const rowsIfUnknown = 10000
	rows, dim := cmp.Or(max(m.history.Rows, 0), rowsIfUnknown), float64(m.codec.Dim())
	return max(1, min(dim/2, 1.5*math.Sqrt(dim))) / math.Sqrt(float64(rows))
}

// tune fits the default steps of a network that was to be trained on so many rows in all.
// They err by under a tenth of the model's own error, and cost a tenth to a third of its training.
func (m *Model) tune(ctx context.Context, trainedRows int) error {
	// Training takes a row through the layers three times, and spends this many multiply-adds' time around them.
	const passes, around = 3, 70000
	info := m.Info()
	d, err := m.Open(model.Options{}.ForSampling(m))
	if err != nil {
		return err
	}
	// A fit that fails costs only steps, and must not cost the training.
	m.tuned, _ = solver.Tune(ctx, info, d, m.leastError()/10, (float64(passes*info.Cost)+around)*float64(trainedRows)/10)
	return ctx.Err()
}
