package density

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/density/internal/proposal"
)

// maxHills is the most hills that get a component of their own.
const maxHills = 160

// firstProposal returns a sampler with a component for each hill that may matter, and a few broad ones.
func (f *field) firstProposal(ctx context.Context, ends []*climber, hills []*hill, random proposal.Stream) (*Sampler, error) {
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
	reach := f.reach()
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
