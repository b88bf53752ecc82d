package bound

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/wasserstein"
)

// length turns the logarithm of a distance in the model's coordinates into the user's units.
func (j *job) length(log float64) float64 { return min(math.Exp(log+math.Log(j.info.Unit())), Huge) }

// terms turns the logarithms of the theorem's terms into the user's units.
func (j *job) terms(t logTerms) Terms {
	return Terms{Score: j.length(t.score), Start: j.length(t.start), Stop: j.length(t.stop)}
}

func (j *job) result(ctx context.Context, levels []level, p paths) (*Result, error) {
	dim, unit := j.info.Dim, j.info.Unit()
	r := &Result{
		Proved: !slices.ContainsFunc(levels, func(l level) bool { return !l.proved }), Rows: j.Rows, Process: j.plan.Process, Solver: j.plan.Solver, Steps: j.plan.Steps(),
		Target: j.inUserUnits(j.clean), Sample: j.inUserUnits(p.sample[:j.Rows*dim]),
	}
	r.Certainty, r.Doubt = Certified, j.doubt(r.Proved)
	if r.Doubt != "" {
		r.Certainty = Estimated
	}
	target, sampled := plainStrata(j.Rows).moments(j.targetParts, j.clean), p.moments(nil, p.sample)
	unseen := j.unseen(p.strata, j.modelParts, p.sample, target)
	independent := p.meanSquare(p.sample, slices.Repeat(target.mean, len(p.weights)))
	independent.value += target.variance
	r.Trivial, r.TrivialError = j.gap(independent, unseen)

	start := j.startSquare(p)
	t, logError := theorem(levels, reverseSDE, start, dim)
	r.Theorem, r.TheoremError, r.LogTheorem = j.length(t.sum()), j.length(logError), t.sum()+math.Log(unit)
	r.Terms = j.terms(t)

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
	r.Terms.Solver, r.TotalError = j.gap(p.meanSquare(p.sample, p.fine), j.unseen(p.strata, j.modelParts, p.sample, sampled))
	r.TotalTerms = j.terms(t)
	r.TotalTerms.Solver = r.Terms.Solver
	r.Total, r.TotalError = j.length(t.sum())+r.Terms.Solver, r.TotalError+j.length(logError)

	if j.truth != nil {
		if err := j.couple(ctx, r, p, max(unseen, j.unseen(p.strata, j.targetParts, p.exact, sampled))); err != nil {
			return nil, err
		}
	}
	j.recommend(r)
	m, err := wasserstein.Measure(ctx, j.reference, wasserstein.Points(p.sample[:j.Rows*dim], dim), wasserstein.Options{Pool: true, Seed: j.Seed})
	m.W2, m.Floor, m.Matched = m.W2*unit, m.Floor*unit, m.Matched*unit
	r.Measured, r.Floor, r.Measurement = m.W2, m.Floor, m
	return r, err
}

func (j *job) addEstimate(r *Result, searched []level, p paths) error {
	q := newQuadrature(searched, 1, reverseSDE)
	t := q.terms(j.startSquare(p), j.info.Dim, 0)
	curves, err := j.curves(q, t.score)
	if estimate := j.length(t.sum()); estimate < r.Theorem/2 {
		r.Estimate = &Estimate{estimate, curves}
	}
	return err
}

func (j *job) couple(ctx context.Context, r *Result, p paths, unseen float64) error {
	dim := j.info.Dim
	c := &Coupling{}
	c.Paired, c.Error = j.gap(p.meanSquare(p.sample, p.exact), unseen)
	reference, margin := j.gap(p.meanSquare(p.exact, p.rougher), 0)
	c.Reference, c.Error = reference, c.Error+margin
	c.Model, _ = j.gap(p.meanSquare(p.fine, p.exact), 0)
	n := min(j.Rows, wasserstein.Limit(dim)) * dim
	w2, err := wasserstein.Exact(ctx, wasserstein.Points(p.sample[:n], dim), wasserstein.Points(p.exact[:n], dim))
	c.W2 = w2 * j.info.Unit()
	r.Coupled, r.Coupling = new(c.Paired+c.Reference+r.Terms.Stop), c
	return err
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
		why := fmt.Sprintf("I(t) multiplies errors by up to 1e%.0f, near σ = %.2g, as L_s is large between separate modes",
			math.Ceil(growth/math.Ln10), q.levels[peak].sigma*j.info.Unit())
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
