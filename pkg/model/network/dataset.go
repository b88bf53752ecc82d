package network

import (
	"math/rand/v2"

	"github.com/ebb-sampler/ebb/internal/mlp"
	"github.com/ebb-sampler/ebb/pkg/codec"
)

// A dataset is rows made ready for training.
type dataset struct {
	codec        *codec.Codec
	head         *pointsHead
	newObjective func() mlp.Objective
	rows         int
	minSubjects  int
	screening    Screening
	row          func(i int) []float32 // equal for equal rows
	energy       float64               // the usual sum of the squares of the inputs
	fine         bool                  // the inputs have waves
}

// split holds some of n rows out. The copies of a row stay together, or the held-out rows
// would reward memorising it. A row with many copies is a feature of the law and not a record.
func (d *dataset) split(n, heldOut int, random *rand.Rand) (training, validation []int32) {
	const manyCopies = 20
	keys := make([]uint64, n)
	for i := range keys {
		keys[i] = mlp.Hash(d.row(i))
	}
	return mlp.Split(keys, heldOut, manyCopies, random)
}
