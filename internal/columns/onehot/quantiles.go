package onehot

import (
	"errors"
	"slices"
	"sync"

	"github.com/ebb-sampler/ebb/internal/lists"
	"github.com/ebb-sampler/ebb/internal/portable"
)

const (
	// maxQuantiles is the most values of a numeric column that a codec keeps.
	maxQuantiles = 1000
	// edge stands for an infinite normal score.
	edge = 8
)

// A tally lists distinct values and the number of cells that hold each.
type tally struct {
	Values []float64 `json:"values,omitempty"`
	Counts []int     `json:"counts,omitempty"`
}

func (t *tally) total() int {
	n := 0
	for _, count := range t.Counts {
		n += count
	}
	return n
}

// maxCount keeps sums of counts from a file far from overflow.
const maxCount = 1<<31 - 1

func (t *tally) validate() error {
	if len(t.Values) != len(t.Counts) || slices.ContainsFunc(t.Counts, func(n int) bool { return n < 1 || n > maxCount }) {
		return errors.New("its counts do not fit its values")
	}
	return nil
}

// quantiles map a column's values to standard normal scores and back. A value
// that several cells hold owns an interval of scores, a value that one cell holds
// owns a point, and between these knots the map is linear.
type quantiles struct {
	tally
	Below []int `json:"below"` // the number of cells under each knot

	cells             float64
	from, middle, end []float64 // the scores of each knot
}

func (q *quantiles) validate() error {
	if err := q.tally.validate(); err != nil {
		return err
	}
	if n := len(q.Values); n < 2 || n > maxQuantiles || len(q.Below) != n || q.Below[0] != 0 || !lists.Increasing(q.Values) {
		return errors.New("its quantiles are too few, too many or out of order")
	}
	for k := 1; k < len(q.Below); k++ {
		if q.Below[k] < q.Below[k-1]+q.Counts[k-1] || q.Below[k] > maxCount {
			return errors.New("the ranks of its quantiles are out of order")
		}
	}
	return nil
}

// prepare computes the scores of the knots.
func (q *quantiles) prepare() {
	n := len(q.Values)
	q.cells = float64(q.Below[n-1] + q.Counts[n-1])
	q.from, q.middle, q.end = make([]float64, n), make([]float64, n), make([]float64, n)
	for k := range n {
		q.middle[k] = q.within(k, 0.5)
		q.from[k], q.end[k] = q.middle[k], q.middle[k]
		if q.wide(k) {
			q.from[k], q.end[k] = q.within(k, 0), q.within(k, 1)
		}
	}
}

// wide reports whether knot k owns an interval. The ends do, so that they keep their share.
func (q *quantiles) wide(k int) bool { return q.Counts[k] > 1 || k == 0 || k == len(q.Counts)-1 }

// within returns the score that lies a share u through the cells of knot k.
func (q *quantiles) within(k int, u float64) float64 {
	return normalScore((float64(q.Below[k]) + float64(u*float64(q.Counts[k]))) / q.cells)
}

// normalScore is the normal quantile of p to 2e-4. Training needs one for every
// tied cell that it draws, so all but the tails come from a table.
func normalScore(p float64) float64 {
	at := float64(p * scoreSteps)
	k := int(at)
	if k < 16 || k >= scoreSteps-16 {
		return min(max(portable.NormalQuantile(p), -edge), edge)
	}
	scores := scoreTable()
	return scores[k] + float64((at-float64(k))*(scores[k+1]-scores[k]))
}

const scoreSteps = 8192

var scoreTable = sync.OnceValue(func() *[scoreSteps]float64 {
	var scores [scoreSteps]float64
	for k := range scores {
		scores[k] = portable.NormalQuantile(float64(k) / scoreSteps)
	}
	return &scores
})

// position returns k for the value of knot k, and a number between k and k+1 for
// a value between those knots. Values beyond the ends are put at the ends.
func (q *quantiles) position(v float64) float64 {
	k, found := slices.BinarySearch(q.Values, v)
	if found || k == 0 || k == len(q.Values) {
		return float64(min(k, len(q.Values)-1))
	}
	// Halves, as the difference of two values may overflow.
	lo, hi := float64(q.Values[k-1]/2), float64(q.Values[k]/2)
	const margin = 1e-4 // keeps a position off the knots in float32 too
	share := (float64(v/2) - lo) / (hi - lo)
	if !(share > margin) {
		share = margin
	}
	return float64(k-1) + min(share, 1-margin)
}

// score returns the score at a position, taking a knot's from atKnot.
func (q *quantiles) score(position float64, atKnot []float64) float64 {
	k := int(position)
	if share := position - float64(k); share > 0 {
		return q.end[k] + float64(share*(q.from[k+1]-q.end[k]))
	}
	return atKnot[k]
}

// draw returns the score at a position, placing a tied value by a uniform draw u.
func (q *quantiles) draw(position, u float64) float64 {
	if k := int(position); float64(k) == position && q.wide(k) {
		return q.within(k, u)
	}
	return q.score(position, q.middle)
}

// value returns the value with the score z.
func (q *quantiles) value(z float64) float64 {
	k, _ := slices.BinarySearch(q.end, z)
	if k == 0 || k == len(q.end) || z >= q.from[k] {
		return q.Values[min(k, len(q.end)-1)]
	}
	share := (z - q.end[k-1]) / (q.from[k] - q.end[k-1])
	return float64((1-share)*q.Values[k-1]) + float64(share*q.Values[k])
}

// scores returns the interval of scores whose values lie from lo to hi.
func (q *quantiles) scores(lo, hi float64) (from, to float64) {
	first, last := q.Values[0], q.Values[len(q.Values)-1]
	if hi < first || lo > last {
		return 0, 0
	}
	from, to = -edge, edge
	if lo > first {
		from = q.score(q.position(lo), q.from)
	}
	if hi < last {
		to = q.score(q.position(hi), q.end)
	}
	return from, to
}
