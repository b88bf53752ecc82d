package mlp

import (
	"math/rand/v2"

	"github.com/ebb-sampler/ebb/internal/kernel"
)

// A dropout is a long run of factors, 0 for a share of the hidden units and above 1
// for the others. Masks start anywhere in it, which is as good as drawing them anew.
type dropout []float32

const maskStarts, maskStep = 4096, 16

func newDropout(share float32, width, updates int, seed uint64) dropout {
	if share == 0 {
		return nil
	}
	d := kernel.NewMatrix(1, min(maskStarts, 2*updates)*maskStep+BlockRows*width).Data
	kernel.Uniform(d, 1, kernel.Key{Seed: seed, Purpose: kernel.TrainMask}, 0)
	for i, u := range d {
		d[i] = 0
		if u > share {
			d[i] = 1 / (1 - share)
		}
	}
	return d
}

func (d dropout) mask(rows, width int, random *rand.Rand) kernel.Matrix {
	return kernel.Dense(d[maskStep*random.IntN((len(d)-BlockRows*width)/maskStep):], rows, width)
}
