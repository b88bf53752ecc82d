package report

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ebb-sampler/ebb/internal/columns/labels"
	tables "github.com/ebb-sampler/ebb/pkg/quality"
	"github.com/ebb-sampler/ebb/pkg/wasserstein"
	"github.com/ebb-sampler/ebb/pkg/wasserstein/quality"
)

const maxRuleLines = 12 // on a page

// Comparison returns the report of a sample b against a reference a.
func Comparison(r *quality.Assessment, a, b string) *Page {
	p := comparison(r, halves)
	a, b = fileNames(a, b)
	p.Title, p.Legend = "Comparison", [2]string{a, b}
	p.Subject = fmt.Sprintf("%s (%d rows) against the real rows of %s (%d rows)", b, r.Sizes[1], a, r.Sizes[0])
	return p
}

// fileNames drops the folders of two paths, but for those that tell them apart. A page is handed on, and they say whose it is.
func fileNames(a, b string) (string, string) {
	if strings.Contains(a+b, "://") {
		return a, b
	}
	first, second := filepath.Base(a), filepath.Base(b)
	for first == second && filepath.Dir(a) != filepath.Dir(b) {
		a, b = filepath.Dir(a), filepath.Dir(b)
		first, second = filepath.Join(filepath.Base(a), first), filepath.Join(filepath.Base(b), second)
	}
	return first, second
}

func comparison(r *quality.Assessment, titles [3]string) *Page {
	figures, privacy := figureChecks(r), privacyChecks(r)
	p := &Page{Verdict: verdict(&r.Verdict), Lines: slices.Concat(figures, privacy, brokenChecks(r.Rules)), Footer: discretion(r.MinSubjects())}
	p.Verdict.Answers = answers(&r.Figures, &r.Judgement)
	if !r.Points {
		p.Sections = append(p.Sections, rulesSection(r.Rules))
	}
	p.Sections = append(p.Sections, Section{Title: "Privacy", Checks: privacy, Text: "Shares of the rows that resemble a real one too closely. " +
		"Real rows also match each other by chance, so each real subject is held against the others."})
	p.Draw = func() []Section {
		charts := []Section{worstColumns(&r.Figures, &r.Judgement, maxColumns), worstPairs(&r.Figures, &r.Judgement, maxPairs, titles)}
		if !charts[0].Charts[0].Fails && len(charts[1].Strips) > 0 && charts[1].Strips[0].Fails {
			slices.Reverse(charts)
		}
		return append(charts, Section{Title: "Figures", Text: "Each beside the range that as many real rows would score, about 19 times in 20.", Checks: figures})
	}
	return p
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
	units := "in the real rows' standardised columns"
	if r.Points {
		units = "in the points' own units"
	}
	usual := span(r.MatchedRange, func(v float64) string { return number(v, 3) })
	checks := []Check{{Label: "W₂", Value: number(r.W2, 4), Usual: usual, Note: method(r.Measurement) + ", " + units}}
	if r.FloorRows != r.Rows {
		checks[0].Usual = ""
		checks = append(checks, Check{Label: "Matched", Value: number(r.Matched, 4), Usual: usual, Note: "W₂ at the floor's sizes, since fewer rows raise it"})
	}
	f, column := floor(r.Measurement, "the real rows"), slices.MaxFunc(r.Columns, func(c, d tables.Column) int { return cmp.Compare(c.Shape, d.Shape) })
	checks = append(checks, Check{Label: f.Label, Value: f.Value, Note: f.Note}, Check{
		Label: "Shape", Value: percent(r.Shape), Usual: span(r.ShapeRange, percent),
		Note: fmt.Sprintf("mean error of a column; worst: %s, %s", labels.Clip(column.Name, 2*nameRoom), percent(column.Shape)),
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
	pair, of := slices.MaxFunc(r.Pairs, func(p, q tables.Pair) int { return cmp.Compare(p.Trend, q.Trend) }), "a pair"
	if r.SomePairs {
		of = fmt.Sprintf("%d random pairs", len(r.Pairs))
	}
	names := labels.Abbreviate([]string{r.Columns[pair.Columns[0]].Name, r.Columns[pair.Columns[1]].Name}, nameRoom)
	return Check{Label: "Trend", Value: percent(r.Trend), Usual: span(r.TrendRange, percent), Note: fmt.Sprintf("mean error of %s; worst: %s and %s, %s",
		of, names[0], names[1], percent(pair.Trend))}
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
		shareCheck("Copies", "rows that equal a real one",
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

func brokenRules(rules []tables.Rule) []tables.Rule {
	return slices.DeleteFunc(slices.Clone(rules), func(r tables.Rule) bool { return !r.Excess })
}

func brokenChecks(rules []tables.Rule) (checks []Check) {
	for _, rule := range brokenRules(rules[:min(len(rules), maxRuleLines)]) {
		checks = append(checks, shareCheck("Rows breaking", labels.Clip(rule.Text, titleRoom), rule.Share))
	}
	return checks
}

func rulesSection(rules []tables.Rule) Section {
	s := Section{Title: "Rules", Always: true, Text: "No order, formula or lookup was found in the real rows."}
	for _, rule := range rules[:min(len(rules), maxRuleLines)] {
		s.Checks = append(s.Checks, shareCheck(labels.Clip(rule.Text, titleRoom), "", rule.Share))
	}
	if len(rules) > 0 {
		s.Text = "What holds in nearly all real rows, and the share of rows that break it." + someOf(len(s.Checks), len(rules))
	}
	return s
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
