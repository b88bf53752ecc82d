package network

import (
	"math/rand/v2"

	"github.com/ebb-sampler/ebb/internal/mlp"
	"github.com/ebb-sampler/ebb/pkg/codec"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// A dataset is rows made ready for training.
type dataset struct {
	codec        *codec.Codec
	head         head
	newObjective func() mlp.Objective
	row          func(i int) []float32 // equal for equal rows
	energy       float64               // the usual sum of the squares of the inputs
}

func newDataset(f *table.Frame) (*dataset, error) {
	c, err := codec.FitPoints(f)
	if err != nil {
		return nil, err
	}
	x, err := c.Encode(f, 0)
	if err != nil {
		return nil, err
	}
	h := fitPointsHead(x)
	return &dataset{
		codec: c, head: h, row: x.Row, energy: float64(x.Dim),
		newObjective: func() mlp.Objective {
			return newScoreMatching(newPointsObjective(h, x), h, x.Dim)
		},
	}, nil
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
