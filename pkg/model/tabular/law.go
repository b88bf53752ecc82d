package tabular

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ebb-sampler/ebb/internal/columns/rules"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/internal/vector"
)

// A law is that of one cell of one row.
type law struct {
	*head
	shares, means, logScales []float32
	anchors                  []placed

	// Under a restriction: the weight of each option, and the part of each component that is left.
	weights  []float64
	from, to []float64
	lo, hi   float64
}

// point returns the value of an option that is no component.
func (l *law) point(option int) float64 {
	switch {
	case option < l.firstAtom:
		return math.NaN()
	case option < l.firstOffset:
		return l.Atoms[option-l.firstAtom]
	}
	k := 0
	for option >= l.offsets[k+1] {
		k++
	}
	return shifted(l.Rest, l.anchors[k].value, l.head.anchors[k].Offsets[option-l.offsets[k]])
}

// component returns the mean and the scale of component k, on its axis.
func (l *law) component(k int) (mean, scale float64) {
	f := l.ruler.marginal[l.frames[k]%axes]
	if a := l.anchorOf(k); a >= 0 {
		f = l.anchors[a].frames[l.frames[k]%axes]
	}
	return f.centre + float64(f.scale*float64(l.means[k])), f.scale * portable.QuickExp(float64(clampLogScale(l.logScales[k])))
}

// quantile returns the value that has a share u of component k below it, or −u above it.
func (l *law) quantile(k int, u float64, random *rand.PCG) float64 {
	mean, scale := l.component(k)
	c := l.Rest
	if u < 0 {
		u, scale = -u, -scale
	}
	u = min(max(u, 1e-300), 1-1e-16)
	v, shared := l.ruler.value(l.frames[k]%axes, mean+float64(scale*portable.QuickLog(u/(1-u))))
	if !shared && c.Roundness > 0 && uniform(random) < c.Roundness {
		// A value is rounded only where that is lost in the component's own width.
		if round := c.Rounder(v); math.Abs(c.Score(c.Middle(round))-c.Score(c.Middle(v))) < math.Abs(scale) {
			return round
		}
	}
	return v
}

func uniform(random *rand.PCG) float64 { return portable.Uniform(random.Uint64()) }

// draw returns a cell from the whole law.
func (l *law) draw(random *rand.PCG) float64 {
	option, left := 0, float32(uniform(random))
	for k, share := range l.shares {
		if share > 0 {
			option, left = k, left-share
		}
		if left < 0 {
			break
		}
	}
	if option < l.firstComponent {
		return l.point(option)
	}
	return l.quantile(option-l.firstComponent, uniform(random), random)
}

// leastShare keeps what the network has all but ruled out, for when a domain allows nothing else.
const leastShare = 1e-30

// restrict readies drawWithin for the values that a domain allows.
func (l *law) restrict(d *rules.Domain) {
	vector.Resize(&l.weights, l.options)
	clear(l.weights)
	for option := range l.firstComponent {
		if v := l.point(option); d.Allows(v) && (option < l.firstAtom || !math.IsNaN(v)) {
			l.weights[option] = float64(l.shares[option]) + leastShare
		}
	}
	if l.Rest == nil || !d.Filled {
		return
	}
	l.lo, l.hi = l.Rest.Inside(d.Lo, d.Hi)
	vector.Resize(&l.from, len(l.frames))
	vector.Resize(&l.to, len(l.frames))
	ends := l.ends(l.lo, l.hi)
	for k := range l.frames {
		if share := l.shares[l.firstComponent+k]; l.lo <= l.hi && (share > 0 || l.anchorOf(k) < 0) {
			l.from[k], l.to[k] = l.between(k, &ends)
			l.weights[l.firstComponent+k] = (float64(share) + leastShare) * math.Abs(l.to[k]-l.from[k])
		}
	}
}

// ends returns where the values from lo to hi begin and end, on each axis.
func (l *law) ends(lo, hi float64) (ends [axes][2]float64) {
	for axis := range ends {
		ends[axis][0], ends[axis][1] = l.ruler.between(axis, lo, hi)
	}
	return ends
}

// between returns the shares of component k below each of two ends. Far above its mean, where those
// would round to 1, it returns the shares above them in their place, as negative numbers.
func (l *law) between(k int, ends *[axes][2]float64) (from, to float64) {
	from, to = ends[l.frames[k]%axes][0], ends[l.frames[k]%axes][1]
	mean, scale := l.component(k)
	a, b := (from-mean)/scale, (to-mean)/scale
	if a > 0 {
		return -1 / (1 + portable.QuickExp(a)), -1 / (1 + portable.QuickExp(b))
	}
	return 1 / (1 + portable.QuickExp(-a)), 1 / (1 + portable.QuickExp(-b))
}

// drawWithin returns a cell from the restricted law, or false if nothing is left of it. It never
// returns the same atom or offset twice.
func (l *law) drawWithin(random *rand.PCG) (float64, bool) {
	option := choose(l.weights, uniform(random))
	switch {
	case option < 0:
		return 0, false
	case option < l.firstComponent:
		l.weights[option] = 0
		return l.point(option), true
	}
	k := option - l.firstComponent
	return min(max(l.quantile(k, l.from[k]+float64(uniform(random)*(l.to[k]-l.from[k])), random), l.lo), l.hi), true
}

// choose returns the index at the share u of the weights' total, or −1 if that is 0.
func choose(weights []float64, u float64) int {
	total, chosen := 0.0, -1
	for _, w := range weights {
		total += w
	}
	left := u * total
	for k, w := range weights {
		if w > 0 {
			chosen, left = k, left-w
		}
		if left < 0 {
			break
		}
	}
	return chosen
}

// chance returns the law's mass at one value.
func (l *law) chance(v float64) float64 {
	mass := leastShare
	for option := range l.firstComponent {
		if l.point(option) == v {
			mass += float64(l.shares[option])
		}
	}
	if l.Rest == nil || l.Atom(v) >= 0 {
		return mass
	}
	ends := l.ends(v, v)
	for k := range l.frames {
		if share := float64(l.shares[l.firstComponent+k]); share > 0 {
			from, to := l.between(k, &ends)
			mass += float64(share * math.Abs(to-from))
		}
	}
	return mass
}

// best returns the likeliest level of the restricted law, or its mean.
func (l *law) best(random *rand.PCG) (float64, bool) {
	const quantiles = 8
	if !l.Ordered() {
		points := l.weights[:l.firstComponent]
		if len(points) == 0 || slices.Max(points) == 0 {
			return l.drawWithin(random)
		}
		return l.point(slices.Index(points, slices.Max(points))), true
	}
	sum, total := 0.0, 0.0
	for option, w := range l.weights {
		k := option - l.firstComponent
		for i := 0; w > 0 && i < quantiles && option >= l.firstAtom; i++ {
			if k < 0 {
				sum += float64(w * l.point(option))
			} else {
				sum += float64(w * l.quantile(k, l.from[k]+float64((float64(i)+0.5)/quantiles*(l.to[k]-l.from[k])), random))
			}
			total += w
		}
	}
	if total == 0 {
		return 0, false
	}
	return l.Nearest(sum / total), true
}
