package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/pkg/wasserstein/bound"
	"github.com/ebb-sampler/ebb/pkg/wasserstein/quality"
)

// Bound returns the report of a model's bound against a target. The comparison
// of their rows may be nil.
func Bound(r *bound.Result, rows *quality.Report, model, target string) *Page {
	certainty := "certified: L_s is proved"
	if r.Certainty == bound.Estimated {
		certainty = "estimated: L_s comes from a search, so this is no guarantee"
	}
	p := &Page{
		Title:    "Wasserstein bound",
		Subject:  fmt.Sprintf("%s against %s: %s, %d steps of %s, %d rows", model, target, r.Process, r.Steps, r.Solver, r.Rows),
		Legend:   [2]string{target, model},
		Figures:  []Figure{{"Theorem 1", within(r.Theorem, r.TheoremError), certainty}},
		Details:  boundDetails(r),
		Remarks:  matched(r.Measurement),
		Sections: []Section{curves(r)},
	}
	if r.Estimate != nil {
		p.Figures = append(p.Figures, Figure{"Estimate", distance(r.Estimate.Theorem), "Theorem 1 with L_s from a search: no guarantee"})
	}
	if r.Coupled != nil {
		p.Figures = append(p.Figures, Figure{"Coupled", within(*r.Coupled, r.Coupling.Error), "a bound from solves with the same noise; it needs no L_s"})
	}
	p.Figures = append(p.Figures, Figure{"Measured", number(r.Measured, 4), "W₂, " + method(r.Measurement)}, floor(r.Measurement, "the target"))
	if r.Vacuous != "" {
		p.Remarks = append(p.Remarks, fmt.Sprintf("Theorem 1 is vacuous here, since second moments alone give %s: %s.", number(r.Trivial, 3), r.Vacuous))
	}
	if r.Measured < 1.5*r.Floor {
		p.Remarks = append(p.Remarks, "The measured distance is near its floor, so it is mostly sampling noise and may exceed a valid bound.")
	}
	if rows != nil {
		p.Sections = append(p.Sections, columnSections(&rows.Figures)...)
	}
	return p
}

func distance(v float64) string {
	if v >= bound.Huge {
		return "over " + number(bound.Huge, 1)
	}
	return number(v, 4)
}

func within(v, margin float64) string {
	if v >= bound.Huge {
		return distance(v)
	}
	return distance(v) + " ± " + number(margin, 2)
}

func boundDetails(r *bound.Result) []Figure {
	score := "∫ g² I √b dt"
	if r.Corollary == nil {
		score += ", with the denoising loss for b"
	}
	if r.Terms.Score > 0 && r.Estimate == nil {
		score += "; most of it near σ = " + number(r.Curves.Sigma[slices.Index(r.Curves.Share, slices.Max(r.Curves.Share))], 2)
	}
	details := []Figure{
		{"Score error", distance(r.Terms.Score), score},
		{"Starting error", distance(r.Terms.Start), "I(T) W₂(p_T, q_T), from σ = " + number(slices.Max(r.Curves.Sigma), 3)},
		{"Early stopping", distance(r.Terms.Stop), "the noise left at σ = " + number(r.Curves.Sigma[0], 3)},
		{"Solver error", distance(r.Terms.Solver), fmt.Sprintf("%d steps of %s, measured against a fine solve; not in Theorem 1", r.Steps, r.Solver)},
		{"Total", within(r.Total, r.TotalError), "the theorem for this solver's equation, plus its error"},
	}
	if r.Corollary != nil {
		details = append(details, Figure{"Corollary 1", distance(*r.Corollary), "from the score-matching loss, " + number(*r.ScoreLoss, 3)})
	}
	details = append(details, Figure{"Corollary 2", distance(r.DenoisingCorollary), "from the denoising loss, " + number(r.DenoisingLoss, 3)})
	if c := r.Coupling; c != nil {
		details = append(details, Figure{"Same noise", distance(c.Paired),
			fmt.Sprintf("from the sampler to the truth's solve; %s with a fine solve, %s when best paired", number(c.Model, 3), number(c.W2, 3))})
	}
	return details
}

func apply(values []float64, f func(float64) float64) []float64 {
	out := make([]float64, len(values))
	for i, v := range values {
		out[i] = f(v)
	}
	return out
}

func curves(r *bound.Result) Section {
	c, certainty := r.Curves, r.Certainty
	if r.Estimate != nil { // a loose proof would hide where the model needs work
		c, certainty = r.Estimate.Curves, bound.Estimated
	}
	sigmas := apply(c.Sigma, math.Log10)
	x := decades(sigmas[0], sigmas[len(sigmas)-1])
	for i := range x.ticks {
		x.ticks[i].text = "σ=" + x.ticks[i].text
	}
	chart := func(title, note string, values []float64, y axis) Chart {
		p := newDrawing(title, note, x, y)
		p.draw("line", 0, sigmas, values)
		return p.Chart
	}
	logChart := func(title, note string, logs []float64) Chart {
		if high := slices.Max(logs); high > -bound.Huge {
			return chart(title, note, logs, decades(max(slices.Min(logs), min(high-12, -6)), high))
		}
		return chart(title, "zero at every level", make([]float64, len(logs)), linear(0, 0, 1, plain))
	}
	toTen := func(log float64) float64 {
		if log <= -math.Log(bound.Huge) {
			return math.Inf(-1)
		}
		return log / math.Ln10
	}
	// L_s has either sign and any size.
	lipschitz := apply(c.Ls, func(v float64) float64 { return math.Copysign(math.Log10(1+math.Abs(v)), v) })
	signed := linear(min(slices.Min(lipschitz), -1), max(slices.Max(lipschitz), 1), 1, func(v float64) string {
		if v == 0 {
			return "0"
		}
		return number(math.Copysign(math.Pow(10, math.Abs(v)), v), 1)
	})
	b := "score error"
	if r.Corollary == nil {
		b = "denoising loss"
	}
	return Section{
		Title: "Over the noise levels",
		Text: fmt.Sprintf("Each chart runs over σ, from t = %s to t = %s of the %s process. The model needs work where its share of the score error is largest.",
			number(c.T[0], 2), number(c.T[len(c.T)-1], 3), r.Process),
		Charts: []Chart{
			logChart("b(t)", b, apply(c.B, math.Log10)),
			chart("L_s(t)", string(certainty), lipschitz, signed),
			logChart("I(t)", "growth of an error", apply(c.LogI, toTen)),
			logChart("g² I √b", "the integrand", apply(c.LogIntegrand, toTen)),
			chart("Share", "of the score error, at each level", c.Share, shares(slices.Max(c.Share))),
		},
	}
}
