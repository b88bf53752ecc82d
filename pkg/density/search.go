package density

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/density/internal/proposal"
)

// Starts lie around the origin, at scales from the least to the most. A bounded coordinate is a logarithm, and needs less.
const leastScale, mostScale, mostBoundedScale = 0.3, 100, 4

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

// search climbs from 2n starts, and from the user's. It stops after a fifth of them if those show a plain landscape:
// one hill that matters, and few others.
func (f *field) search(ctx context.Context, n int, random proposal.Stream) (ends []*climber, hills []*hill, err error) {
	given := f.userStarts()
	if ends, err = f.climb(ctx, slices.Concat(given[:min(len(given), n)]...)); err != nil {
		return nil, nil, err
	}
	first := max(n/5, 64)
	for part, size := range []int{first, n - first} {
		if ends, err = f.widen(ctx, ends, size, random.Sub(part)); err != nil {
			return nil, nil, err
		}
		if hills, err = f.hills(ctx, ends); err != nil {
			return nil, nil, err
		}
		if len(hills) == 1 || len(hills) < 10 && hills[1].peak().logp < hills[0].peak().logp-2*f.reach() {
			break
		}
	}
	return ends, hills, nil
}

// reach is how many nats a peak may lie under the highest, and still hold mass by being wide.
func (t *Target) reach() float64 { return float64(20 + 2*t.Dim) }

// widen adds the ascents from n starts of every scale, and then from n starts around all the peaks.
func (f *field) widen(ctx context.Context, ends []*climber, n int, random proposal.Stream) ([]*climber, error) {
	const mostWaves = 128 // for a small support
	for wave, had := 0, len(ends); wave < mostWaves && len(ends) < had+n/4; wave++ {
		more, err := f.climb(ctx, f.starts(n, true, random.Sub(wave)))
		if err != nil {
			return nil, err
		}
		ends = append(ends, more...)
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
			spread := max((high-low)/2, float64(1+i%4))
			around[i*f.Dim+j] = float64((low+high)/2) + float64(spread*around[i*f.Dim+j])
		}
	}
	more, err := f.climb(ctx, around)
	return append(ends, more...), err
}
