// Package picture draws image-shaped rows as PNG: all on one contact sheet, or
// each in a file of its own.
package picture

import (
	"fmt"
	"image"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ebb-sampler/ebb/pkg/table"
)

// A layout says where each pixel's channels are in a row.
type layout struct {
	height, width, channels int
	pixelStep, channelStep  int
}

func layoutOf(s *table.Schema) (layout, error) {
	colours := func(n int) bool { return n == 1 || n == 3 }
	switch shape := s.Shape; {
	case len(shape) == 2:
		return layout{shape[0], shape[1], 1, 1, 0}, nil
	case len(shape) == 3 && colours(shape[0]):
		return layout{shape[1], shape[2], shape[0], 1, shape[1] * shape[2]}, nil
	case len(shape) == 3 && colours(shape[2]):
		return layout{shape[0], shape[1], shape[2], shape[2], 1}, nil
	}
	rows := "are a table's"
	if s.IsPoints() {
		rows = fmt.Sprint("have the shape ", s.Shape)
	}
	return layout{}, fmt.Errorf("PNG needs images of height × width, with 1 or 3 channels first or last, and these rows %s", rows)
}

// CanDraw reports whether rows of a schema are images.
func CanDraw(s *table.Schema) bool {
	_, err := layoutOf(s)
	return err == nil
}

// A canvas is an image of 8-bit grey or opaque colour.
type canvas struct {
	image.Image
	pix          []uint8
	stride, step int // bytes in a line, and in a pixel
}

func (l layout) newCanvas(width, height int, background uint8) canvas {
	bounds := image.Rect(0, 0, width, height)
	if l.channels == 1 {
		pix := slices.Repeat([]uint8{background}, width*height)
		return canvas{&image.Gray{Pix: pix, Stride: width, Rect: bounds}, pix, width, 1}
	}
	pix := slices.Repeat([]uint8{background, background, background, math.MaxUint8}, width*height)
	return canvas{&image.RGBA{Pix: pix, Stride: 4 * width, Rect: bounds}, pix, 4 * width, 4}
}

// draw puts an image's levels on a canvas, with its corner at (left, top).
func (l layout) draw(c canvas, left, top int, levels []uint8) {
	for y := range l.height {
		line := c.pix[(top+y)*c.stride+left*c.step:]
		for x := range l.width {
			for channel := range l.channels {
				line[x*c.step+channel] = levels[(y*l.width+x)*l.pixelStep+channel*l.channelStep]
			}
		}
	}
}

// A Range holds the values that are drawn black and white. The zero value
// stands for one that is chosen from the first images.
type Range struct{ Black, White float64 }

func (r Range) String() string { return fmt.Sprintf("%g..%g", r.Black, r.White) }

// UnmarshalText reads the form "-1..1".
func (r *Range) UnmarshalText(text []byte) error {
	black, white, _ := strings.Cut(string(text), "..")
	var blackErr, whiteErr error
	r.Black, blackErr = strconv.ParseFloat(black, 64)
	r.White, whiteErr = strconv.ParseFloat(white, 64)
	if width := math.Abs(r.White - r.Black); blackErr != nil || whiteErr != nil || !(width > 0 && width <= math.MaxFloat64) {
		return fmt.Errorf("%q is not the values of black and white, as in -1..1", text)
	}
	return nil
}

func (r Range) level(v float64) uint8 {
	return uint8(math.Round(math.MaxUint8 * min(max((v-r.Black)/(r.White-r.Black), 0), 1)))
}

// usualRanges are those that networks are trained on, the narrowest first.
var usualRanges = []Range{{0, 1}, {-0.5, 0.5}, {-1, 1}}

// rangeOf returns the first usual range that holds nearly all the values, with
// some room for overshoot, or else their own. It sorts them.
func rangeOf(values []float64) Range {
	slices.Sort(values)
	tail := len(values) / 200
	low, high := values[tail], values[len(values)-1-tail]
	for _, r := range usualRanges {
		if room := (r.White - r.Black) / 5; low >= r.Black-room && high <= r.White+room {
			return r
		}
	}
	return Range{low, max(high, math.Nextafter(low, math.Inf(1)))}
}
