// Package boost tells two classes of rows apart with gradient-boosted trees
// (Friedman, 2001), grown on histograms with Newton steps. The same rows give
// the same scores, on any number of cores.
package boost

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"
)

const (
	trees    = 50
	depth    = 5
	rate     = 0.25
	ridge    = 5  // added to the curvature of a leaf
	minLeaf  = 1  // the least curvature of a leaf: four rows at the start
	maxTried = 24 // features that one tree may split on
)

// A Feature has the bin of each row.
type Feature struct {
	Codes     []uint8
	Bins      int
	Unordered bool
}

// A moment is the slope and the curvature of the logistic loss, summed over rows.
type moment struct{ slope, curvature float64 }

func (m moment) plus(o moment) moment  { return moment{m.slope + o.slope, m.curvature + o.curvature} }
func (m moment) minus(o moment) moment { return moment{m.slope - o.slope, m.curvature - o.curvature} }
func (m moment) step() float64         { return -m.slope / (m.curvature + ridge) }
func (m moment) gain() float64         { return -m.slope * m.step() }

type booster struct {
	features      []Feature
	tried         []int
	moments       []moment
	scores, gains []float64
	scratch       []int32
}

// Fit learns to tell the rows from first on from those before it. It learns from
// the rows in train, with equal weight on each class, and returns the log odds
// of those and of the rows in test, by row. It also returns each feature's gain.
func Fit(ctx context.Context, features []Feature, first int, train, test []int32) (scores, gains []float64) {
	rows := len(features[0].Codes)
	b := &booster{features: features, moments: make([]moment, rows), scores: make([]float64, rows), gains: make([]float64, len(features))}
	train, test = slices.Clone(train), slices.Clone(test)
	class := func(i int32) int { return min(int(i)/first, 1) }
	var counts [2]float64
	for _, i := range train {
		counts[class(i)]++
	}
	random := rand.New(rand.NewPCG(0, 0))
	for tree := 0; tree < trees && ctx.Err() == nil; tree++ {
		for _, i := range train {
			p, weight := 1/(1+math.Exp(-b.scores[i])), min(counts[0], counts[1])/counts[class(i)]
			b.moments[i] = moment{weight * (p - float64(class(i))), weight * p * (1 - p)}
		}
		// Leaving some features out varies the first split, which tells nothing where only pairs differ.
		b.tried = random.Perm(len(features))[:min(len(features)-len(features)/4, maxTried)]
		b.grow(train, test, depth)
	}
	return b.scores, b.gains
}

// grow adds a subtree to the scores of the rows that reach it.
func (b *booster) grow(train, test []int32, levels int) {
	var total moment
	for _, i := range train {
		total = total.plus(b.moments[i])
	}
	var best split
	if levels > 0 && total.curvature >= 2*minLeaf {
		for _, j := range b.tried {
			b.improve(&best, j, train, total)
		}
	}
	if best.gain == 0 {
		step := rate * total.step()
		for _, rows := range [][]int32{train, test} {
			for _, i := range rows {
				b.scores[i] += step
			}
		}
		return
	}
	b.gains[best.feature] += best.gain
	m, n := b.partition(train, &best), b.partition(test, &best)
	b.grow(train[:m], test[:n], levels-1)
	b.grow(train[m:], test[n:], levels-1)
}

type split struct {
	feature int
	left    [256]bool // by bin
	gain    float64
}

// improve replaces best if feature j has a better split.
func (b *booster) improve(best *split, j int, rows []int32, total moment) {
	f := &b.features[j]
	var sums [256]moment
	for _, i := range rows {
		sum := &sums[f.Codes[i]]
		*sum = sum.plus(b.moments[i])
	}
	order := make([]int, 0, len(sums))
	for bin := range f.Bins {
		if sums[bin].curvature > 0 {
			order = append(order, bin)
		}
	}
	if f.Unordered {
		slices.SortStableFunc(order, func(p, q int) int { return cmp.Compare(sums[p].step(), sums[q].step()) })
	}
	var left moment
	cut := 0
	for k, bin := range order {
		left = left.plus(sums[bin])
		right := total.minus(left)
		if gain := left.gain() + right.gain() - total.gain(); gain > best.gain && min(left.curvature, right.curvature) >= minLeaf {
			best.gain, cut = gain, k+1
		}
	}
	if cut == 0 {
		return
	}
	best.feature = j
	for bin := range f.Bins {
		best.left[bin] = !f.Unordered && bin < order[cut-1]
	}
	for _, bin := range order[:cut] {
		best.left[bin] = true
	}
}

// partition moves the rows that go left to the front, in their order, and counts them.
func (b *booster) partition(rows []int32, s *split) int {
	codes, n := b.features[s.feature].Codes, 0
	b.scratch = b.scratch[:0]
	for _, i := range rows {
		if s.left[codes[i]] {
			rows[n] = i
			n++
		} else {
			b.scratch = append(b.scratch, i)
		}
	}
	copy(rows[n:], b.scratch)
	return n
}
