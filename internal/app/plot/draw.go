package plot

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"math"
	"slices"

	"golang.org/x/image/font"
	"golang.org/x/image/font/inconsolata"
	"golang.org/x/image/math/fixed"

	"github.com/ebb-sampler/ebb/internal/columns/labels"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// The layout of a picture, in pixels.
const (
	side                     = 720 // of the square within the axes
	left, top, right, bottom = 112, 44, 36, 64
	letter                   = 8 // the width of one
)

var (
	ink  = color.RGBA{0x17, 0x24, 0x2e, 0xff}
	rule = color.RGBA{0xe6, 0xec, 0xf0, 0xff}
	// ramp runs from sparse to dense.
	ramp = [...]color.RGBA{{0x8f, 0xd3, 0xd8, 0xff}, {0x17, 0x89, 0xa0, 0xff}, {0x10, 0x1f, 0x56, 0xff}}
)

// shade returns the colour at a share of the way along the ramp.
func shade(share float64) color.RGBA {
	at := int(510 * share)
	segment := min(at/255, 1)
	from, to, part := ramp[segment], ramp[segment+1], at-255*segment
	mix := func(a, b uint8) uint8 { return uint8((int(a)*(255-part) + int(b)*part) / 255) }
	return color.RGBA{mix(from.R, to.R), mix(from.G, to.G), mix(from.B, to.B), 0xff}
}

type canvas struct{ *image.RGBA }

// fill paints a rectangle that is measured from the origin of the axes, with y upwards.
func (c canvas) fill(x0, y0, x1, y1 int, colour color.Color) {
	draw.Draw(c, image.Rect(left+x0, top+side-y1, left+x1, top+side-y0), image.NewUniform(colour), image.Point{}, draw.Src)
}

// write puts text beside a point measured likewise, cut to fit room. Of its
// width, the given number of halves is to the left of the point.
func (c canvas) write(text string, x, y, halves, room int) {
	letters := []rune(text)
	if most := room / letter; len(letters) > most {
		letters = append(letters[:most-2], '.', '.')
	}
	pen := font.Drawer{Dst: c, Src: image.NewUniform(ink), Face: inconsolata.Regular8x16}
	pen.Dot = fixed.P(left+x-len(letters)*letter*halves/2, top+side-y+4)
	pen.DrawString(string(letters))
}

func (g *Grid) draw() image.Image {
	c := canvas{image.NewRGBA(image.Rect(0, 0, left+side+right, top+side+bottom))}
	c.fill(-left, -bottom, side+right, side+top, color.White)
	g.drawAxes(c)
	most, rows := float64(slices.Max(g.Counts)), g.Missed
	for i, count := range g.Counts {
		if rows += count; count == 0 {
			continue
		}
		across, up, share := i%g.X.Bins, i/g.X.Bins, float64(count)/most
		x0, x1 := across*side/g.X.Bins, (across+1)*side/g.X.Bins
		if g.Y == nil {
			c.fill(x0, 0, x1-1, max(1, int(side*share)), ramp[1])
		} else {
			c.fill(x0, up*side/g.Y.Bins, x1, (up+1)*side/g.Y.Bins, shade(math.Sqrt(share)))
		}
	}
	caption := fmt.Sprint("rows: ", rows)
	if g.Missed > 0 {
		caption += fmt.Sprintf(" (%d blank, %d off the axes)", g.Blank, g.Missed-g.Blank)
	}
	c.write(caption, side, side+top-12, 2, 2*side/3)
	if g.Y != nil {
		c.write(fmt.Sprintf("darkest cell: %.0f", most), side, side+top-30, 2, side/3)
	}
	return c.RGBA
}

func (g *Grid) drawAxes(c canvas) {
	y := g.Y
	if y == nil {
		y = countAxis(max(float64(slices.Max(g.Counts)), 1))
	}
	names := labels.Abbreviate([]string{g.X.Whole, y.Whole}, NameRoom)
	c.fill(0, -1, side, 0, ink)
	c.write(g.X.title(names[0]), side/2, -50, 1, side)
	for k, text := range g.X.texts(2 * side / max(len(g.X.Ticks), 1)) {
		x, line := int(side*g.X.Ticks[k].At), 0
		if g.X.Levels { // on two lines, each has twice the room
			line = k % 2
		}
		c.fill(x, 0, x+1, side, rule)
		c.write(text, x, -14-16*line, 1, side)
	}
	c.fill(-1, -1, 0, side, ink)
	c.write(y.title(names[1]), letter-left, side+top-30, 0, side/2+left)
	for k, text := range y.texts(left - letter) {
		at := int(side * y.Ticks[k].At)
		c.fill(0, at, side, at+1, rule)
		c.write(text, -letter, at, 2, left-letter)
	}
}

func countAxis(most float64) *Axis {
	a := &Axis{Whole: "rows", Bins: 1, width: most}
	a.mark(&table.Column{Kind: table.Integer})
	return a
}

func (a *Axis) title(name string) string {
	if a.Context == "" {
		return name
	}
	return name + " (" + a.Context + ")"
}

// texts returns the labels of the ticks, each within some pixels.
func (a *Axis) texts(room int) (texts []string) {
	for _, tick := range a.Ticks {
		texts = append(texts, cmp.Or(tick.Whole, tick.Text))
	}
	return labels.Abbreviate(texts, min(room/letter-1, levelRoom))
}
