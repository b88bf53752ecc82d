package spin

import (
	"math"

	"github.com/ebb-sampler/ebb/internal/portable"
)

const (
	// tolerance is the squared change in the barycentre, as a share of its
	// squared length, below which a further iteration is not worth its product.
	tolerance = 1e-4

	minIterations, maxIterations = 2, 100
)

// An evolution predicts the course of AMP for large n. The squared length of the
// k-th iterate is n·qₖ, where qₖ₊₁ = overlap(β²qₖ + τ), and its squared distance
// from the next is n·(qₖ₊₁ − qₖ).
type evolution struct {
	betaSquared float64
	first       float64 // the stable q at τ = 0
}

func newEvolution(beta float64) evolution {
	e := evolution{betaSquared: beta * beta}
	if beta > 1 {
		e.first = 1 - 1/e.betaSquared // the top eigenvector's
		for range maxIterations {
			e.first = e.next(e.first, 0)
		}
	}
	return e
}

func (e evolution) next(q, tau float64) float64 { return overlap(math.FMA(e.betaSquared, q, tau)) }

// iterations returns the number of products to spend at τ. It is known before any
// row is seen, so no row's result depends on its neighbours.
func (e evolution) iterations(tau float64) int {
	q := e.next(e.first, tau)
	for k := range maxIterations {
		next := e.next(q, tau)
		if next-q <= tolerance*next {
			return max(k, minIterations)
		}
		q = next
	}
	return maxIterations
}

// overlap returns E tanh²(γ + √γ·Z), by the trapezoid rule.
func overlap(gamma float64) (q float64) {
	for i, weight := range normalWeights {
		m := portable.Tanh(math.FMA(math.Sqrt(gamma), node(i), gamma))
		q = math.FMA(weight*m, m, q)
	}
	return q
}

func node(i int) float64 { return float64(i-20) / 4 }

var normalWeights = func() (weights [41]float64) {
	for i := range weights {
		weights[i] = portable.Exp(-node(i)*node(i)/2) / (4 * math.Sqrt2 * math.SqrtPi)
	}
	return weights
}()
