package report

import (
	"fmt"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/ebb-sampler/ebb/internal/wording"
	tables "github.com/ebb-sampler/ebb/pkg/quality"
)

const maxFaults = 8 // that are listed

var headlines = map[tables.Grade]string{
	tables.Good: "No fault found in these rows", tables.Slight: "These rows differ a little from real ones",
	tables.Bad: "These rows cannot stand in for real ones", tables.Unknown: "Too few rows to judge",
}

func verdict(v *tables.Verdict) *Verdict {
	out := &Verdict{Grade: string(v.Grade), Headline: headlines[v.Grade], Sentence: v.Sentence}
	switch {
	case leaks(v):
		out.Headline = "Do not share these rows"
	case v.Grade == tables.Good && v.Coarse():
		out.Headline = "No fault found, but the rows are too few to be sure"
	}
	for _, f := range v.Faults[:min(len(v.Faults), maxFaults)] {
		out.Faults = append(out.Faults, Check{Label: capital(f.Text), Value: tables.Percent(f.Size), Fails: f.Bad})
	}
	out.More = len(v.Faults) - len(out.Faults)
	return out
}

func capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}

// answers sums up the rules, the privacy and the likeness of a table, in a few words each.
func answers(f *tables.Figures, j *tables.Judgement) []Answer {
	answer := func(section, fine, faulty string, kinds ...tables.FaultKind) Answer {
		k := slices.IndexFunc(j.Verdict.Faults, func(f tables.Fault) bool { return slices.Contains(kinds, f.Kind) })
		switch {
		case k >= 0 && j.Verdict.Faults[k].Bad:
			return Answer{section, faulty, tables.Bad}
		case k >= 0:
			return Answer{section, faulty + ", slightly", tables.Slight}
		case j.Verdict.Grade == tables.Unknown:
			return Answer{section, "Too few rows to tell", tables.Unknown}
		}
		return Answer{section, fine, tables.Good}
	}
	var all []Answer
	if n := len(j.Rules); n > 0 {
		all = append(all, answer("Rules", fmt.Sprintf("%d of %[1]d kept", n), fmt.Sprintf("%d of %d broken", len(brokenRules(j.Rules)), n), tables.RuleFault))
	}
	all = append(all, answer("Privacy", "No leak found", "Real rows show through", tables.CopyFault, tables.RareFault),
		answer("Columns", "No fault in "+wording.Count(len(f.Columns), "column"), "Values are off", tables.ColumnFault, tables.RepeatFault))
	if len(f.Pairs) > 0 {
		all = append(all, answer("Pairs", "No fault in "+wording.Count(len(f.Pairs), "pair"), "Relations are off", tables.PairFault, tables.JointFault))
	}
	return all
}
