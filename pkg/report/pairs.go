package report

import (
	"fmt"
	"math"
	"strings"

	"github.com/ebb-sampler/ebb/internal/columns/labels"
	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/quality"
)

// strip draws a pair three times, under some titles. A panel without a title is left out.
func strip(f *quality.Figures, p quality.Pair, titles [3]string) Strip {
	j, k := p.Columns[0], p.Columns[1]
	if len(f.Columns[j].Levels) > len(f.Columns[k].Levels) { // names have more room at the side
		j, k = k, j
	}
	s := f.Scatter(j, k)
	names := []string{f.Columns[j].Name, f.Columns[k].Name}
	out := Strip{Title: labels.Clip(names[1], titleRoom) + " by " + labels.Clip(names[0], titleRoom)}
	names = labels.Abbreviate(names, nameRoom-8)
	x, y := scaleAxis(&s.Scales[0], names[0]), scaleAxis(&s.Scales[1], names[1])
	if y.levels { // the first level is at the top
		y.low, y.high = y.high, y.low
	}
	largest := 0.0
	for _, panel := range s.Panels {
		for _, dot := range panel.Dots {
			largest = max(largest, dot.Share)
		}
	}
	for n, panel := range s.Panels {
		if titles[n] == "" {
			continue
		}
		d := newDrawing(titles[n], "", x, y)
		d.Aside = wording.Count(panel.Rows, "row")
		if len(panel.Dots) == 0 {
			d.Note = "Too few subjects to draw."
		}
		d.dots(n/2, panel.Dots, largest)
		out.Charts = append(out.Charts, d.Chart)
	}
	return out
}

// dots draws circles whose areas go with their shares. Those of one level are spread evenly across it.
func (p *drawing) dots(colour int, dots []quality.Dot, largest float64) {
	widest, unit, spread := 14.0, 42.0, 0.5 // the radius of the largest share, that of all rows, and a part of a level
	if p.x.levels && p.y.levels {
		widest = min(float64(right-p.left)/float64(len(p.x.ticks)), float64(bottom-p.top)/float64(len(p.y.ticks))) / 2
		unit, spread = math.Inf(1), 0
	}
	unit = min(unit, widest/math.Sqrt(largest))
	var path strings.Builder
	for i, dot := range dots {
		offset := spread * (math.Mod(float64(i)*math.Phi+0.5, 1) - 0.5)
		for k, a := range []axis{p.x, p.y} {
			if a.levels {
				dot.At[k] += offset
			}
		}
		x, y := p.place(dot.At[0], dot.At[1])
		r := max(unit*math.Sqrt(dot.Share), 1.2)
		fmt.Fprintf(&path, "M%.0f %.0fm-%.1f 0a%.1[3]f %.1[3]f 0 1 0 0 -.01", x, y, r)
	}
	p.Marks = append(p.Marks, Mark{"dots " + colours[colour], path.String()})
}
