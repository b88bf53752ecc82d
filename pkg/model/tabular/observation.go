package tabular

import (
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/vector"
)

// An observation is a training cell in the terms of a head, as a row of float32. It starts with the
// points: the blank or atom that the cell is, and for each anchor with offsets the one that it equals.
// Each is an option or one of the values below. Then comes the start and the width of the cell's interval in
// each frame, in that frame's units. An interval is empty if the cell is not on the curve, or the anchor is not there.
const (
	noPoint  = -1
	withheld = -2 // the cell has a level too rare to keep
)

// observed returns the length of an observation.
func (h *head) observed() int {
	if h.Rest == nil {
		return h.points
	}
	return h.interval(axes * (1 + len(h.anchors)))
}

// interval returns where an observation has the interval in a frame.
func (h *head) interval(frame int) int { return h.points + 2*frame }

// observe stores the cell v in dst, which holds zeros, for a row whose anchors are placed.
func (h *head) observe(dst []float32, v float64, known bool, anchors []placed) {
	vector.Fill(dst[:h.points], noPoint)
	switch {
	case !known:
		dst[0] = withheld
		return
	case math.IsNaN(v):
		dst[0] = 0
		return
	}
	offsets := dst[1:]
	for k, p := range anchors {
		if all := h.anchors[k].Offsets; len(all) > 0 {
			if i := slices.IndexFunc(all, func(d float64) bool { return isAt(h.Rest, v, p.value, d) }); i >= 0 {
				offsets[0] = float32(h.offsets[k] + i)
			}
			offsets = offsets[1:]
		}
	}
	if k := h.Atom(v); k >= 0 {
		dst[0] = float32(h.firstAtom + k)
		return
	}
	from, to := h.ruler.span(v)
	in := func(dst []float32, frames *[axes]frame) {
		const far = 1e9
		for axis, f := range frames {
			dst[2*axis], dst[2*axis+1] = clamp(float32((from[axis]-f.centre)/f.scale), far), clamp(float32((to[axis]-from[axis])/f.scale), far)
		}
	}
	in(dst[h.interval(0):], &h.ruler.marginal)
	for k := range anchors {
		if !math.IsNaN(anchors[k].value) {
			in(dst[h.interval(axes*(k+1)):], &anchors[k].frames)
		}
	}
}

func clamp(x, limit float32) float32 {
	if math.Float32bits(x)<<1 > math.Float32bits(limit)<<1 { // compares their sizes
		return math.Float32frombits(math.Float32bits(limit) | math.Float32bits(x)&(1<<31))
	}
	return x
}
