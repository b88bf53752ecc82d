package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/columns/labels"
	tables "github.com/ebb-sampler/ebb/pkg/quality"
	"github.com/ebb-sampler/ebb/pkg/wasserstein/quality"
)

const (
	maxJudgedColumns = 12
	maxJudgedPairs   = 4
)

// A blame is how much is wrong with a column or a pair.
type blame struct {
	fault  float64 // the size of a fault that was found in it
	excess float64 // its error, over the top of its range
}

func blameOf(v *tables.Verdict, figure float64, usual tables.Range, names ...string) blame {
	b := blame{excess: figure / max(usual[1], 1e-9)}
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
	order := make([]int, len(blames))
	for k := range order {
		order[k] = k
	}
	slices.SortStableFunc(order, func(k, l int) int {
		return cmp.Or(cmp.Compare(blames[l].fault, blames[k].fault), cmp.Compare(blames[l].excess, blames[k].excess))
	})
	return order[:min(len(order), most)]
}

func errorNote(name string, figure float64, usual tables.Range) string {
	return fmt.Sprintf("%s error %s; real rows score up to %s", name, percent(figure), percent(usual[1]))
}

func someOf(shown, all int) string {
	if shown == all {
		return ""
	}
	return fmt.Sprintf(" These are %d of %d.", shown, all)
}

// judgedColumns draws the worst columns, each with the band that chance would keep it in.
func judgedColumns(r *quality.Assessment) Section {
	var blames []blame
	for _, c := range r.Columns {
		blames = append(blames, blameOf(&r.Verdict, c.Shape, c.Range, c.Name))
	}
	s := Section{Title: "Columns", Legend: true}
	for _, j := range worstFirst(blames, maxJudgedColumns) {
		c := r.Columns[j]
		if blames[j].fault > 0 && len(c.Levels) > maxLevels {
			c = worstLevelsFirst(c)
		}
		chart := marginal(c, 1/r.Independent[0]+1/r.Independent[1])
		chart.Note, chart.Foot, chart.Fails = blanksNote(c), errorNote("Shape", c.Shape, c.Range), blames[j].fault > 0
		s.Charts = append(s.Charts, chart)
	}
	s.Text = "Shares of the rows, the worst column first. Other real rows would mostly stay in the grey band." + someOf(len(s.Charts), len(r.Columns))
	return s
}

// worstLevelsFirst keeps a rare level that is at fault from being drawn among the rest.
func worstLevelsFirst(c tables.Column) tables.Column {
	blames := make([]blame, len(c.Levels))
	for l := range blames {
		blames[l].excess = math.Abs(math.Sqrt(c.Shares[0][l]) - math.Sqrt(c.Shares[1][l]))
	}
	sorted := tables.Column{Name: c.Name, Shape: c.Shape, Range: c.Range}
	for _, l := range worstFirst(blames, len(blames)) {
		sorted.Levels = append(sorted.Levels, c.Levels[l])
		sorted.Shares = [2][]float64{append(sorted.Shares[0], c.Shares[0][l]), append(sorted.Shares[1], c.Shares[1][l])}
	}
	return sorted
}

// judgedPairs draws each of the worst pairs three times: from two sets of real rows, and from the sample.
func judgedPairs(r *quality.Assessment) Section {
	var blames []blame
	for _, p := range r.Pairs {
		blames = append(blames, blameOf(&r.Verdict, p.Trend, p.Range, r.Columns[p.Columns[0]].Name, r.Columns[p.Columns[1]].Name))
	}
	s := Section{Title: "Pairs"}
	for _, k := range worstFirst(blames, maxJudgedPairs) {
		p := r.Pairs[k]
		x, y := upright(r.Columns[p.Columns[0]], r.Columns[p.Columns[1]])
		strip := Strip{Title: labels.Clip(y.Name, 40) + " by " + labels.Clip(x.Name, 40), Note: errorNote("Trend", p.Trend, p.Range), Fails: blames[k].fault > 0}
		n := min(len(x.Sample[0])/2, len(x.Sample[1]))
		for panel, title := range []string{"Real rows", "Other real rows", "These rows"} {
			side, first := panel/2, panel%2*n
			d := newDrawing(title, "", columnAxis(x), columnAxis(y))
			d.draw("dots", side, spread(x, side, across, 0.5, 0.7)[first:][:n], spread(y, side, upward, 0.5, 0.7)[first:][:n])
			strip.Charts = append(strip.Charts, d.Chart)
		}
		s.Strips = append(s.Strips, strip)
	}
	s.Text = "The worst pair first. The first two charts differ only by chance, and the third should look like them." + someOf(len(s.Strips), len(r.Pairs))
	return s
}
