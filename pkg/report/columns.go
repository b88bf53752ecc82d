package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ebb-sampler/ebb/internal/columns/labels"
	"github.com/ebb-sampler/ebb/pkg/quality"
	"github.com/ebb-sampler/ebb/pkg/table"
)

const (
	maxColumnCharts = 48
	maxPairCharts   = 12
	maxRepeats      = 4 // pairs that one bad column may take up
	maxLevels       = 8 // in a chart; the last stands for all the rest
)

// columnSections draws the columns and pairs with the largest errors, those first.
func columnSections(r *quality.Figures) []Section {
	columns := Section{Title: "Columns", Legend: true, Text: "Shares of the rows, the largest shape error first."}
	for _, c := range worstColumns(r)[:min(len(r.Columns), maxColumnCharts)] {
		columns.Charts = append(columns.Charts, marginal(c, 0))
	}
	pairs := Section{Title: "Pairs", Legend: true, Text: "Some random rows of each, the largest trend error first."}
	shown := make([]int, len(r.Columns))
	for _, p := range worstPairs(r) {
		if j, k := p.Columns[0], p.Columns[1]; len(pairs.Charts) < maxPairCharts && max(shown[j], shown[k]) < maxRepeats {
			pairs.Charts = append(pairs.Charts, scatter(r.Columns[j], r.Columns[k], p.Trend))
			shown[j]++
			shown[k]++
		}
	}
	for s, all := range map[*Section]int{&columns: len(r.Columns), &pairs: len(r.Pairs)} {
		s.Text += someOf(len(s.Charts), all)
	}
	return []Section{columns, pairs}
}

func worstColumns(r *quality.Figures) []quality.Column {
	return slices.SortedStableFunc(slices.Values(r.Columns), func(c, d quality.Column) int { return cmp.Compare(d.Shape, c.Shape) })
}

func worstPairs(r *quality.Figures) []quality.Pair {
	return slices.SortedStableFunc(slices.Values(r.Pairs), func(p, q quality.Pair) int { return cmp.Compare(q.Trend, p.Trend) })
}

// marginal draws a column's shares. Noise is the variance of the gap between the
// sides' means, for cells of variance 1. If it is not 0, chance gets a band.
func marginal(c quality.Column, noise float64) Chart {
	title, note := labels.Clip(c.Name, 80), percent(c.Shape)
	if c.Levels != nil {
		return levelBars(Chart{Title: title, Note: note}, c, noise)
	}
	if blanks := blanksNote(c); blanks != "" {
		note = blanks + " · " + note
	}
	low, high := band(c.Shares[0], noise)
	p := newDrawing(title, note, columnAxis(c), shares(max(slices.Max(high), slices.Max(c.Shares[1]))))
	steps := func(shares []float64) (xs, ys []float64) {
		width := (c.High - c.Low) / float64(len(shares))
		for k, share := range shares {
			xs, ys = append(xs, c.Low+float64(k)*width, c.Low+float64(k+1)*width), append(ys, share, share)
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
	for side, shares := range c.Shares {
		xs, ys := steps(shares)
		p.draw(kind, side, slices.Concat([]float64{c.Low}, xs, []float64{c.High}), slices.Concat([]float64{0}, ys, []float64{0}))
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
	if c.Levels != nil || c.Blanks[0]+c.Blanks[1] == 0 {
		return ""
	}
	return fmt.Sprintf("blank %.0f%% | %.0f%%", 100*c.Blanks[0], 100*c.Blanks[1])
}

func levelNames(c quality.Column) []string {
	var names []string
	for _, level := range c.Levels[:min(len(c.Levels), maxLevels)] {
		names = append(names, cmp.Or(level, "(blank)"))
	}
	if len(c.Levels) > maxLevels {
		names[maxLevels-1] = fmt.Sprintf("(%d more)", len(c.Levels)-maxLevels+1)
	}
	return names
}

func levelBars(chart Chart, c quality.Column, noise float64) Chart {
	const from, to = 100, 255
	names, highest := levelNames(c), 0.0
	var shares [2][]float64
	for side, all := range c.Shares {
		shares[side] = append(slices.Clone(all[:len(names)-1]), floats.Sum(all[len(names)-1:]))
		highest = max(highest, slices.Max(shares[side]))
	}
	low, high := band(shares[0], noise)
	highest = max(highest, slices.Max(high))
	row := min(184/len(names), 40)
	for k, name := range names {
		middle := top + k*row + row/2
		chart.label(from-6, middle+4, "end", name, 16)
		if scale := (to - from) / highest; noise > 0 {
			chart.Marks = append(chart.Marks, Mark{"band", fmt.Sprintf("M%.1f %dH%.1fv%dH%.1[1]fz", from+low[k]*scale, middle-row*2/5-2, from+high[k]*scale, row*4/5+3)})
		}
		for side := range shares {
			length, thickness := shares[side][k]/highest*(to-from), row*2/5
			y := middle + (side-1)*thickness
			chart.Marks = append(chart.Marks, Mark{"bars " + colours[side], fmt.Sprintf("M%d %dh%.1fv%dH%dz", from, y, length, thickness-1, from)})
			chart.label(from+int(length)+4, y+thickness/2+3, "start", fmt.Sprintf("%.1f%%", 100*shares[side][k]), 8)
		}
	}
	return chart
}

func columnAxis(c quality.Column) axis {
	switch {
	case c.Levels != nil:
		names := levelNames(c)
		a := axis{low: -0.5, high: float64(len(names)) - 0.5}
		for k, name := range names {
			a.ticks = append(a.ticks, tick{float64(k), name})
		}
		return a
	case c.Kind == table.Date || c.Kind == table.Duration:
		a := axis{low: c.Low, high: c.High}
		ticks, _ := labels.Ticks(&table.Column{Kind: c.Kind}, c.Low, c.High, 4)
		for _, t := range ticks {
			a.ticks = append(a.ticks, tick{t.Value, t.Text})
		}
		return a
	case c.Kind == table.Integer:
		return linear(c.Low, c.High, 1, plain)
	}
	return linear(c.Low, c.High, 0, plain)
}

// upright puts the column with more levels second: their names have more room at the side.
func upright(x, y quality.Column) (_, _ quality.Column) {
	if len(x.Levels) > len(y.Levels) {
		return y, x
	}
	return x, y
}

// Strides that spread the rows of a level evenly, and in no pattern together.
const across, upward = math.Phi, math.Sqrt2

func scatter(x, y quality.Column, trend float64) Chart {
	x, y = upright(x, y)
	p := newDrawing(labels.Clip(y.Name, 40)+" by "+labels.Clip(x.Name, 40), percent(trend), columnAxis(x), columnAxis(y))
	n := min(len(x.Sample[0]), len(x.Sample[1]))
	for side := range 2 {
		// Levels of the two sides lie next to each other, where they can be told apart.
		p.draw("dots", side, spread(x, side, across, 0.5, 0.7)[:n], spread(y, side, upward, float64(side), 0.4)[:n])
	}
	return p.Chart
}

// spread returns a column's sample, with each level spread evenly over a band
// of a width. Offset is the part of the band that lies below the level.
func spread(c quality.Column, side int, stride, offset, width float64) []float64 {
	values := slices.Clone(c.Sample[side])
	for i := range values {
		if c.Levels != nil {
			values[i] = min(values[i], maxLevels-1) + width*(math.Mod(float64(i)*stride, 1)-offset)
		}
	}
	return values
}
