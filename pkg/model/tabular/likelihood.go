package tabular

import (
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/vector"
)

// An observation is a training cell in the terms of a head.
type observation struct {
	option int32 // the blank or the atom that it is, or −1 if it is on the curve
	// withheld says that the cell has a level too rare to keep. Any option but the blank stands for it.
	withheld bool
	// frames has an entry for the marginal and then one for each anchor.
	frames []observed
}

// observed is a cell in the frames of one anchor, or of none.
type observed struct {
	from, width [axes]float32 // its interval on each axis, in the frame's units
	offset      int32         // the option of the anchor's offset that it equals, or −1
	open        bool          // the anchor is there
}

// observe stores the cell v in o, for a row whose anchors are placed.
func (h *head) observe(o *observation, v float64, anchors []placed) {
	o.option = 0
	if !math.IsNaN(v) {
		o.option = -1
		if k := h.Atom(v); k >= 0 {
			o.option = int32(h.firstAtom + k)
		}
	}
	var from, to [axes]float64
	if o.option < 0 {
		from, to = h.ruler.span(v)
	}
	in := func(frames [axes]frame) observed {
		const far = 1e9
		f := observed{offset: -1, open: true}
		for axis := 0; axis < axes && o.option < 0; axis++ {
			f.from[axis] = clamp(float32((from[axis]-frames[axis].centre)/frames[axis].scale), far)
			f.width[axis] = clamp(float32((to[axis]-from[axis])/frames[axis].scale), far)
		}
		return f
	}
	o.frames[0] = in(h.ruler.marginal)
	for k, p := range anchors {
		f := observed{offset: -1}
		if !math.IsNaN(p.value) {
			f = in(p.frames)
			if i := slices.IndexFunc(h.anchors[k].Offsets, func(d float64) bool { return isAt(h.Rest, v, p.value, d) }); i >= 0 {
				f.offset = int32(h.offsets[k] + i)
			}
		}
		o.frames[k+1] = f
	}
}

// A likelihood is the scratch space for the loss of a block of cells. A component with
// mean μ and scale s gives the interval from a to b, in units of s from μ, the mass
//
//	σ(b) − σ(a) = σ(b)·σ(−a)·(1 − e^(a−b))
//
// which has no cancellation however narrow the interval is.
type likelihood struct {
	*head
	seen    []observation // the block's cells
	chances []float32     // of each cell
	// shares, if not nil, receives each option's share in each row.
	shares *kernel.Matrix

	inverse, ends, exps []float32 // for each component of each row: 1/s; a, −b and a − b; their exponentials
	byMean, byScale     []float32 // for each component of a row: the derivatives of its log mass
	mass                []float32
}

// evaluate stores the chance of each cell, and in dst the gradient of its negative logarithm.
func (l *likelihood) evaluate(dst, outputs kernel.Matrix) {
	n := len(l.frames)
	l.standardise(dst, outputs)
	kernel.Softmax(dst.Columns(0, l.options))
	if l.shares != nil {
		l.shares.Resize(dst.Rows, dst.Cols)
		copy(l.shares.Data, vector.Flat(dst))
	}
	vector.Resize(&l.chances, outputs.Rows)
	mass, byMean, byScale := vector.Resize(&l.mass, n), vector.Resize(&l.byMean, n), vector.Resize(&l.byScale, n)
	for i := range outputs.Rows {
		o := &l.seen[i]
		p, means, logScales := l.split(dst.Row(i))
		if o.withheld {
			l.chances[i] = notBlank(p)
			clear(means)
			clear(logScales)
			continue
		}
		chance := float32(1e-30)
		if o.option >= 0 {
			chance += p[o.option]
			clear(mass)
		} else {
			l.masses(i)
		}
		for _, f := range o.frames[1:] {
			if f.offset >= 0 {
				chance += p[f.offset]
			}
		}
		for k, share := range p[l.firstComponent:] {
			mass[k] = float32(mass[k] * share)
			chance += mass[k]
		}
		l.chances[i] = chance
		// The gradient by a logit is its option's prior share less its posterior share.
		inverse := 1 / chance
		if o.option >= 0 {
			p[o.option] -= float32(p[o.option] * inverse)
		}
		for _, f := range o.frames[1:] {
			if f.offset >= 0 {
				p[f.offset] -= float32(p[f.offset] * inverse)
			}
		}
		for k, m := range mass {
			posterior, s := float32(m*inverse), logScales[k]
			p[l.firstComponent+k] -= posterior
			means[k], logScales[k] = -posterior*byMean[k], -posterior*byScale[k]
			if s < leastLogScale && logScales[k] > 0 || s > mostLogScale && logScales[k] < 0 {
				logScales[k] = 0
			}
		}
	}
}

