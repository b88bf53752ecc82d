package proposal

import (
	"math"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/internal/vector"
)

const (
	trialPoints = 768 // on which cuts are tried
	trialSteps  = 3
)

// Split returns two components that share out a parent's place, if they suit its cloud
// clearly better than it does. Otherwise it returns the parent.
func Split(parent Component, c Cloud, random Stream) Mixture {
	weights, count := c.evened()
	if count < float64(60+10*c.Y.Rows) {
		return Mixture{parent}
	}
	c.LogWeights = make([]float64, len(weights))
	for i, w := range weights {
		c.LogWeights[i] = portable.QuickLog(float64(w) + 1e-30)
	}
	trial := c.thinned(trialPoints + 8*c.Y.Rows)
	var best Mixture
	bestScore := math.Inf(-1)
	for _, side := range cuts(trial, parent.Cells[0].Axis, random) {
		pair := fitPair(trial, side, true)
		for range trialSteps {
			pair = fitPair(trial, pair.firstShares(trial.Y), true)
		}
		if score := pair.score(trial, count); score > bestScore {
			best, bestScore = pair, score
		}
	}
	if best == nil {
		return Mixture{parent}
	}
	best = fitPair(trial, best.firstShares(trial.Y), false)
	best = fitPair(c, best.firstShares(c.Y), false)
	alone := Mixture{parent}
	alone.Normalise()
	if !(best.score(c, count) > alone.score(c, count)+0.005) {
		return Mixture{parent}
	}
	for k := range best {
		best[k].Share, best[k].Step = best[k].Share*parent.Share, parent.Step
	}
	return best
}

// cuts returns ways to halve a cloud, as each point's share in the first half. They go across its principal
// axis, across one coordinate and across a random direction.
func cuts(c Cloud, axis int, random Stream) (sides [][]float32) {
	weights, _ := c.evened()
	d := newDesign(c.Y, upTo(c.Y.Rows), weights)
	principal, along, chance := make([]float32, c.Y.Rows), make([]float32, c.Y.Rows), make([]float32, c.Y.Rows)
	random.Normals(chance)
	copy(principal, chance)
	along[axis] = 1
	for range 12 {
		last := portable.Widen(principal)
		for i, row := range d.correlations {
			principal[i] = float32(portable.Dot(row, last))
		}
		vector.Normalise(principal)
	}
	for _, direction := range [][]float32{principal, along, chance} {
		side := make([]float32, c.Y.Cols)
		(&Line{Axes: d.axes, Slopes: direction}).at(side, d.z)
		for i, v := range side {
			side[i] = float32(math.Float32bits(v) >> 31)
		}
		sides = append(sides, side)
	}
	return sides
}

// fitPair fits a component to each of two parts of a cloud.
func fitPair(c Cloud, first []float32, plain bool) (pair Mixture) {
	_, whole, _ := c.Weights()
	for k := range 2 {
		var points []int
		var logWeights []float64
		for p, share := range first {
			if share = max(float32(k)-share, share-float32(k)); share > 1e-3 {
				points, logWeights = append(points, p), append(logWeights, c.LogWeights[p]+portable.QuickLog(float64(share)))
			}
		}
		part := c
		if len(points) > 8 {
			part = Cloud{c.Pick(points).Y, logWeights}
		}
		_, logSum, _ := part.Weights()
		pair = append(pair, fit(part, plain))
		pair[k].Share = max(portable.Exp(logSum-whole), 1e-6)
	}
	pair.Normalise()
	return pair
}

// firstShares returns the probability that each point came from the first component.
func (m Mixture) firstShares(y kernel.Matrix) []float32 {
	shares := make([]float32, y.Cols)
	m.eachBlock(y, func(first int, parts kernel.Matrix, _, sum []float32) {
		for i, part := range parts.Row(0) {
			shares[first+i] = part / max(sum[i], 1)
		}
	})
	return shares
}

// score is the mean log density of a cloud, less a price for each number that was fitted to so many points.
func (m Mixture) score(c Cloud, count float64) (score float64) {
	shares, _, _ := c.Weights()
	for i, v := range m.LogDensity(c.Y) {
		if shares[i] > 1e-12 {
			score += float64(shares[i] * v)
		}
	}
	for k := range m {
		score -= float64(2*m[k].size()) / count
	}
	return score
}
