package network

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ebb-sampler/ebb/internal/columns/onehot"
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
	discrete     bool                  // rows are expected to repeat
}

func newDataset(f *table.Frame) (*dataset, error) {
	if f.Schema.IsPoints() {
		return newPointsDataset(f)
	}
	c, err := onehot.Fit(f)
	if err != nil {
		return nil, err
	}
	examples, err := c.Examples(f)
	if err != nil {
		return nil, err
	}
	h := newTableHead(c)
	return &dataset{
		codec: &codec.Codec{Mapping: c}, head: h, row: examples.Row,
		energy: float64(len(c.Parts())), discrete: len(h.numbers) == 0,
		newObjective: func() mlp.Objective {
			return newScoreMatching(&tableObjective{tablePass: tablePass{tableHead: h}, examples: examples, span: h.levels()}, h, c.Dim())
		},
	}, nil
}

func newPointsDataset(f *table.Frame) (*dataset, error) {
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

// split holds some of n rows out. The copies of a row stay together, or the
// held-out rows would reward memorising it. A row with many copies is a feature
// of the law and not a record, and so is any row of a table with no numbers.
func (c *dataset) split(n, heldOut int, random *rand.Rand) (training, validation []int32) {
	const manyCopies = 20
	type keyed struct {
		key uint64
		row int32
	}
	byKey := func(a, b keyed) int { return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.row, b.row)) }
	rows := make([]keyed, n)
	for i := range rows {
		rows[i] = keyed{hash(c.row(i)), int32(i)}
	}
	slices.SortFunc(rows, byKey)
	for rest := rows; len(rest) > 0; {
		copies := 1
		for copies < len(rest) && rest[copies].key == rest[0].key {
			copies++
		}
		key := random.Uint64()
		for i := range copies {
			rest[i].key = key
			if copies >= manyCopies || c.discrete {
				key = random.Uint64()
			}
		}
		rest = rest[copies:]
	}
	slices.SortFunc(rows, byKey)
	order := make([]int32, n)
	for i, r := range rows {
		order[i] = r.row
	}
	for heldOut < n-1 && rows[heldOut].key == rows[heldOut-1].key {
		heldOut++
	}
	return order[heldOut:], order[:heldOut]
}

// hash is Fowler, Noll and Vo's, a value at a time.
func hash(values []float32) uint64 {
	h := uint64(14695981039346656037)
	for _, v := range values {
		h = (h ^ uint64(math.Float32bits(v))) * 1099511628211
	}
	return h
}
