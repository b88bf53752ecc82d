package bound

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/wasserstein"
)

// length turns the logarithm of a distance in the model's coordinates into the user's units.
func (j *job) length(log float64) float64 { return min(math.Exp(log+math.Log(j.info.Unit())), Huge) }

// gap returns the root mean square distance between paired rows, and its error.
// Rows that part ways by a whole mode can be too rare to be seen, so the error
// allows for three more that are as far apart as independent ones.
func (j *job) gap(x, y []float64, independent float64) (distance, margin float64) {
	m := meanSquare(x, y, j.info.Dim)
	distance = math.Sqrt(m.value) * j.info.Unit()
	return distance, math.Sqrt(m.value+m.margin+3*independent/float64(j.Rows))*j.info.Unit() - distance
}

func (j *job) result(ctx context.Context, levels []level, p paths) (*Result, error) {
	dim, unit := j.info.Dim, j.info.Unit()
	r := &Result{
		Certainty: Certified, Rows: j.Rows, Process: j.plan.Process, Solver: j.plan.Solver, Steps: j.plan.Steps(),
		Target: j.inUserUnits(j.clean), Sample: j.inUserUnits(p.sample),
	}
	for _, l := range levels {
		if !l.proved {
			r.Certainty = Estimated
		}
	}
	independent := independentSquare(j.clean, p.sample, dim)
	r.Trivial = math.Sqrt(independent) * unit

	start := meanSquare(p.start, p.exactStart, dim)
	t, logError := theorem(levels, reverseSDE, start, dim)
	r.Theorem, r.TheoremError, r.LogTheorem = j.length(t.sum()), j.length(logError), t.sum()+math.Log(unit)
	r.Terms = Terms{Score: j.length(t.score), Start: j.length(t.start), Stop: j.length(t.stop)}

	q := newQuadrature(levels, 1, reverseSDE)
	corollary := func(b func(level) float64) (loss, bound float64) {
		logLoss, logScore := q.corollary(b)
		return math.Exp(logLoss), j.length(logSum(logScore, t.start, t.stop))
	}
	r.DenoisingLoss, r.DenoisingCorollary = corollary(func(l level) float64 { return l.loss.value })
	if j.truth != nil {
		loss, bound := corollary(func(l level) float64 { return l.scoreError.value })
		r.ScoreLoss, r.Corollary = &loss, &bound
	}
	var err error
	if r.Curves, err = j.curves(q, t.score); err != nil {
		return nil, err
	}
	if r.Theorem > r.Trivial {
		r.Vacuous = j.whyVacuous(q, start, r.Trivial)
	}

	if !j.stochastic() {
		t, logError = theorem(levels, probabilityFlow, start, dim)
	}
	r.Terms.Solver, r.TotalError = j.gap(p.sample, p.fine, independent)
	r.Total, r.TotalError = j.length(t.sum())+r.Terms.Solver, r.TotalError+j.length(logError)

	if j.truth != nil {
		if err := j.couple(ctx, r, p, independent); err != nil {
			return nil, err
		}
	}
	m, err := wasserstein.Measure(ctx, j.reference, wasserstein.Points(p.sample, dim), wasserstein.Options{Pool: true, Seed: j.Seed})
	m.W2, m.Floor, m.Matched = m.W2*unit, m.Floor*unit, m.Matched*unit
	r.Measured, r.Floor, r.Measurement = m.W2, m.Floor, m
	return r, err
}

func (j *job) addEstimate(r *Result, searched []level, p paths) error {
	q := newQuadrature(searched, 1, reverseSDE)
	t := q.terms(meanSquare(p.start, p.exactStart, j.info.Dim), j.info.Dim, 0)
	curves, err := j.curves(q, t.score)
	if estimate := j.length(t.sum()); estimate < r.Theorem/2 {
		r.Estimate = &Estimate{estimate, curves}
	}
	return err
}

