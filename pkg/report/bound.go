package report

import (
	"fmt"
	"math"
	"slices"

	tables "github.com/ebb-sampler/ebb/pkg/quality"
	"github.com/ebb-sampler/ebb/pkg/wasserstein/bound"
	"github.com/ebb-sampler/ebb/pkg/wasserstein/quality"
)

// Bound returns the report of a model's bound against a target. The comparison
// of their rows may be nil.
func Bound(r *bound.Result, rows *quality.Report, model, target string) *Page {
	model, target = fileNames(model, target)
	p := &Page{
		Title:    "Wasserstein bound",
		Subject:  fmt.Sprintf("%s against %s: %s, %d steps of %s, %d rows", model, target, r.Process, r.Steps, r.Solver, r.Rows),
		Legend:   [2]string{target, model},
		Figures:  []Figure{{"W₂ is at most", atMost(r.Bound), "the figure to use, its error included: " + methods[r.Method]}},
		Details:  boundDetails(r),
		Sections: []Section{curves(r, r.Curves, r.Proved)},
	}
	if r.Caveat != "" {
		p.Remarks = append(p.Remarks, "This is an estimate and no guarantee: "+r.Caveat+".")
	}
	if r.Vacuous != "" {
		p.Remarks = append(p.Remarks, "Theorem 1 is vacuous here: "+r.Vacuous+".")
	}
	if r.Measured < 1.5*r.Floor {
		p.Remarks = append(p.Remarks, "The measured distance is near its floor, so it is mostly sampling noise and may exceed a valid bound.")
	}
	p.Remarks = append(p.Remarks, matched(r.Measurement)...)
	if r.Estimate != nil { // a loose proof would hide where the model needs work
		searched := curves(r, r.Estimate.Curves, false)
		searched.Title = "The same, with L_s from a search"
		p.Sections = append(p.Sections, searched)
	}
	if rows != nil {
		unjudged := &tables.Judgement{}
		p.Sections = append(p.Sections, worstColumns(&rows.Figures, unjudged, maxColumns),
			worstPairs(&rows.Figures, unjudged, maxPairs, [3]string{"The target", "The target again", "The model"}))
	}
	return p
}

var methods = map[bound.Method]string{
	bound.ByCoupling: "the coupled bound",
	bound.ByTheorem:  "the theorem for this solver",
	bound.ByMoments:  "from means and variances",
}

// atMost rounds a bound up to three digits, so that what is printed is a bound too.
func atMost(v float64) string {
	if v >= bound.Huge {
		return "over " + number(bound.Huge, 1)
	}
	if v > 0 {
		step := math.Pow(10, math.Floor(math.Log10(v))-2)
		v = step * math.Ceil(v/step)
	}
	return number(v, 3)
}

// boundDetails lists the bounds that the figure to use was chosen from, each with its error included.
func boundDetails(r *bound.Result) (details []Figure) {
	if c := r.Coupling; c != nil {
		details = append(details, Figure{"Coupled bound", atMost(*r.Coupled + c.Error),
			fmt.Sprintf("solves with the same noise end %s apart; the rest is for error and for rows not drawn", number(c.Paired, 3))})
	}
	certainty := string(r.Certainty)
	if r.Doubt != "" {
		certainty += ": " + r.Doubt
	}
	theorem := Figure{"Theorem 1", atMost(r.Theorem + r.TheoremError), "for the reverse SDE in continuous time; " + certainty}
	if r.Vacuous != "" {
		theorem.Value, theorem.Note = "vacuous", theorem.Value+" "+theorem.Note
	}
	details = append(details, theorem)
	if r.Estimate != nil && r.Estimate.Theorem < r.Trivial {
		details = append(details, Figure{"Estimate", atMost(r.Estimate.Theorem), "Theorem 1 with L_s from a search: no guarantee"})
	}
	if t := r.TotalTerms; r.Total < r.Trivial || r.Method == bound.ByTheorem {
		details = append(details, Figure{"For this solver", atMost(r.Total + r.TotalError), fmt.Sprintf("score %s + start %s + stop %s + solver %s + error %s",
			number(t.Score, 2), number(t.Start, 2), number(t.Stop, 2), number(t.Solver, 2), number(r.TotalError, 2))})
	} else {
		details = append(details, Figure{"Solver error", number(t.Solver, 3), "measured against a fine solve with the same noise"})
	}
	return append(details,
		Figure{"From moments", atMost(r.Trivial + r.TrivialError), "the distance between independent rows"},
		Figure{"Measured", number(r.Measured, 3), "no bound: W₂ between two samples, " + method(r.Measurement)},
		floor(r.Measurement, "the target"))
}

func apply(values []float64, f func(float64) float64) []float64 {
	out := make([]float64, len(values))
	for i, v := range values {
		out[i] = f(v)
	}
	return out
}

func curves(r *bound.Result, c bound.Curves, proved bool) Section {
	certainty := "from a search"
	if proved {
		certainty = "proved"
	}
	sigmas := apply(c.Sigma, math.Log10)
	x := decades(sigmas[0], sigmas[len(sigmas)-1])
	x.name = "σ"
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
	s := Section{
		Title: "Over the noise levels",
		Text:  fmt.Sprintf("Each chart runs over σ, from t = %s to t = %s of the %s process. ", number(c.T[0], 2), number(c.T[len(c.T)-1], 3), r.Process),
		Charts: []Chart{
			chart("L_s(t)", "the score's Lipschitz constant, "+certainty, lipschitz, signed),
			logChart("I(t)", "the growth of an error, with that L_s", apply(c.LogI, toTen)),
		},
	}
	if slices.Max(c.B) == 0 {
		s.Text += "The " + b + " b(t) is zero at every level."
		return s
	}
	s.Text += "The model needs work where its share of the score error is largest."
	s.Charts = append(s.Charts,
		logChart("b(t)", b, apply(c.B, math.Log10)),
		logChart("g² I √b", "the integrand", apply(c.LogIntegrand, toTen)),
		chart("Share", "of the score error, at each level", c.Share, shares(slices.Max(c.Share))))
	return s
}
