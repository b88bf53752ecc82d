package quality

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/ebb-sampler/ebb/internal/parallel"
)

const (
	splits       = 20        // of A, at each of two sizes
	splitWork    = 6_000_000 // rows times pairs in one split, a column counting as 20 pairs
	maxSplitRows = 6000
	minSplitRows = 64
	rangeWidth   = 2.4 // deviations on each side of the mean
)

// setRanges finds what real rows would score in shape and trend, by splitting A's
// subjects in two again and again.
//
// The parts are smaller than A and B, so their errors are scaled down. Most fall
// with the root of the size, but those of sparse tables fall more slowly. So the
// top of a range falls only as fast as it does from parts of a quarter the size.
// Where a number is binned over each side's own range, a part of the error comes
// from the extreme rows, and lasts at any size.
func (s *study) setRanges(ctx context.Context, j *Judgement) error {
	if s.Sizes[0] < 2 {
		return nil
	}
	most := min(max(splitWork/(20*len(s.Columns)+len(s.Pairs)), minSplitRows), maxSplitRows)
	smaller := min(s.Sizes[1], s.Sizes[0]/2, most/2)
	sizes := [2]int{smaller, min(s.Sizes[0], most) - smaller}
	large, largeNoise := s.splitScores(ctx, sizes)
	small, smallNoise := s.splitScores(ctx, [2]int{(sizes[0] + 3) / 4, (sizes[1] + 3) / 4})
	if err := ctx.Err(); err != nil {
		return err
	}
	scale := noise(s.Sizes) / largeNoise
	rangeOf := func(k int, binned bool) Range {
		if len(large[k]) < 2 {
			return Range{0, 100}
		}
		mean, deviation := stat.MeanStdDev(large[k], nil)
		top := scale
		if fall, step := stat.Mean(small[k], nil)/mean, smallNoise/largeNoise; fall > 0 && step > 1 && scale < 1 {
			top = math.Pow(scale, min(max(math.Log(fall)/math.Log(step), 0), 1))
			if lasting := min((step*step-fall*fall)/(step*step-1), 1); binned && lasting > 0 {
				top = max(top, math.Sqrt(lasting+(1-lasting)*scale*scale))
			}
		}
		return Range{max(mean-rangeWidth*deviation, 0) * min(scale, 1), min((mean+rangeWidth*deviation)*top, 100)}
	}
	for k := range s.Columns {
		s.Columns[k].Range = rangeOf(2+k, false)
	}
	anyBinned := false
	for k, p := range s.Pairs {
		binned := s.matched[p.Columns[0]].isCategory() != s.matched[p.Columns[1]].isCategory()
		s.Pairs[k].Range, anyBinned = rangeOf(2+len(s.Columns)+k, binned), anyBinned || binned
	}
	j.ShapeRange, j.TrendRange = rangeOf(0, false), rangeOf(1, anyBinned)
	return nil
}

// noise is in proportion to the error between samples of two sizes.
func noise(sizes [2]int) float64 { return math.Sqrt(1/float64(sizes[0]) + 1/float64(sizes[1])) }

// splitScores returns what random parts of A score in shape, trend, each column
// and each pair, and the mean noise of their sizes.
func (s *study) splitScores(ctx context.Context, sizes [2]int) (scores [][]float64, meanNoise float64) {
	results, noises := make([][]float64, splits), make([]float64, splits)
	parallel.Each(splits, func(k int) {
		parts := s.split(rand.New(rand.NewPCG(s.seed, uint64(4+k+splits*sizes[0]))), s.members, sizes)
		columns, err := s.scope.match(s.frames[0].Pick(parts[0]), s.frames[0].Pick(parts[1]))
		if err == nil && ctx.Err() == nil {
			results[k], noises[k] = errorsOf(ctx, columns, s.Pairs), noise([2]int{len(parts[0]), len(parts[1])})
		}
	})
	scores = make([][]float64, 2+len(s.Columns)+len(s.Pairs))
	for _, result := range results {
		for k, v := range result {
			if !math.IsNaN(v) {
				scores[k] = append(scores[k], v)
			}
		}
	}
	return scores, stat.Mean(noises, nil)
}

// split draws two parts of A, of about the given sizes, that share no subject.
func (f *Figures) split(random *rand.Rand, members [][]int32, sizes [2]int) (parts [2][]int) {
	n := len(members)
	if members == nil {
		n = f.Sizes[0]
	}
	moved := map[int]int{} // a shuffle that touches only what it draws
	at := func(k int) int {
		if v, ok := moved[k]; ok {
			return v
		}
		return k
	}
	for side, k := 0, 0; side < 2 && k < n; k++ {
		pick := k + random.IntN(n-k)
		drawn := at(pick)
		if moved[pick] = at(k); members == nil {
			parts[side] = append(parts[side], drawn)
		} else {
			for _, row := range members[drawn][:min(len(members[drawn]), maxSplitRows)] {
				parts[side] = append(parts[side], int(row))
			}
		}
		if len(parts[side]) >= sizes[side] || side == 0 && k == n-2 {
			side++
		}
	}
	return parts
}

// errorsOf returns shape, trend, and then the error of each column and of each pair.
func errorsOf(ctx context.Context, columns []*column, pairs []Pair) []float64 {
	errs := make([]float64, 2, 2+len(columns)+len(pairs))
	for _, c := range columns {
		c.describe()
		errs = append(errs, c.Shape)
	}
	errs[0] = stat.Mean(errs[2:], nil)
	pairs = slices.Clone(pairs)
	fillTrends(ctx, columns, pairs)
	defined := 0
	for _, p := range pairs {
		if errs = append(errs, p.Trend); !math.IsNaN(p.Trend) {
			errs[1], defined = errs[1]+p.Trend, defined+1
		}
	}
	errs[1] /= float64(max(defined, 1))
	return errs
}
