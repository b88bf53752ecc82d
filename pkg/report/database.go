package report

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/ebb-sampler/ebb/internal/columns/labels"
	"github.com/ebb-sampler/ebb/internal/columns/privacy"
	"github.com/ebb-sampler/ebb/internal/wording"
	tables "github.com/ebb-sampler/ebb/pkg/quality"
	"github.com/ebb-sampler/ebb/pkg/quality/related"
	"github.com/ebb-sampler/ebb/pkg/wasserstein/quality"
)

// What is drawn of each table and each key.
const chartsOfTable, stripsOfTable = 3, 1

// Databases returns the report of a database b against a reference a.
func Databases(r *related.Comparison, a, b string) *Page {
	a, b = fileNames(a, b)
	p := &Page{
		Title: "Comparison", Subject: fmt.Sprintf("%s against %s (%s)", b, a, wording.Count(len(r.Tables), "table")),
		Legend: [2]string{a, b}, Verdict: verdict(&r.Verdict), Footer: discretion(privacy.DefaultMinSubjects),
	}
	add := func(s Section) {
		p.Sections = append(p.Sections, s)
		p.Lines = append(p.Lines, Check{Label: labels.Clip(s.Title, 80), Heading: true})
		for _, c := range s.Checks {
			c.Label = "  " + c.Label
			p.Lines = append(p.Lines, c)
		}
	}
	var copies []string
	for _, t := range r.Tables {
		if t.Copy {
			copies = append(copies, t.Name)
		} else {
			add(tableSection(t))
		}
	}
	for _, link := range r.Links {
		add(linkSection(link, r))
	}
	if copies != nil {
		p.Remarks = []string{"These small reference tables are copies of the real ones, which counts as no leak: " + wording.ListSome(copies, 50) + "."}
	}
	if faults := p.Verdict.Faults; len(faults) > 1 { // the text's one sentence cannot name them all
		p.Lines = append(p.Lines, Check{Heading: true}, Check{Label: "Faults", Heading: true})
		for _, f := range faults {
			p.Lines = append(p.Lines, Check{Label: fmt.Sprintf("  %4s  %s", f.Value, f.Label), Heading: true})
		}
		if p.Verdict.More > 0 {
			p.Lines = append(p.Lines, Check{Label: fmt.Sprintf("  and %d more, which --json lists", p.Verdict.More), Heading: true})
		}
	}
	return p
}

func countCheck(label, note string, counts [2]int, fails bool) Check {
	return Check{Label: label, Value: strconv.Itoa(counts[1]), Usual: strconv.Itoa(counts[0]), Note: note, Fails: fails}
}

func tableSection(t *related.Table) Section {
	s := Section{Title: t.Name, Checks: []Check{countCheck("Rows", "", t.Rows, t.Rows[0] > 0 && t.Rows[1] == 0)}}
	for _, key := range t.Keys {
		s.Checks = append(s.Checks, countCheck("Repeated keys", labels.Clip(key.Columns, 80), key.Repeats, key.Excess))
	}
	for _, rare := range t.Identifiers {
		s.Checks = append(s.Checks, identifierCheck(rare))
	}
	if r := t.Own; r != nil {
		leaks := slices.DeleteFunc(privacyChecks(r), func(c Check) bool { return c.Label == "Identifier" && !c.Fails })
		s.Checks = slices.Concat(s.Checks, figureChecks(r), leaks, brokenChecks(r.Rules))
		s.Text, s.Legend = "The worst columns, and the worst pair. Other real rows would mostly stay in the grey band.", true
		s.Charts, s.Strips = worstColumns(&r.Figures, &r.Judgement, chartsOfTable).Charts, worstPairs(&r.Figures, &r.Judgement, stripsOfTable, halves).Strips
	}
	if f := t.Family; f != nil {
		check := detectionCheck(f.Judgement)
		check.Label, check.Note = "With children", "AUC of a classifier that also sees the aggregates of a row's children"
		s.Checks = slices.Concat(s.Checks, []Check{check}, brokenChecks(f.Rules))
	}
	return s
}

func linkSection(link *related.Link, r *related.Comparison) Section {
	s := Section{Title: link.Child + " → " + link.Parent, Checks: []Check{countCheck("Orphans", "rows that name no parent", link.Orphans, link.Excess)}}
	if c := link.Children; c != nil {
		fails := slices.ContainsFunc(r.Verdict.Faults, func(f tables.Fault) bool { return slices.Equal(f.Columns, []string{c.Name}) })
		s.Checks = append(s.Checks, Check{
			Label: "Children", Value: percent(c.Shape), Usual: span(c.Range, percent), Fails: fails,
			Note: fmt.Sprintf("error in the number that a parent has: %s on average, against %s", number(c.Mean[1], 3), number(c.Mean[0], 3)),
		})
		chart := marginal(link.Family.Figures, link.Place, false, noiseOf(link.Family.Judgement))
		chart.Title, chart.Fails = "Children of a parent", fails
		s.Charts, s.Legend = []Chart{chart}, true
	}
	if across := link.Across; across != nil && len(across.Pairs) > 0 {
		joined := &quality.Assessment{Report: quality.Report{Figures: *across.Figures}, Judgement: *across.Judgement}
		check := trendCheck(joined)
		check.Label, check.Fails = "Trend across", len(across.Faults) > 0
		s.Checks = slices.Concat(s.Checks, []Check{check}, brokenChecks(across.Rules))
		if !leaks(&r.Verdict) {
			s.Strips = worstPairs(across.Figures, across.Judgement, 2*stripsOfTable, halves).Strips
		}
	}
	return s
}
