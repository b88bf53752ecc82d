package wasserstein

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"

	"golang.org/x/sync/errgroup"
)

// A Method says how a distance was found.
type Method string

// The methods.
const (
	Transport  Method = "exact"      // optimal transport
	Sorted     Method = "exact-1d"   // the closed form on a line
	Subsampled Method = "subsampled" // optimal transport between random subsets: an estimate
)

// Options are those of [Measure]. The zero value is the default.
type Options struct {
	// MaxPoints is the size of the subsets that larger clouds are cut to. If it
	// is 0, clouds of up to [Limit] points are used whole, and if either is
	// larger both are cut to half of that.
	MaxPoints int
	// Pool says that the first cloud is a supply of draws from a law, of which
	// only as many are wanted as the second cloud has.
	Pool bool
	// Groups has a number from 0 up for each point of the first cloud, or is nil.
	// Points with one number depend on each other, and go to one part of the floor.
	Groups []int32
	// P is 1 for W₁ in place of every W₂. The default is 2.
	P int
	// Seed picks the subsets.
	Seed uint64
}

// Limit returns the size up to which [Measure] uses whole clouds by default:
// any on a line, 10,000 in up to 32 dimensions, and fewer in more.
func Limit(dim int) int {
	if dim == 1 {
		return math.MaxInt
	}
	return max(int(10_000*math.Sqrt(32/float64(max(dim, 32)))), 200)
}

// A Measurement is a distance between clouds A and B, and the means to judge it.
type Measurement struct {
	W2     float64 `json:"w2"`
	Method Method  `json:"w2_method"`
	Rows   [2]int  `json:"w2_rows"` // the points of A and of B behind W2

	// Floor is the distance between two disjoint parts of A: what an exact
	// sample would score. The parts have the sizes in Rows if A is large
	// enough for that. If not, they are smaller, which raises the floor.
	Floor     float64 `json:"w2_floor"`
	FloorRows [2]int  `json:"w2_floor_rows"`
	// Matched is the distance between A and B at the floor's sizes.
	Matched float64 `json:"w2_matched"`
}

// Measure returns the distance from a reference sample a to a sample b.
func Measure(ctx context.Context, a, b Cloud, o Options) (Measurement, error) {
	if err := check(a, b); err != nil {
		return Measurement{}, err
	}
	if a.Rows < 2 {
		return Measurement{}, errors.New("the reference has one row, and a floor needs two")
	}
	m := o.sizes(a, b)
	orderA, orderB := o.orders(a, b)
	first := a.pick(orderA[:m.FloorRows[0]])

	group, ctx := errgroup.WithContext(ctx)
	solve := func(dst *float64, a, b Cloud) {
		group.Go(func() (err error) {
			*dst, err = Distance(ctx, a, b, o.p())
			return err
		})
	}
	solve(&m.W2, a.pick(orderA[:m.Rows[0]]), b.pick(orderB[:m.Rows[1]]))
	solve(&m.Floor, first, a.pick(orderA[first.Rows:][:m.FloorRows[1]]))
	if m.FloorRows != m.Rows {
		solve(&m.Matched, first, b.pick(orderB[:m.FloorRows[1]]))
	}
	err := group.Wait()
	if m.FloorRows == m.Rows {
		m.Matched = m.W2
	}
	return m, err
}

func (o Options) p() int { return cmp.Or(o.P, 2) }

// orders returns the points of each cloud in the order in which subsets take them.
func (o Options) orders(a, b Cloud) (orderA, orderB []int) {
	random := rand.New(rand.NewPCG(o.Seed, 0))
	return o.order(random, a.Rows), random.Perm(b.Rows)
}

// sizes returns a measurement with its method and sizes filled in.
func (o Options) sizes(a, b Cloud) Measurement {
	m := Measurement{Method: Transport, Rows: [2]int{a.Rows, b.Rows}}
	if a.Dim == 1 {
		m.Method = Sorted
	}
	if o.Pool {
		m.Rows[0] = min(a.Rows, b.Rows)
	}
	limit, cut := o.MaxPoints, o.MaxPoints
	if limit <= 0 {
		limit, cut = Limit(a.Dim), Limit(a.Dim)/2
	}
	if max(m.Rows[0], m.Rows[1]) > limit {
		m.Method, m.Rows = Subsampled, [2]int{min(m.Rows[0], cut), min(m.Rows[1], cut)}
	}
	second := min(m.Rows[1], a.Rows/2)
	m.FloorRows = [2]int{min(m.Rows[0], a.Rows-second), second}
	return m
}