// notBlank returns the chance of all options but the first, and turns their shares into the gradient.
func notBlank(shares []float32) float32 {
	chance := float32(1e-30)
	for _, share := range shares[1:] {
		chance += share
	}
	for k := 1; k < len(shares); k++ {
		shares[k] -= shares[k] / chance
	}
	return chance
}

// standardise copies the outputs to dst without the options that a row lacks, and
// puts each cell's interval in the units of each component.
func (l *likelihood) standardise(dst, outputs kernel.Matrix) {
	const far = 60
	n := len(l.frames)
	inverse, ends := vector.Resize(&l.inverse, outputs.Rows*n), vector.Resize(&l.ends, 3*outputs.Rows*n)
	for i := range outputs.Rows {
		copy(dst.Row(i), outputs.Row(i))
		logits, _, logScales := l.split(dst.Row(i))
		for k, f := range l.seen[i].frames[1:] {
			if !f.open {
				l.close(logits, k)
			}
		}
		for k, s := range logScales {
			inverse[i*n+k] = -clampLogScale(s)
		}
	}
	kernel.Exp(inverse, inverse)
	for i := range outputs.Rows {
		_, means, _ := l.split(outputs.Row(i))
		frames, row := l.seen[i].frames, ends[3*i*n:][:3*n]
		for k, inv := range inverse[i*n:][:n] {
			f, axis := &frames[uint(l.frames[k])/axes], uint(l.frames[k])%axes
			a, width := float32((f.from[axis]-means[k])*inv), float32(f.width[axis]*inv)
			row[3*k], row[3*k+1], row[3*k+2] = clamp(a, far), clamp(-a-width, far), clamp(-width, far)
		}
	}
	kernel.Exp(vector.Resize(&l.exps, len(ends)), ends)
}

func clamp(x, limit float32) float32 {
	if math.Float32bits(x)<<1 > math.Float32bits(limit)<<1 { // compares their sizes
		return math.Float32frombits(math.Float32bits(limit) | math.Float32bits(x)&(1<<31))
	}
	return x
}

// masses stores the mass that each component gives the cell of row i, and its derivatives.
func (l *likelihood) masses(i int) {
	n := len(l.frames)
	ends, exps := l.ends[3*i*n:][:3*n], l.exps[3*i*n:][:3*n]
	for k, inv := range l.inverse[i*n:][:n] {
		a, b, width := ends[3*k], -ends[3*k+1], -ends[3*k+2]
		aboveA, belowB := 1/(1+exps[3*k]), 1/(1+exps[3*k+1]) // σ(−a) and σ(b)
		inside, narrowing := width*(1-float32(width/2)), 1-float32(width/2)
		if width > 0.01 {
			inside = 1 - exps[3*k+2]
			narrowing = width * exps[3*k+2] / inside
		}
		// Slow denormals are kept out of the products.
		l.mass[k] = 0
		if tails := aboveA * belowB; tails > 1e-16 {
			l.mass[k] = tails * inside
		}
		l.byMean[k] = inv * (belowB - aboveA)
		l.byScale[k] = float32(a*(1-aboveA)) - float32(b*(1-belowB)) - narrowing
	}
}
