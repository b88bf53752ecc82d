package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ebb-sampler/ebb/internal/columns/labels"
	tables "github.com/ebb-sampler/ebb/pkg/quality"
	"github.com/ebb-sampler/ebb/pkg/wasserstein"
	"github.com/ebb-sampler/ebb/pkg/wasserstein/quality"
)

const (
	maxFaults    = 8  // that are listed
	maxRuleLines = 12 // on a page
)

// Comparison returns the report of a sample b against a reference a.
func Comparison(r *quality.Assessment, a, b string) *Page {
	figures, rules, privacy := figureChecks(r), ruleChecks(r.Rules), privacyChecks(r)
	p := &Page{
		Title:   "Comparison",
		Subject: fmt.Sprintf("%s (%d rows) against %s (%d rows)", b, r.Sizes[1], a, r.Sizes[0]),
		Legend:  [2]string{a, b},
		Verdict: verdict(&r.Verdict),
		Lines:   slices.Concat(figures, privacy, brokenChecks(r.Rules)),
	}
	if !r.Points {
		p.Sections = append(p.Sections, Section{Title: "Rules", Text: rulesText(r.Rules), Checks: rules, Always: true})
	}
	p.Sections = append(p.Sections, Section{Title: "Privacy", Checks: privacy, Text: fmt.Sprintf(
		"Real rows also match each other by chance. So each of the %d subjects of the reference is held out in turn, to see what real rows score.", r.Privacy.Subjects)})
	charts := []Section{judgedColumns(r), judgedPairs(r)}
	if !slices.ContainsFunc(charts[0].Charts, func(c Chart) bool { return c.Fails }) && len(charts[1].Strips) > 0 && charts[1].Strips[0].Fails {
		slices.Reverse(charts)
	}
	p.Sections = append(p.Sections, charts[0], charts[1],
		Section{Title: "Figures", Text: "Each beside the range that as many real rows would score, about 19 times in 20.", Checks: figures})
	return p
}

func verdict(v *tables.Verdict) *Verdict {
	headlines := map[tables.Grade]string{
		tables.Good: "No fault found", tables.Slight: "Slight differences", tables.Bad: "Not fit to stand in for real rows", tables.Unknown: "No verdict",
	}
	out := &Verdict{Grade: string(v.Grade), Headline: headlines[v.Grade], Sentence: v.Sentence}
	for _, f := range v.Faults[:min(len(v.Faults), maxFaults)] {
		out.Faults = append(out.Faults, Check{Label: strings.ToUpper(f.Text[:1]) + f.Text[1:], Value: tables.Percent(f.Size), Fails: f.Bad})
	}
	out.More = len(v.Faults) - len(out.Faults)
	return out
}

func span(r tables.Range, spell func(float64) string) string {
	if spell(r[0]) == spell(r[1]) {
		return spell(r[0])
	}
	return spell(r[0]) + " to " + spell(r[1])
}

func shareCheck(label, note string, s tables.Share) Check {
	return Check{Label: label, Value: tables.Percent(s.Share), Usual: span(s.Range, tables.Percent), Note: note, Fails: s.Excess}
}

func figureChecks(r *quality.Assessment) []Check {
	units := "in the first file's standardised columns"
	if r.Points {
		units = "in the points' own units"
	}
	usual := span(r.MatchedRange, func(v float64) string { return number(v, 3) })
	checks := []Check{{Label: "W₂", Value: number(r.W2, 4), Usual: usual, Note: method(r.Measurement) + ", " + units}}
	if r.FloorRows != r.Rows {
		checks[0].Usual = ""
		checks = append(checks, Check{Label: "Matched", Value: number(r.Matched, 4), Usual: usual, Note: "W₂ at the floor's sizes, since fewer rows raise it"})
	}
	f, column := floor(r.Measurement, "the first file"), worstColumns(&r.Figures)[0]
	checks = append(checks, Check{Label: f.Label, Value: f.Value, Note: f.Note}, Check{
		Label: "Shape", Value: percent(r.Shape), Usual: span(r.ShapeRange, percent),
		Note: fmt.Sprintf("mean error of a column; worst: %s, %s", labels.Clip(column.Name, 40), percent(column.Shape)),
	})
	if r.Linear != nil {
		checks = slices.Insert(checks, 0, linearCheck(r))
	}
	if len(r.Pairs) > 0 {
		checks = append(checks, trendCheck(r))
	}
	return append(checks, detectionCheck(&r.Judgement))
}

