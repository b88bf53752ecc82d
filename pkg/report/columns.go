package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/columns/labels"
	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/quality"
)

// The room for a text, in Latin letters.
const levelRoom, nameRoom, titleRoom = 18, 40, 200

// marginal draws a column's shares. Noise is the variance of the gap between the
// sides' means, for cells of variance 1. If it is not 0, chance gets a band.
func marginal(f *quality.Figures, j int, worstFirst bool, noise float64) Chart {
	h := f.Histogram(j, worstFirst)
	title := labels.Clip(h.Column.Name, titleRoom)
	low, high := band(h.Shares[0], noise)
	highest := max(slices.Max(high), slices.Max(h.Shares[1]))
	if h.IsLevels() {
		return levelBars(Chart{Title: title}, &h, low, high, highest)
	}
	p := newDrawing(title, blanksNote(f.Columns[j]), scaleAxis(&h.Scale, ""), shares(highest))
	steps := func(shares []float64) (xs, ys []float64) {
		width := (h.High - h.Low) / float64(len(shares))
		for k, share := range shares {
			xs, ys = append(xs, h.Low+float64(k)*width, h.Low+float64(k+1)*width), append(ys, share, share)
		}
		return xs, ys
	}
	kind := "area"
	if noise > 0 {
		xs, ys := steps(high)
		backX, backY := steps(low)
		slices.Reverse(backX)
		slices.Reverse(backY)
		p.draw("band", 0, append(xs, backX...), append(ys, backY...))
		kind = "steps"
	}
	for side, shares := range h.Shares {
		xs, ys := steps(shares)
		p.draw(kind, side, slices.Concat([]float64{h.Low}, xs, []float64{h.High}), slices.Concat([]float64{0}, ys, []float64{0}))
	}
	return p.Chart
}

// band returns two deviations under and over each share, on the scale where a
// share's variance does not depend on it.
func band(shares []float64, noise float64) (low, high []float64) {
	for _, share := range shares {
		angle := math.Asin(math.Sqrt(min(share, 1)))
		low = append(low, math.Pow(math.Sin(max(angle-math.Sqrt(noise), 0)), 2))
		high = append(high, math.Pow(math.Sin(min(angle+math.Sqrt(noise), math.Pi/2)), 2))
	}
	return low, high
}

func blanksNote(c quality.Column) string {
	if c.Blanks[0]+c.Blanks[1] == 0 {
		return ""
	}
	return fmt.Sprintf("Blank in %.0f%% of these rows, and in %.0f%% of real ones.", 100*c.Blanks[1], 100*c.Blanks[0])
}

// levelTicks names the bins of a category.
func levelTicks(s *quality.Scale) (ticks []tick) {
	var names []string
	for _, level := range s.Levels {
		names = append(names, cmp.Or(level, "(blank)"))
	}
	if s.Others > 0 {
		names = append(names, "("+wording.Count(s.Others, "other")+")")
	}
	for bin, text := range labels.Abbreviate(names, levelRoom) {
		ticks = append(ticks, tick{float64(bin), text, labels.Clip(names[bin], titleRoom)})
	}
	return ticks
}

func levelBars(chart Chart, h *quality.Histogram, low, high []float64, highest float64) Chart {
	const to = 262
	ticks := levelTicks(&h.Scale)
	from, row := widest(ticks)+8, min(max(190/len(ticks), 22), 40)
	chart.Height = top + row*len(ticks)
	scale, thickness := float64(to-from)/highest, row*2/5
	for k, t := range ticks {
		middle := top + k*row + row/2
		chart.Labels = append(chart.Labels, Label{X: from - 6, Y: middle + 4, Anchor: "end", Text: t.text, Whole: t.whole})
		if high[k] > low[k] {
			chart.Marks = append(chart.Marks, Mark{"band", fmt.Sprintf("M%.1f %dH%.1fv%dH%.1[1]fz", float64(from)+low[k]*scale, middle-thickness-2, float64(from)+high[k]*scale, 2*thickness+3)})
		}
		for side, shares := range h.Shares {
			length, y := shares[k]*scale, middle+(side-1)*thickness
			chart.Marks = append(chart.Marks, Mark{"bars " + colours[side], fmt.Sprintf("M%d %dh%.1fv%dH%dz", from, y, length, thickness-1, from)})
			chart.Labels = append(chart.Labels, Label{X: from + int(length) + 4, Y: y + thickness/2 + 2, Anchor: "start", Class: "small", Text: fmt.Sprintf("%.1f%%", 100*shares[k])})
		}
	}
	return chart
}

// scaleAxis returns the axis of a column. Its name gets what the ticks leave out.
func scaleAxis(s *quality.Scale, name string) axis {
	if s.IsLevels() {
		return axis{name: name, low: -0.5, high: float64(s.Bins) - 0.5, ticks: levelTicks(s), levels: true}
	}
	a := axis{name: name, low: s.Low, high: s.High}
	ticks, context := labels.Ticks(&s.Column, s.Low, s.High, 6)
	for _, t := range ticks {
		a.ticks = append(a.ticks, tick{at: t.Value, text: t.Text})
	}
	switch {
	case name == "":
		a.name = context
	case context != "":
		a.name += " (" + context + ")"
	}
	return a
}
