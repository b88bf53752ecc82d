package tabular

import (
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/columns/marginal"
	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/portable"
)

const (
	never = -1e30 // a logit that nothing outweighs
	// frameFeatures is the number of inputs that tell a network where an anchor is.
	frameFeatures = 3
)

// The components along each axis: with no anchor, around the first anchor, which is the best, and around each other.
var marginalComponents, firstAnchorComponents, anchorComponents = [axes]int{5, 3}, [axes]int{3, 2}, [axes]int{1, 1}

// A head says what a network's outputs mean: the law of one cell. That law is a mixture of
// options. They are the blank, the column's atoms, the offsets from its anchors, and then
// logistic components along its curve. The outputs are a logit for each option,
// a mean for each component, and the logarithm of a scale for each component.
type head struct {
	*marginal.Marginal
	ruler   ruler
	anchors []anchor

	firstAtom, firstOffset, firstComponent, options int
	offsets                                         []int // the first of each anchor's options, and then the end
	frames                                          []int // for each component: its axis, plus axes·(1 + its anchor) if it has one
	components                                      []int // the first of each anchor's, and then the end
	points                                          int   // of an observation
}

// newHead returns the head of a network or, with plain, that of the marginal itself.
func newHead(m *marginal.Marginal, anchors []anchor, plain bool) *head {
	h := &head{Marginal: m, anchors: anchors, firstAtom: min(m.Blanks, 1), points: 1}
	h.firstOffset = h.firstAtom + len(m.Atoms)
	h.offsets = []int{h.firstOffset}
	smooth := m.Rest != nil && m.Ordered() && m.Rest.IsSmooth()
	add := func(anchor int, components [axes]int) {
		if !smooth { // values would fall between those that the column has
			components[byRank], components[byValue] = components[byRank]+(components[byValue]+1)/2, 0
		}
		for axis, n := range components {
			h.frames = append(h.frames, slices.Repeat([]int{axes*(anchor+1) + axis}, n)...)
		}
	}
	if m.Rest != nil {
		h.ruler = newRuler(m.Rest)
		add(-1, marginalComponents)
	}
	if plain {
		h.frames = h.frames[:min(len(h.frames), 1)]
	}
	for k, a := range anchors {
		h.offsets = append(h.offsets, h.offsets[k]+len(a.Offsets))
		h.components, h.points = append(h.components, len(h.frames)), h.points+min(len(a.Offsets), 1)
		if k == 0 {
			add(k, firstAnchorComponents)
		} else {
			add(k, anchorComponents)
		}
	}
	h.components, h.firstComponent = append(h.components, len(h.frames)), h.offsets[len(anchors)]
	h.options = h.firstComponent + len(h.frames)
	return h
}

// anchorOf returns the anchor of component k, or −1.
func (h *head) anchorOf(k int) int { return h.frames[k]/axes - 1 }

// firstAnchored returns the option that follows the components with no anchor.
func (h *head) firstAnchored() int { return h.firstComponent + h.components[0] }

func (h *head) outputs() int { return h.options + 2*len(h.frames) }

// split returns the three parts of a row of outputs.
func (h *head) split(outputs []float32) (logits, means, logScales []float32) {
	n := len(h.frames)
	return outputs[:h.options], outputs[h.options:][:n], outputs[h.options+n:][:n]
}

// prior stores the outputs that training starts from. Without anchors they are close to
// the marginal, and with one component they are the marginal.
func (h *head) prior(outputs []float32) {
	logits, means, logScales := h.split(outputs)
	set := func(option int, cells float64) { logits[option] = float32(portable.Log(cells)) }
	if h.Blanks > 0 {
		set(0, float64(h.Blanks))
	}
	for k, n := range h.Counts {
		set(h.firstAtom+k, float64(n))
	}
	for option := h.firstOffset; option < h.firstComponent; option++ {
		set(option, h.Rest.Cells()/30)
	}
	for k := 0; k < len(h.frames); {
		n := 1
		for k+n < len(h.frames) && h.frames[k+n] == h.frames[k] {
			n++
		}
		// The first component of a frame is wide and has half its mass. The others lie side by side.
		share := h.Rest.Cells() / float64(len(slices.Compact(slices.Clone(h.frames)))*min(n, 2))
		if h.frames[k]%axes == byRank && h.anchorOf(k) >= 0 && slices.Contains(h.frames, byValue) {
			share /= 20 // near an anchor, ranks spill over a gap, so they must earn their place
		}
		set(h.firstComponent+k, share)
		for i := 1; i < n; i++ {
			set(h.firstComponent+k+i, share/float64(n-1))
			means[k+i] = float32(0.9 * portable.Log(float64(2*i-1)/float64(2*(n-i)-1)))
			logScales[k+i] = -0.7
		}
		k += n
	}
}

// placed is what a head's anchors are for one row.
type placed struct {
	value  float64 // NaN if the anchor is not there
	frames [axes]frame
}

// place stores the anchors of a row in dst, and the network's inputs about them in features.
func (h *head) place(dst []placed, features []float32, row []float64) {
	for k := range h.anchors {
		h.placeAt(&dst[k], features[k*frameFeatures:], k, h.anchors[k].value(row))
	}
}

// placeAt is place for anchor k, which has a value.
func (h *head) placeAt(p *placed, features []float32, k int, value float64) {
	p.value = value
	if math.IsNaN(value) {
		clear(features[:frameFeatures])
		return
	}
	h.ruler.around(&p.frames, value, h.anchors[k].width(value))
	features[0], features[1], features[2] = 1, float32(0.4*p.frames[byRank].centre), float32(squash(0.1/p.frames[byRank].scale))
}

// optionsOf returns where the offsets of anchor k begin and end among the options, and where its components do.
func (h *head) optionsOf(k int) [2][2]int {
	return [2][2]int{{h.offsets[k], h.offsets[k+1]}, {h.firstComponent + h.components[k], h.firstComponent + h.components[k+1]}}
}

func clampLogScale(s float32) float32 { return min(max(s, kernel.LeastLogScale), kernel.MostLogScale) }
