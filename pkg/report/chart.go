package report

import (
	"fmt"
	"math"
	"strings"

	"github.com/ebb-sampler/ebb/internal/columns/labels"
)

// The edges of the plotting area, within a chart of 300 by 200.
const left, right, top, bottom = 58, 292, 10, 178

var colours = [2]string{"first", "second"}

// A Chart is a drawing, as data for the template.
type Chart struct {
	Title, Note string
	Foot        string
	Fails       bool
	Rules       []struct{ X1, Y1, X2, Y2 int }
	Labels      []Label
	Marks       []Mark
}

// A Label is a piece of text. Whole is what it was clipped from, if it was.
type Label struct {
	X, Y                int
	Anchor, Text, Whole string
}

// A Mark is an SVG path.
type Mark struct{ Class, Path string }

// An axis is a range of values and its ticks.
type axis struct {
	low, high float64
	ticks     []tick
}

type tick struct {
	at   float64
	text string
}

// place returns where v falls between two pixels, and never beyond them.
func (a axis) place(v, from, to float64) float64 {
	return from + (to-from)*min(max((v-a.low)/(a.high-a.low), 0), 1)
}

// linear returns an axis with a few round ticks that are at least minStep apart.
func linear(low, high, minStep float64, spell func(float64) string) axis {
	if !(high > low) {
		margin := max(1, math.Abs(low)/10)
		low, high = low-margin, low+margin
	}
	a := axis{low: low, high: high}
	step := labels.RoundStep(max((high-low)/5, minStep))
	for k := range 6 {
		if at := (math.Ceil(low/step)+float64(k))*step + 0; at <= high {
			a.ticks = append(a.ticks, tick{at, spell(at)})
		}
	}
	return a
}

func plain(v float64) string { return number(v, 6) }

// shares returns an axis in percent that reaches past highest.
func shares(highest float64) axis {
	return linear(0, 1.05*max(highest, 0.01), 0, func(v float64) string { return plain(100*v) + "%" })
}

// decades returns the axis of values that are logarithms to base 10.
func decades(low, high float64) axis {
	if high-low < 2 {
		low, high = math.Floor(low), math.Ceil(high)
	}
	return linear(low, high, 1, func(v float64) string {
		if math.Abs(v) <= 3 {
			return plain(math.Pow(10, v))
		}
		return fmt.Sprintf("1e%.0f", v)
	})
}

// A drawing draws on a chart in the units of two axes.
type drawing struct {
	Chart
	x, y axis
}

func newDrawing(title, note string, x, y axis) *drawing {
	p := &drawing{Chart: Chart{Title: title, Note: note}, x: x, y: y}
	for _, t := range x.ticks {
		at := int(x.place(t.at, left, right) + 0.5)
		p.rule(at, top, at, bottom)
		p.label(at, bottom+14, "middle", t.text, 44/len(x.ticks))
	}
	for _, t := range y.ticks {
		at := int(y.place(t.at, bottom, top) + 0.5)
		p.rule(left, at, right, at)
		p.label(left-5, at+4, "end", t.text, 10)
	}
	return p
}

func (c *Chart) rule(x1, y1, x2, y2 int) {
	c.Rules = append(c.Rules, struct{ X1, Y1, X2, Y2 int }{x1, y1, x2, y2})
}

func (c *Chart) label(x, y int, anchor, text string, room int) {
	l := Label{X: x, Y: y, Anchor: anchor, Text: labels.Clip(text, room)}
	if l.Text != text {
		l.Whole = labels.Clip(text, 200)
	}
	c.Labels = append(c.Labels, l)
}

// draw adds a line through the points, the "area" under it, or "dots". It skips NaN.
func (p *drawing) draw(kind string, colour int, xs, ys []float64) {
	var path strings.Builder
	for i, x := range xs {
		format := "L%.1f %.1f"
		switch {
		case math.IsNaN(x) || math.IsNaN(ys[i]):
			continue
		case kind == "dots":
			format = "M%.1f %.1fh0"
		case path.Len() == 0:
			format = "M%.1f %.1f"
		}
		fmt.Fprintf(&path, format, p.x.place(x, left, right), p.y.place(ys[i], bottom, top))
	}
	p.Marks = append(p.Marks, Mark{kind + " " + colours[colour], path.String()})
}
