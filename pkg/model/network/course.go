package network

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ebb-sampler/ebb/pkg/codec"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// A course is a data set made ready for training.
type course struct {
	codec     *codec.Codec
	head      head
	newLesson func() lesson
	row       func(i int) []float32 // equal for equal rows
	energy    float64               // the usual sum of the squares of the inputs
	discrete  bool                  // rows are expected to repeat

	train, heldOut []int32
}

func newCourse(f *table.Frame) (*course, error) {
	if f.Schema.IsPoints() {
		return newPointsCourse(f)
	}
	c, err := codec.FitTable(f)
	if err != nil {
		return nil, err
	}
	examples, err := c.Examples(f)
	if err != nil {
		return nil, err
	}
	h := newTableHead(c)
	return &course{
		codec: c, head: h, row: examples.Row,
		energy: float64(len(c.Parts())), discrete: len(h.numbers) == 0,
		newLesson: func() lesson {
			return &tableLesson{tablePass: tablePass{tableHead: h}, examples: examples, span: h.levels()}
		},
	}, nil
}

func newPointsCourse(f *table.Frame) (*course, error) {
	c, err := codec.FitPoints(f)
	if err != nil {
		return nil, err
	}
	x, err := c.Encode(f, 0)
	if err != nil {
		return nil, err
	}
	h := fitPointsHead(x)
	return &course{
		codec: c, head: h, row: x.Row, energy: float64(x.Dim),
		newLesson: func() lesson {
			return newPointsLesson(h, x)
		},
	}, nil
}

// split holds some of n rows out. The copies of a row stay together, or the
// held-out rows would reward memorising it. A row with many copies is a feature
// of the law and not a record, and so is any row of a table with no numbers.
func (c *course) split(n, heldOut int, random *rand.Rand) {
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
			if rest[i].key = key; copies >= manyCopies || c.discrete {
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
	c.heldOut, c.train = order[:heldOut], order[heldOut:]
}

// hash is Fowler, Noll and Vo's, a value at a time.
func hash(values []float32) uint64 {
	h := uint64(14695981039346656037)
	for _, v := range values {
		h = (h ^ uint64(math.Float32bits(v))) * 1099511628211
	}
	return h
}

// A deck deals rows in a new random order on each pass over them.
type deck struct {
	rows   []int32
	next   int
	random *rand.Rand
}

func (d *deck) deal(dst []int32) {
	for i := range dst {
		rest := d.rows[d.next:]
		k := d.random.IntN(len(rest))
		rest[0], rest[k] = rest[k], rest[0]
		dst[i], d.next = rest[0], (d.next+1)%len(d.rows)
	}
}
