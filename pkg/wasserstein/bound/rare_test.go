package bound

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ebb-sampler/ebb/pkg/model/mixture"
	"github.com/ebb-sampler/ebb/pkg/solver"
)

var pairs = flag.Uint64("pairs", 6, "random pairs of mixtures with rare components")

// rarePair returns two mixtures on a line. Either, both or neither has rare
// components, which are far, wide or near.
func rarePair(random *rand.Rand) (p, q mixture.Parameters) {
	between := func(low, high float64) float64 { return low * math.Pow(high/low, random.Float64()) }
	add := func(to *mixture.Parameters, weight, mean, variance float64) {
		to.Weights, to.Means, to.Variances = append(to.Weights, weight), append(to.Means, []float64{mean}), append(to.Variances, variance)
	}
	size, variance := between(0.001, 0.5), between(0.05, 1)
	for range 1 + random.IntN(3) {
		weight, mean := between(0.2, 1), 2*random.NormFloat64()
		add(&p, weight, mean, variance)
		add(&q, weight*math.Exp(size*random.NormFloat64()), mean+size*random.NormFloat64(), variance)
	}
	for range random.IntN(4) {
		weight, mean, own := between(1e-6, 1e-2), math.Copysign(between(3, 1000), random.NormFloat64()), variance
		if random.IntN(4) == 0 {
			mean, own = mean*random.Float64()/4, mean*mean
		}
		side := random.IntN(3)
		if side != 0 {
			add(&p, weight, mean, own)
		}
		if side != 1 {
			add(&q, weight*between(0.3, 3), mean*between(0.8, 1.2), own)
		}
	}
	return p, q
}

// slanted lays a mixture along a diagonal. Across it every component has one variance, which keeps W₂.
func slanted(p mixture.Parameters) mixture.Parameters {
	out := mixture.Parameters{Weights: p.Weights}
	for k, v := range p.Variances {
		out.Means = append(out.Means, []float64{0.6 * p.Means[k][0], 0.8 * p.Means[k][0]})
		out.Covariances = append(out.Covariances, []float64{0.36*v + 0.64, 0.48 * (v - 1), 0.48 * (v - 1), 0.64*v + 0.36})
	}
	return out
}

func TestRareComponentsPutNoFigureBelowTheTrueDistance(t *testing.T) {
	var ratios []float64
	certified := 0
	for seed := range *pairs {
		p, q := rarePair(rand.New(rand.NewPCG(seed, 1)))
		distance := lineDistance(p, q)
		if seed%5 == 4 {
			p, q = slanted(p), slanted(q)
		}
		request := []solver.Request{{}, {Grid: "karras"}, {Solver: "dpmpp-2m-sde"}}[seed%3]
		r := compute(t, mix(t, q), Options{Truth: mix(t, p), Solver: request, Rows: 256, Seed: seed})
		least := min(r.Bound, *r.Coupled+r.Coupling.Error)
		if r.Certainty == Certified {
			least, certified = min(least, r.Theorem+r.TheoremError), certified+1
		}
		if !(least >= distance) {
			t.Errorf("seed %d: W₂ is %v; %s bound %v, %s theorem %v + %v\n%v\n%v", seed, distance, r.Method, r.Bound, r.Certainty, r.Theorem, r.TheoremError, p, q)
		}
		ratios = append(ratios, r.Bound/distance)
	}
	slices.Sort(ratios)
	t.Logf("%d certified; the figure over W₂ is at least %.3f, and %.2f at the median", certified, ratios[0], ratios[len(ratios)/2])
}

func TestARareFarComponentIsMeasuredAndNotOnlyAllowedFor(t *testing.T) {
	for weight, name := range map[float64]string{1e-4: "dpmpp-2m-sde", 1e-6: "unipc"} {
		rare := mixture.Parameters{Means: [][]float64{{0}, {1 / math.Sqrt(weight)}}, Variances: []float64{1, 1}, Weights: []float64{1 - weight, weight}}
		plain := mixture.Parameters{Means: [][]float64{{0}}, Variances: []float64{1}, Weights: []float64{1}}
		for _, pair := range [][2]mixture.Parameters{{rare, plain}, {plain, rare}} {
			r := compute(t, mix(t, pair[0]), Options{Truth: mix(t, pair[1]), Rows: 1024, Solver: solver.Request{Solver: name, Grid: "log", Steps: 200}})
			distance := lineDistance(rare, plain)
			near(t, "the paired distance", r.Coupling.Paired, distance, 0.25)
			if terms := r.TotalTerms; r.Bound < distance || r.Bound > 1.6*distance || r.Total < max(terms.Score, terms.Start, terms.Solver) {
				t.Errorf("weight %g: W₂ is %v, the bound %v, and the total %v of %v", weight, distance, r.Bound, r.Total, terms)
			}
		}
	}
}