func linearCheck(r *quality.Assessment) Check {
	note := fmt.Sprintf("%s; its floor is %s", method(r.Measurement), number(r.W1Floor, 4))
	if r.FloorRows != r.Rows {
		note += ", and at the floor's sizes it is " + number(r.W1Matched, 4)
	}
	return Check{Label: "W₁", Value: number(r.W1, 4), Note: note}
}

func trendCheck(r *quality.Assessment) Check {
	pair, of := worstPairs(&r.Figures)[0], "a pair"
	if r.SomePairs {
		of = fmt.Sprintf("%d random pairs", len(r.Pairs))
	}
	return Check{Label: "Trend", Value: percent(r.Trend), Usual: span(r.TrendRange, percent), Note: fmt.Sprintf("mean error of %s; worst: %s and %s, %s",
		of, labels.Clip(r.Columns[pair.Columns[0]].Name, 40), labels.Clip(r.Columns[pair.Columns[1]].Name, 40), percent(pair.Trend))}
}

func detectionCheck(j *tables.Judgement) Check {
	auc := func(v float64) string { return fmt.Sprintf("%.3f", v) }
	return Check{
		Label: "Detection", Value: auc(j.Detection), Usual: span(j.DetectionRange, auc), Note: "AUC of a classifier that tells the rows from real ones",
		Fails: slices.ContainsFunc(j.Verdict.Faults, func(f tables.Fault) bool { return f.Kind == tables.JointFault }),
	}
}

func privacyChecks(r *quality.Assessment) []Check {
	p := &r.Privacy
	checks := []Check{
		shareCheck("Copies", "rows that are also in the first file",
			tables.Share{Share: r.Copies, Range: p.CopiesRange, Excess: p.Near.Excess && r.Copies > p.CopiesRange[1]}),
		shareCheck("Near copies", fmt.Sprintf("rows within %s deviations of a real row in every column", number(p.NearRadius, 2)), p.Near),
	}
	for k, rare := range p.Rare {
		check := identifierCheck(rare)
		if k == 0 {
			check.Label, check.Note = "Rare cells", check.Note+"; the worst set of columns"
		}
		checks = append(checks, check)
	}
	return checks
}

func identifierCheck(rare tables.Rare) Check {
	return shareCheck("Identifier", "rows that have the "+labels.Clip(`"`+strings.Join(rare.Columns, `", "`)+`"`, 160)+" of 1 to 4 real subjects", rare.Share)
}

func ruleChecks(rules []tables.Rule) (checks []Check) {
	for _, rule := range rules[:min(len(rules), maxRuleLines)] {
		checks = append(checks, shareCheck("Rows breaking", labels.Clip(rule.Text, 200), rule.Share))
	}
	return checks
}

func brokenChecks(rules []tables.Rule) []Check {
	return slices.DeleteFunc(ruleChecks(rules), func(c Check) bool { return !c.Fails })
}

func rulesText(rules []tables.Rule) string {
	broken := len(slices.DeleteFunc(slices.Clone(rules), func(r tables.Rule) bool { return !r.Excess }))
	text := fmt.Sprintf("Rules found in the reference: %d. Broken more often than real rows would: %d.", len(rules), broken)
	switch {
	case len(rules) == 0:
		return "No order, formula or lookup was found in the reference."
	case len(rules) > maxRuleLines:
		return text + fmt.Sprintf(" These are the first %d.", maxRuleLines)
	}
	return text
}

func method(m wasserstein.Measurement) string {
	if m.Method == wasserstein.Subsampled {
		return fmt.Sprintf("estimated from %d and %d random rows", m.Rows[0], m.Rows[1])
	}
	return fmt.Sprintf("exact between %d and %d rows", m.Rows[0], m.Rows[1])
}

func floor(m wasserstein.Measurement, of string) Figure {
	return Figure{"Floor", number(m.Floor, 4), fmt.Sprintf("W₂ between two parts of %s, of %d and %d rows", of, m.FloorRows[0], m.FloorRows[1])}
}

// matched says what to hold against a floor of another size, if it has one.
func matched(m wasserstein.Measurement) []string {
	if m.FloorRows == m.Rows {
		return nil
	}
	return []string{fmt.Sprintf("Fewer rows raise the floor. At the floor's sizes, W₂ is %s.", number(m.Matched, 4))}
}
