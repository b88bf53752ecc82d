package quality

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/ebb-sampler/ebb/internal/parallel"
	"github.com/ebb-sampler/ebb/pkg/quality"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/wasserstein"
)

// HugeRatio stands for a ratio whose divisor is 0.
const HugeRatio = 1e9

// An Assessment is a report with a verdict, and with what real rows would score.
type Assessment struct {
	Report
	quality.Judgement

	MatchedRange quality.Range `json:"w2_matched_range"`
	// Ratio is Matched over Floor. In many dimensions, rows that shrink together
	// lower that. So under a bad verdict it is at least the factor by which B's rows
	// lie nearer to each other than A's.
	Ratio float64 `json:"w2_ratio"`

	*Linear // nil unless the options' P is 1
}

// Linear is the 1-Wasserstein distance. Its figures are between the same rows as those of W₂.
type Linear struct {
	W1        float64 `json:"w1"`
	W1Floor   float64 `json:"w1_floor"`
	W1Matched float64 `json:"w1_matched"`
}

// Assess is [Compare], and also judges b. The floor is between parts of a that share no subject.
// A P of 1 measures W₁ beside W₂.
func Assess(ctx context.Context, a, b *table.Frame, o wasserstein.Options) (*Assessment, error) {
	return AssessWithin(ctx, quality.Scope{}, a, b, o)
}

// AssessWithin is [Assess] for a part of a database.
func AssessWithin(ctx context.Context, scope quality.Scope, a, b *table.Frame, o wasserstein.Options) (*Assessment, error) {
	figures, err := scope.Compare(ctx, a, b, o.Seed)
	if err != nil {
		return nil, err
	}
	judgement, err := quality.Judge(ctx, figures, o.Seed)
	if err != nil {
		return nil, err
	}
	o.Groups = judgement.Subjects
	clouds := [2]wasserstein.Cloud{embed(figures, 0), embed(figures, 1)}
	var linear *Linear
	if o.P == 1 {
		m, err := wasserstein.Measure(ctx, clouds[0], clouds[1], o)
		if err != nil {
			return nil, err
		}
		linear, o.P = &Linear{m.W2, m.Floor, m.Matched}, 2
	}
	distance, err := wasserstein.Measure(ctx, clouds[0], clouds[1], o)
	if err != nil {
		return nil, err
	}
	r := &Assessment{Report: Report{distance, *figures}, Judgement: *judgement, Ratio: ratio(distance.Matched, distance.Floor), Linear: linear}
	if r.Verdict.Grade == quality.Bad {
		r.Ratio = max(r.Ratio, crowding(clouds, o.Seed))
	}
	r.MatchedRange, err = wasserstein.FloorRange(ctx, clouds[0], distance, o)
	return r, err
}

// Copied returns the share of B's rows that equal a row of A. If the verdict finds
// near copies a bad fault, it is at least their share beyond what real rows would have.
func (r *Assessment) Copied() float64 {
	for _, f := range r.Verdict.Faults {
		if f.Kind == quality.CopyFault && f.Bad {
			return max(r.Copies, f.Size)
		}
	}
	return r.Copies
}

func ratio(x, y float64) float64 {
	if x == y {
		return 1
	}
	return min(x/y, HugeRatio)
}

// crowding returns the mean distance from a row to its nearest neighbour in A,
// over that in B, among equally many random rows of each.
func crowding(clouds [2]wasserstein.Cloud, seed uint64) float64 {
	n := min(clouds[0].Rows, clouds[1].Rows, max(int(math.Sqrt(2e7/float64(clouds[0].Dim))), 8), 500)
	if n < 2 {
		return 0
	}
	var spacing [2]float64
	parallel.Each(2, func(side int) {
		points, nearest := make([][]float64, n), make([]float64, n)
		for k, i := range rand.New(rand.NewPCG(seed, uint64(side))).Perm(clouds[side].Rows)[:n] {
			points[k], nearest[k] = make([]float64, clouds[side].Dim), math.MaxFloat64
			clouds[side].Row(points[k], i)
			for l, other := range points[:k] {
				d := floats.Distance(points[k], other, 2)
				nearest[k], nearest[l] = min(nearest[k], d), min(nearest[l], d)
			}
		}
		spacing[side] = stat.Mean(nearest, nil)
	})
	return ratio(spacing[0], spacing[1])
}

// Couple returns the optimal plan between the rows that were assessed with the same options: that of W₁ if they ask for it.
func (r *Assessment) Couple(ctx context.Context, o wasserstein.Options) (*wasserstein.Coupling, error) {
	o.Groups = r.Subjects
	return wasserstein.Couple(ctx, embed(&r.Figures, 0), embed(&r.Figures, 1), o)
}
