package density

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/density/internal/proposal"
)

// Starts lie around the origin, at scales from the least to the most. A bounded coordinate is a logarithm, and needs less.
const leastScale, mostScale, mostBoundedScale = 0.3, 100, 4

// maxHills is the most hills that get a component of their own.
const maxHills = 160

// starts returns n rows around the origin: of scale 1, or of every scale.
func (t *Target) starts(n int, wide bool, random proposal.Stream) []float64 {
	z, normals := make([]float64, 0, n*t.Dim), make([]float32, t.Dim)
	for _, s := range random.Streams(n) {
		s.Normals(normals)
		for j, v := range normals {
			scale, most := 1.0, float64(mostScale)
			if lower, upper := t.bounds(j); finite(lower) || finite(upper) {
				most = mostBoundedScale
			}
			if wide {
				scale = leastScale * portable.QuickExp(s.Uniform()*portable.QuickLog(most/leastScale))
			}
			z = append(z, scale*float64(v))
		}
	}
	return z
}

// userStarts returns those of the target that are strictly within the bounds.
func (t *Target) userStarts() (rows [][]float64) {
	for x := range slices.Chunk(t.Starts, t.Dim) {
		z := make([]float64, t.Dim)
		for j, v := range x {
			z[j] = t.unbound(j, v)
		}
		if finite(portable.Dot(z, z)) {
			rows = append(rows, z)
		}
	}
	return rows
}

// check refuses a density that is not a number, or has a wrong gradient, at ordinary points: the
// user's starts, or else those near the origin. Far out, either may be no more than an overflow.
func (f *field) check(ctx context.Context, random proposal.Stream) error {
	z := slices.Concat(f.userStarts()...)
	if len(z) == 0 {
		z = f.starts(128, false, random)
	}
	logp, _, err := f.evaluate(ctx, z, false)
	if err != nil {
		return err
	}
	var points [][]float64
	for i, v := range logp {
		if math.IsNaN(v) {
			return f.undefined(z[i*f.Dim:][:f.Dim])
		} else if finite(v) && len(points) < 3 && f.Gradient {
			points = append(points, z[i*f.Dim:][:f.Dim])
		}
	}
	return f.checkGradient(ctx, points)
}

// search climbs from n starts of every scale and from the user's, and then from n starts around the peaks that it found.
func (f *field) search(ctx context.Context, n int, random proposal.Stream) ([]*climber, error) {
	const mostWaves = 32 // for a small support
	given := f.userStarts()
	ends, err := f.climb(ctx, slices.Concat(given[:min(len(given), n)]...))
	for wave := 0; err == nil && (wave == 0 || wave < mostWaves && len(ends) < n/4); wave++ {
		var more []*climber
		more, err = f.climb(ctx, f.starts(n, true, random.Sub(wave)))
		ends = append(ends, more...)
	}
	if err != nil {
		return nil, err
	}
	if len(ends) == 0 {
		return nil, fmt.Errorf("%w, such as at %s: give bounds, or a prior to start from", ErrNoSupport, f.spell(f.point(f.starts(1, false, random))))
	}
	around := f.starts(n, false, random.Sub(-1))
	for j := range f.Dim {
		values := make([]float64, len(ends))
		for i, c := range ends {
			values[i] = c.z[j]
		}
		slices.Sort(values)
		low, high := values[len(values)/20], values[len(values)-1-len(values)/20]
		for i := range n {
			spread := max((high-low)/2, float64(i%4))
			around[i*f.Dim+j] = float64((low+high)/2) + float64(spread*around[i*f.Dim+j])
		}
	}
	more, err := f.climb(ctx, around)
	return append(ends, more...), err
}

// firstProposal returns a sampler with a component for each hill that may matter, and a few broad ones.
func (f *field) firstProposal(ctx context.Context, ends []*climber, random proposal.Stream) (*Sampler, error) {
	hills, err := f.hills(ctx, ends)
	if err != nil {
		return nil, err
	}
	if top := hills[0].peak().z; slices.ContainsFunc(f.point(top), func(v float64) bool { return math.Abs(v) > 1e30 }) {
		return nil, f.improper(top, "it keeps rising, as far as")
	}
	own := slices.Clone(hills)
	if len(hills) > maxHills || len(hills) > len(ends)/4 { // too many to list: most of those that were seen once are left to a broad component
		own = append(own[:1], slices.DeleteFunc(own[1:], func(h *hill) bool { return len(h.ends) < 3 })...)
		own = own[:min(len(own), maxHills)]
	}
	if err := f.survey(ctx, own); err != nil {
		return nil, err
	}
	best := slices.MaxFunc(own, func(a, b *hill) int { return cmp.Compare(a.logMass(), b.logMass()) })
	s := &Sampler{Target: f.bare(), Centre: best.peak().z}
	add := func(share float64, points [][]float64, like *hill) {
		c := proposal.Fit(s.jittered(points, like, random.Sub(len(s.Proposal))))
		c.Share, c.Step = share, firstStep
		s.Proposal = append(s.Proposal, c)
	}
	reach := float64(20 + 2*f.Dim) // in nats
	for _, h := range own {
		if below := best.logMass() - h.logMass(); below < 2*reach {
			add(max(portable.Exp(-below), 0.02), endsAbove(h.ends, h.peak().logp-2), h)
		}
	}
	broad := 0.01
	if len(hills) > len(own) {
		add(float64(4*len(own)), endsAbove(ends, best.peak().logp-reach), best)
	} else if len(hills) > 1 {
		add(broad, endsAbove(ends, best.peak().logp-reach), best)
	}
	slices.SortStableFunc(ends, func(a, b *climber) int { return cmp.Compare(b.wayLogp, a.wayLogp) })
	var foothills [][]float64
	for _, c := range ends[len(ends)/10 : len(ends)/2+1] {
		foothills = append(foothills, c.way)
	}
	add(broad, foothills, best)
	if given := f.userStarts(); len(given) > 0 {
		add(broad, given, best)
	} else {
		add(broad, [][]float64{make([]float64, f.Dim)}, &hill{widths: slices.Repeat([]float64{1.5}, f.Dim)})
	}
	s.Proposal.Normalise()
	return s, nil
}

func endsAbove(ends []*climber, logp float64) (points [][]float64) {
	for _, c := range ends {
		if c.logp >= logp {
			points = append(points, c.z)
		}
	}
	return points
}

// jittered returns a cloud of the points, with normal noise as wide as a hill.
func (s *Sampler) jittered(points [][]float64, like *hill, random proposal.Stream) proposal.Cloud {
	d := len(s.Centre)
	n := max(len(points), 256, min(30*d, 1<<22/d))
	axes := kernel.NewMatrix(d, d)
	for k := range d {
		axis := make([]float64, d)
		like.advance(axis, k, 1)
		for j, v := range axis {
			axes.Row(j)[k] = float32(v)
		}
	}
	normals, y := kernel.NewMatrix(d, n), kernel.NewMatrix(d, n)
	proposal.Normals(normals, random.Streams(n), 0)
	kernel.Multiply(y, axes, normals)
	for j, centre := range s.Centre {
		for i, v := range y.Row(j) {
			y.Row(j)[i] = float32(min(max(points[i%len(points)][j]-centre+float64(v), -farthest), farthest))
		}
	}
	return proposal.Cloud{Y: y, LogWeights: make([]float64, n)}
}
