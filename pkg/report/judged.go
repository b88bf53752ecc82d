package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ebb-sampler/ebb/internal/lists"
	tables "github.com/ebb-sampler/ebb/pkg/quality"
)

const (
	maxColumns = 12 // that are drawn
	maxPairs   = 4
)

// A blame is how much is wrong with a column or a pair.
type blame struct {
	fault  float64 // the size of a fault that was found in it
	excess float64 // its error, over the top of its range
}

func blameOf(v *tables.Verdict, figure float64, usual tables.Range, names ...string) blame {
	b := blame{excess: figure / max(usual[1], 1)} // an error far under 1% is no news, whatever chance gives
	for _, f := range v.Faults {
		same := len(f.Columns) == len(names) && !slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(f.Columns, name) })
		if same && (f.Kind == tables.ColumnFault || f.Kind == tables.PairFault || f.Kind == tables.RuleFault) {
			b.fault = max(b.fault, f.Size)
		}
	}
	return b
}

// worstFirst returns the places of the largest blames.
func worstFirst(blames []blame, most int) []int {
	order := lists.Order(len(blames), func(k, l int) int {
		return cmp.Or(cmp.Compare(blames[l].fault, blames[k].fault), cmp.Compare(blames[l].excess, blames[k].excess))
	})
	return order[:min(len(order), most)]
}

func errorNote(name string, figure float64, usual tables.Range) string {
	if usual == (tables.Range{}) {
		return fmt.Sprintf("%s error %s.", name, percent(figure))
	}
	return fmt.Sprintf("%s error %s. Chance usually gives up to %s.", name, percent(figure), percent(usual[1]))
}

func someOf(shown, all int) string {
	if shown == all {
		return ""
	}
	return fmt.Sprintf(" These are %d of %d.", shown, all)
}

// noiseOf is that of [marginal], or 0 for rows that were not judged.
func noiseOf(j *tables.Judgement) float64 {
	if j.Independent[0] == 0 {
		return 0
	}
	return 1/j.Independent[0] + 1/j.Independent[1]
}

// worstColumns draws a few columns, each with the band that chance would keep it in.
func worstColumns(f *tables.Figures, j *tables.Judgement, most int) Section {
	var blames []blame
	for _, c := range f.Columns {
		blames = append(blames, blameOf(&j.Verdict, c.Shape, c.Range, c.Name))
	}
	s := Section{Title: "Columns", Legend: true, Text: "Shares of the rows, the worst column first."}
	for _, k := range worstFirst(blames, most) {
		chart := marginal(f, k, blames[k].fault > 0, noiseOf(j))
		chart.Foot, chart.Fails = errorNote("Shape", f.Columns[k].Shape, f.Columns[k].Range), blames[k].fault > 0
		s.Charts = append(s.Charts, chart)
	}
	if noiseOf(j) > 0 {
		s.Text += " Other real rows would mostly stay in the grey band."
	}
	s.Text += someOf(len(s.Charts), len(f.Columns))
	return s
}

// halves are the titles of a pair's charts, unless the reference was held out.
var halves = [3]string{"Real rows", "Other real rows", "These rows"}

// worstPairs draws each of a few pairs three times: from two sets of real rows, and from the sample.
func worstPairs(f *tables.Figures, j *tables.Judgement, most int, titles [3]string) Section {
	var blames []blame
	for _, p := range f.Pairs {
		blames = append(blames, blameOf(&j.Verdict, p.Trend, p.Range, f.Columns[p.Columns[0]].Name, f.Columns[p.Columns[1]].Name))
	}
	s := Section{Title: "Pairs", Text: "The worst pair first. The first two charts differ only by chance, and the third should look like them. " +
		"A dot is a group of similar rows, and its area is their share."}
	if leaks(&j.Verdict) { // the mean of five copies is the real row
		titles[2], s.Text = "", "Only real rows are drawn, since the others give real ones away."
	}
	for _, k := range worstFirst(blames, most) {
		drawn := strip(f, f.Pairs[k], titles)
		drawn.Note, drawn.Fails = errorNote("Trend", f.Pairs[k].Trend, f.Pairs[k].Range), blames[k].fault > 0
		s.Strips = append(s.Strips, drawn)
	}
	s.Text += someOf(len(s.Strips), len(f.Pairs))
	return s
}

func leaks(v *tables.Verdict) bool {
	return slices.ContainsFunc(v.Faults, func(f tables.Fault) bool { return f.IsLeak() && f.Bad })
}

// discretion says what a page shows of real rows.
func discretion(subjects int) string {
	return fmt.Sprintf("This page shows no real row. It names only levels that %[1]d or more subjects share, and each dot is the mean of %[1]d or more. "+
		"A subject is who a row is about. Rarer values are drawn with their neighbours, or not at all. This is not differential privacy.", subjects)
}
