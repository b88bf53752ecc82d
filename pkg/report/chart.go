package report

import (
	"fmt"
	"math"
	"strings"

	"github.com/ebb-sampler/ebb/internal/columns/labels"
)

const (
	right, top, bottom = 292, 10, 178 // edges of the plotting area, within a chart that is 300 wide
	letter             = 6.4          // about the width of a label's Latin letter
)

var colours = [2]string{"first", "second"}

// A Chart is a drawing, as data for the template.
type Chart struct {
	Title, Aside string
	Note, Foot   string // above it and below it
	Fails        bool
	Height       int
	Rules        []Line
	Labels       []Label
	Marks        []Mark
}

// A Line joins two points.
type Line struct{ X1, Y1, X2, Y2 int }

// A Label is a piece of text. Whole is what it is short for, if anything.
type Label struct {
	X, Y                       int
	Anchor, Class, Text, Whole string
	Upright                    bool
}

// A Mark is an SVG path.
type Mark struct{ Class, Path string }

// An axis is a range of values and its ticks.
type axis struct {
	name      string
	low, high float64
	ticks     []tick
	levels    bool
}

type tick struct {
	at          float64
	text, whole string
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
			a.ticks = append(a.ticks, tick{at: at, text: spell(at)})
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
	x, y      axis
	left, top int
}

// widest returns the room that the labels of some ticks take.
func widest(ticks []tick) (room int) {
	for _, t := range ticks {
		room = max(room, int(letter*float64(labels.Width(t.text))))
	}
	return room
}

func newDrawing(title, note string, x, y axis) *drawing {
	p := &drawing{Chart: Chart{Title: title, Note: note, Height: bottom + 20}, x: x, y: y, left: widest(y.ticks) + 8, top: top}
	if y.name != "" {
		p.Labels, p.top = []Label{{Y: 10, Anchor: "start", Class: "name", Text: y.name}}, top+12
	}
	for _, t := range y.ticks {
		_, at := p.place(0, t.at)
		p.Rules = append(p.Rules, Line{p.left, int(at + 0.5), right, int(at + 0.5)})
		p.Labels = append(p.Labels, Label{X: p.left - 5, Y: int(at + 4), Anchor: "end", Text: t.text, Whole: t.whole})
	}
	p.markAcross()
	if x.name != "" {
		p.Labels = append(p.Labels, Label{X: right, Y: p.Height + 8, Anchor: "end", Class: "name", Text: x.name})
		p.Height += 14
	}
	return p
}

// markAcross labels the x axis. Where there is no room for all, levels stand upright and numbers are skipped.
func (p *drawing) markAcross() {
	upright := p.x.levels && (widest(p.x.ticks)+4)*len(p.x.ticks) > right-p.left
	if upright {
		p.Height = bottom + 8 + widest(p.x.ticks)
	}
	free := 0
	for k, t := range p.x.ticks {
		x, _ := p.place(t.at, 0)
		at, half := int(x+0.5), widest(p.x.ticks[k:k+1])/2
		p.Rules = append(p.Rules, Line{at, p.top, at, bottom})
		centre := min(max(at, half), 300-half)
		switch {
		case upright:
			p.Labels = append(p.Labels, Label{X: at + 4, Y: bottom + 5, Anchor: "end", Upright: true, Text: t.text, Whole: t.whole})
		case p.x.levels || centre-half >= free:
			p.Labels, free = append(p.Labels, Label{X: centre, Y: bottom + 15, Anchor: "middle", Text: t.text, Whole: t.whole}), centre+half+6
		}
	}
}

func (p *drawing) place(x, y float64) (across, down float64) {
	return p.x.place(x, float64(p.left), right), p.y.place(y, bottom, float64(p.top))
}

// draw adds a line through the points, or the "area" under it. It skips NaN.
func (p *drawing) draw(kind string, colour int, xs, ys []float64) {
	var path strings.Builder
	for i, x := range xs {
		command := "L"
		if path.Len() == 0 {
			command = "M"
		}
		if across, down := p.place(x, ys[i]); !math.IsNaN(across + down) {
			fmt.Fprintf(&path, "%s%.1f %.1f", command, across, down)
		}
	}
	p.Marks = append(p.Marks, Mark{kind + " " + colours[colour], path.String()})
}
