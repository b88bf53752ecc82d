package density

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/portable"
)

// checkRays refuses a density that falls no faster than the volume grows, along rays from the centre through
// points of a sample. Those are random, so a whole cone of rays does the same, and its mass is infinite.
func (r *run) checkRays(ctx context.Context, s *sample) error {
	const rays, enough, stretch = 16, 3, 1e12
	leastFall, slow := float64(float64(r.Target.Dim)*portable.Log(stretch))+0.1, 0
	points, _ := s.tilted(rays, r.draw())
	var z []float64
	for _, point := range points {
		near := r.column(s.Y, point)
		z = append(z, near...)
		for j, v := range near {
			z = append(z, v+float64(stretch*(v-r.Centre[j])))
		}
	}
	logp, _, err := r.field.evaluate(ctx, z, false)
	for i := 0; i < len(logp); i += 2 {
		near, far := z[i*r.Target.Dim:][:r.Target.Dim], z[(i+1)*r.Target.Dim:][:r.Target.Dim]
		if logp[i+1] > logp[i]-leastFall && !slices.Equal(near, far) {
			if slow++; slow == enough {
				return r.field.improper(far, "it falls too slowly between its bulk and")
			}
		}
	}
	return err
}

// checkEnds refuses a density whose mass has gone as far as the arithmetic can follow.
func (r *run) checkEnds(s *sample) error {
	const some = 0.05 // of the mass
	extreme, blurred := 0.0, 0.0
	for i, share := range s.shares {
		if r.Proposal[s.labels[i]].Blurred() {
			if blurred += share; blurred > some {
				return fmt.Errorf("%w, or else too narrow: around %s its width is under a 100,000th of its extent", ErrImproper, r.Target.spell(r.Target.point(r.column(s.Y, i))))
			}
		}
		for j, centre := range r.Centre {
			if z := centre + float64(s.Y.Row(j)[i]); math.Abs(z) > 30 && r.Target.isExtreme(j, z) {
				if extreme += share; extreme > some {
					return r.field.improper(r.column(s.Y, i), "its mass reaches the end of the range of "+r.Target.name(j)+", as at")
				}
			}
		}
	}
	return nil
}

// isExtreme reports whether a coordinate is about as large, or as near its bound, as a row's can be.
func (t *Target) isExtreme(j int, z float64) bool {
	x, slope, bend := t.bound(j, z)
	return math.Abs(x) > 1e30 || bend != 0 && math.Abs(slope) < max(1e-37, 1e-14*math.Abs(x))
}