func (j *job) couple(ctx context.Context, r *Result, p paths, independent float64) error {
	dim := j.info.Dim
	c := &Coupling{}
	c.Paired, c.Error = j.gap(p.sample, p.exact, independent)
	c.Reference, _ = j.gap(p.exact, p.rougher, 0)
	c.Model, _ = j.gap(p.fine, p.exact, 0)
	n := min(j.Rows, wasserstein.Limit(dim)) * dim
	w2, err := wasserstein.Exact(ctx, wasserstein.Points(p.sample[:n], dim), wasserstein.Points(p.exact[:n], dim))
	c.W2 = w2 * j.info.Unit()
	r.Coupled, r.Coupling = new(c.Paired+c.Reference+r.Terms.Stop), c
	return err
}

// independentSquare returns the mean squared distance between a row of x and any row of y.
func independentSquare(x, y []float64, dim int) (sum float64) {
	a, b := make([]float64, len(x)/dim), make([]float64, len(y)/dim)
	for k := range dim {
		for i := range a {
			a[i], b[i] = x[i*dim+k], y[i*dim+k]
		}
		meanA, varianceA := stat.MeanVariance(a, nil)
		meanB, varianceB := stat.MeanVariance(b, nil)
		sum += (meanA-meanB)*(meanA-meanB) + varianceA + varianceB
	}
	return sum
}

func (j *job) inUserUnits(x []float64) []float64 {
	rows := make([]float64, len(x))
	for i, v := range x {
		rows[i] = shiftOf(j.info, i%j.info.Dim) + j.info.Unit()*v
	}
	return rows
}

// curves restates the levels for the process's own state, α(t)·x.
func (j *job) curves(q quadrature, logScore float64) (c Curves, err error) {
	unit := j.info.Unit()
	process, err := diffusion.NewProcess(j.plan.Process, unit)
	if err != nil {
		return c, err
	}
	first := process.Alpha(process.Time(j.stop * unit))
	for k, l := range q.levels {
		t := process.Time(l.sigma * unit)
		scale := process.Alpha(t) * unit
		b, logI := l.scoreError.value/(scale*scale), q.logGrowth[k]+math.Log(first/process.Alpha(t))
		share := 0.0
		if b > 0 {
			share = math.Exp(q.logWeight[k] + q.logGrowth[k] + math.Log(l.scoreError.value)/2 - logScore)
		}
		c.T, c.Sigma, c.B = append(c.T, t), append(c.Sigma, l.sigma*unit), append(c.B, b)
		c.Lf, c.Ls = append(c.Lf, math.Abs(process.Drift(t))), append(c.Ls, l.lipschitz/(scale*scale))
		c.LogI, c.Share = append(c.LogI, logI), append(c.Share, share)
		c.LogIntegrand = append(c.LogIntegrand, max(logI+math.Log(process.Diffusion(t)*math.Sqrt(b)), -math.Log(Huge)))
	}
	return c, nil
}

// whyVacuous blames I(t) if the bound would be of use without its growth.
func (j *job) whyVacuous(q quadrature, start mean, trivial float64) string {
	peak, tamed := 0, q
	tamed.logGrowth = make([]float64, len(q.levels))
	for k, l := range q.levels {
		if q.logGrowth[k] > q.logGrowth[peak] {
			peak = k
		}
		tamed.logGrowth[k] = min(q.logGrowth[k], -math.Log1p(l.sigma*l.sigma)) // as for N(0, I)
	}
	t := tamed.terms(start, j.info.Dim, 0)
	switch growth := q.logGrowth[peak]; {
	case growth > math.Ln10 || growth > 0 && j.length(t.sum()) < trivial:
		why := fmt.Sprintf("I(t) multiplies errors by up to e^%.1f, near σ = %.2g, as L_s is large between separate modes",
			growth, q.levels[peak].sigma*j.info.Unit())
		if q.levels[peak].proved {
			why += " and where its proof is loose"
		}
		return why
	case t.start > t.score:
		return "the sampler starts far from the noised target"
	case j.truth == nil:
		return "the denoising loss stays above zero even for a perfect score"
	}
	return "the model's score is far from the truth's"
}
