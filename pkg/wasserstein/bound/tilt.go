package bound

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/solver"
)

const maxTilts = 8 // for each of the truth and the model

// A tilt is a stratum of paths whose noise drifts towards a rare, far component.
// Localization observes τ·x₀ + B(τ), so the drift is a draw from the component,
// and lasts until that has outweighed its rarity. Girsanov's formula weighs the paths.
type tilt struct {
	source     component // about the mean of its law
	time       float64   // τ at which the drift ends
	steps      int       // fine steps that drift; with none, the start has all of it
	first, end int       // rows
	drifts     []float64
}

// rare returns the components that plain draws would miss and that lie far out, the weightiest first.
func (all components) rare(rows int) (found []int) {
	if all == nil {
		return nil
	}
	m := all.moments()
	for k, c := range all {
		if c.weight*float64(rows) < 2*stratumRows && c.reach(m.mean) > 3*m.variance {
			found = append(found, k)
		}
	}
	share := func(k int) float64 { return all[k].weight * all[k].reach(m.mean) }
	slices.SortStableFunc(found, func(a, b int) int { return cmp.Compare(share(b), share(a)) })
	return found[:min(len(found), maxTilts)]
}

// revealed returns the time at which the divergence of a drift from no drift
// is the logarithm of the component's rarity.
func (c *component) revealed() float64 {
	reach := c.reach(make([]float64, len(c.mean)))
	time := -2 * math.Log(c.weight) / reach
	for time*reach-c.sum(func(v float64) float64 { return math.Log1p(time * v) }) < -2*math.Log(c.weight) {
		time *= 1.05
	}
	return time
}

// planTilts returns the strata that follow the plain rows.
func (j *job) planTilts(levels []float64) (tilts []tilt) {
	for _, law := range []components{j.targetParts, j.modelParts} {
		for _, k := range law.rare(j.Rows) {
			t := tilt{source: law[k]}
			t.source.mean = floats.SubTo(make([]float64, j.info.Dim), t.source.mean, law.moments().mean)
			t.time = t.source.revealed()
			for j.stochastic() && t.steps < len(levels)-1 && 1/square(levels[t.steps]) < t.time {
				t.steps++
			}
			if t.steps > 0 {
				t.time = 1 / square(levels[t.steps])
			}
			tilts = append(tilts, t)
		}
	}
	random, first := j.random(math.MaxUint32+3), j.Rows
	for s := range tilts {
		t := &tilts[s]
		t.first, t.end = first, first+max(j.Rows/max(len(tilts), 4), 2*stratumRows)
		for ; first < t.end; first++ {
			drift := slices.Clone(t.source.mean)
			t.source.spread(drift, normals(random, len(drift)), 0)
			t.drifts = append(t.drifts, drift...)
		}
	}
	return tilts
}

// span returns the time for which the start, or the fine step before level k, drifts.
func (t *tilt) span(levels []float64, k int) float64 {
	switch {
	case k > t.steps:
		return 0
	case t.steps == 0:
		return t.time
	case k == 0:
		return 1 / square(levels[0])
	}
	return 1/square(levels[k]) - 1/square(levels[k-1])
}

// noise stores the normals of the start if k is 0, or else of the fine step
// before level k, with the drifts of tilted rows.
func (j *job) noise(z diffusion.Batch, levels []float64, k, firstRow int) {
	if k == 0 {
		(&solver.Plan{Law: &solver.Normal{Root: []float64{1}}}).Start(z, j.Seed, uint64(firstRow))
	} else {
		stepNormals(z, j.Seed, k-1, firstRow)
	}
	for _, t := range j.tilts {
		root := math.Sqrt(t.span(levels, k))
		for i := max(t.first, firstRow); root > 0 && i < min(t.end, firstRow+z.Rows); i++ {
			for d, drift := range t.drifts[(i-t.first)*z.Dim:][:z.Dim] {
				z.Row(i - firstRow)[d] += float32(root * drift)
			}
		}
	}
}

// weighPaths gives each path the density of plain noise over that of all the strata.
func (j *job) weighPaths(levels []float64) strata {
	s, dim := plainStrata(j.Rows), j.info.Dim
	if len(j.tilts) == 0 {
		return s
	}
	z := diffusion.NewBatch(j.tilts[len(j.tilts)-1].end, dim)
	drawn := slices.Repeat([]float64{float64(j.Rows)}, z.Rows)
	for _, t := range j.tilts {
		seen := make([]float64, len(z.Data)) // B(τ)/τ
		for k := range t.steps + 1 {
			j.noise(z, levels, k, 0)
			floats.AddScaled(seen, math.Sqrt(t.span(levels, k))/t.time, portable.Widen(z.Data))
		}
		none := component{mean: make([]float64, dim), variances: []float64{0}}
		with, without := t.source.logDensity(1/math.Sqrt(t.time)), none.logDensity(1/math.Sqrt(t.time))
		for i := range drawn {
			x := seen[i*dim:][:dim]
			drawn[i] += float64(t.end-t.first) * math.Exp(with(x)-without(x))
		}
		s.ends = append(s.ends, t.end)
	}
	s.weights = s.weights[:0]
	for _, density := range drawn {
		s.weights = append(s.weights, 1/density)
	}
	return s
}
