package density

import (
	"context"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/portable"
)

// survey measures the hills: each along the coordinates, and the highest along their principal
// axes too. For a normal law that is Laplace's approximation.
func (f *field) survey(ctx context.Context, hills []*hill) error {
	for _, h := range hills {
		h.widths = slices.Repeat([]float64{1}, f.Dim)
	}
	if err := f.measure(ctx, hills); err != nil {
		return err
	}
	hills = hills[:min(len(hills), max(2, 1<<22/(f.Dim*f.Dim*f.Dim)))]
	for _, h := range hills {
		if err := f.turn(ctx, h); err != nil {
			return err
		}
	}
	return f.measure(ctx, hills)
}

// advance moves z by so many of the hill's widths along an axis.
func (h *hill) advance(z []float64, axis int, by float64) {
	if by *= h.widths[axis]; h.axes == nil {
		z[axis] += float64(by)
	} else {
		portable.AddScaled(z, by, h.axes[axis])
	}
}

// turn gives a hill the eigenvectors of its curvature as axes, and a guess at its widths along them.
func (f *field) turn(ctx context.Context, h *hill) error {
	const near = 0.25 // of a width
	d := f.Dim
	z := slices.Repeat(h.peak().z, 2*d)
	for j := range d {
		h.advance(z[2*j*d:], j, -near)
		h.advance(z[(2*j+1)*d:], j, near)
	}
	logp, gradient, err := f.slopes(ctx, z)
	if err != nil || !finite(portable.Dot(logp, logp)) { // the peak is at an edge of the support
		return err
	}
	curvature := make([]float64, d*d)
	for j := range d {
		for k, width := range h.widths {
			half := float64((gradient[2*j*d+k] - gradient[(2*j+1)*d+k]) * width / (4 * near))
			curvature[j*d+k] += half
			curvature[k*d+j] += half
		}
	}
	if !finite(portable.Dot(curvature, curvature)) {
		return nil
	}
	values, vectors := portable.SymEigen(curvature, d)
	h.logVolume, h.axes = h.logMass()-h.peak().logp, slices.Collect(slices.Chunk(vectors, d))
	for _, axis := range h.axes {
		for j, width := range h.widths {
			axis[j] *= width
		}
	}
	for k, v := range values {
		h.widths[k] = 1 / math.Sqrt(max(math.Abs(v), 1e-6))
	}
	return nil
}

// measure finds how far from the peak, along each axis, the log density has fallen by about a half.
func (f *field) measure(ctx context.Context, hills []*hill) error {
	const rounds, endless = 14, 1e13
	type probe struct {
		*hill
		axis int
	}
	var open []probe
	for _, h := range hills {
		for j := range f.Dim {
			open = append(open, probe{h, j})
		}
	}
	for round := 0; round < rounds && len(open) > 0; round++ {
		var unsettled []probe
		for part := range slices.Chunk(open, max(1<<19/f.Dim, 1)) {
			var z []float64
			for _, p := range part {
				for _, side := range []float64{-1, 1} {
					z = append(z, p.peak().z...)
					p.advance(z[len(z)-f.Dim:], p.axis, side)
				}
			}
			logp, _, err := f.evaluate(ctx, z, false)
			if err != nil {
				return err
			}
			for i, p := range part {
				fall := fallTo(p.peak().logp, logp[2*i], logp[2*i+1])
				if p.widths[p.axis] >= endless && fall < 1 && p.hill == hills[0] && p.axes == nil {
					return f.improper(z[2*i*f.Dim:][:f.Dim], "it does not fall between its peak and")
				}
				if fall < 0.1 && !finite(logp[2*i]+logp[2*i+1]) { // it is flat up to an edge of the support
					p.widths[p.axis] /= 8
					continue
				}
				p.widths[p.axis] *= min(max(math.Sqrt(0.5/max(fall, 1e-9)), 0.1), 10)
				if fall < 0.1 || fall > 2 {
					unsettled = append(unsettled, p)
				}
			}
		}
		open = unsettled
	}
	return nil
}

// fallTo returns the mean fall from a peak to the two sides. A side outside the support does not count.
func fallTo(peak, left, right float64) float64 {
	switch {
	case finite(left) && finite(right):
		return peak - float64((left+right)/2)
	case finite(left):
		return peak - left
	case finite(right):
		return peak - right
	}
	return math.Inf(1)
}
