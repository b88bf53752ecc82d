package bound

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// An equation is a reverse equation, known by the weight of the score in its drift.
type equation float64

const (
	reverseSDE      equation = 1
	probabilityFlow equation = 0.5 // Grönwall's argument gives the theorem with g²/2 for g²
)

// A quadrature integrates over σ² by the trapezoidal rule in log σ. It works in
// logarithms, since I(t) overflows for well-separated modes.
type quadrature struct {
	levels    []level
	logWeight []float64
	logGrowth []float64 // log I(t)α(t), which does not depend on the process
}

// newQuadrature uses every stride-th level.
func newQuadrature(all []level, stride int, e equation) quadrature {
	var q quadrature
	h := math.Log(all[stride].sigma / all[0].sigma)
	rate := func(l level) float64 { return float64(e) * 2 * l.sigma * l.sigma * h }
	growth := 0.0
	for k := 0; k < len(all); k += stride {
		l, weight := all[k], rate(all[k])
		if k > 0 {
			growth += (rate(all[k-stride])*all[k-stride].lipschitz + weight*l.lipschitz) / 2
		}
		if k == 0 || k == len(all)-1 {
			weight /= 2
		}
		q.levels, q.logWeight, q.logGrowth = append(q.levels, l), append(q.logWeight, math.Log(weight)), append(q.logGrowth, growth)
	}
	return q
}

// logIntegral returns log ∫ (Iα)^power · f dσ².
func (q quadrature) logIntegral(power float64, f func(level) float64) float64 {
	terms := make([]float64, len(q.levels))
	for k, l := range q.levels {
		terms[k] = q.logWeight[k] + power*q.logGrowth[k] + math.Log(f(l))
	}
	return logSum(terms...)
}

// logTerms are the logarithms of the theorem's terms.
type logTerms struct{ score, start, stop float64 }

func (t logTerms) sum() float64 { return logSum(t.score, t.start, t.stop) }

// terms evaluates the theorem, with each Monte Carlo mean raised by a number of
// its margins. Start is the mean squared distance of a coupling of p_T and q_T.
func (q quadrature) terms(start mean, dim int, margins float64) logTerms {
	root := func(m mean) float64 { return math.Sqrt(m.value + margins*m.margin) }
	return logTerms{
		score: q.logIntegral(1, func(l level) float64 { return root(l.scoreError) }),
		start: q.logGrowth[len(q.levels)-1] + math.Log(root(start)),
		stop:  math.Log(q.levels[0].sigma * math.Sqrt(float64(dim))),
	}
}

// corollary returns the logarithms of J = ½∫g²b dt and of √(2J ∫g²I² dt), which
// replaces the score term. That is the paper's corollary with λ = g².
func (q quadrature) corollary(b func(level) float64) (logLoss, logScore float64) {
	twice := q.logIntegral(0, b)
	return twice - math.Ln2, (twice + q.logIntegral(2, func(level) float64 { return 1 })) / 2
}

// theorem returns the terms for an equation, and the logarithm of their sum's
// error: the Monte Carlo margin, plus the change when half the levels are dropped.
func theorem(levels []level, e equation, start mean, dim int) (t logTerms, logError float64) {
	q := newQuadrature(levels, 1, e)
	t = q.terms(start, dim, 0)
	raised, rough := q.terms(start, dim, 1).sum(), newQuadrature(levels, 2, e).terms(start, dim, 0).sum()
	return t, logSum(logGap(raised, t.sum()), logGap(rough, t.sum()))
}

func logSum(terms ...float64) float64 { return floats.LogSumExp(terms) }

// logGap returns log |eᵃ − eᵇ|.
func logGap(a, b float64) float64 { return max(a, b) + math.Log(-math.Expm1(-math.Abs(a-b))) }
