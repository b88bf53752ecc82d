package density

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/portable"
)

// slopes is evaluate with gradients. For a density that has none, they are forward differences.
func (f *field) slopes(ctx context.Context, z []float64) (logp, gradient []float64, err error) {
	if logp, gradient, err = f.evaluate(ctx, z, f.Gradient); f.Gradient || err != nil {
		return logp, gradient, err
	}
	gradient = make([]float64, len(z))
	moved := slices.Clone(z)
	for j := range f.Dim {
		for at := j; at < len(z); at += f.Dim {
			moved[at] += 1e-6 + float64(1e-9*math.Abs(z[at]))
		}
		beside, _, err := f.evaluate(ctx, moved, false)
		if err != nil {
			return nil, nil, err
		}
		for i, v := range beside {
			at := i*f.Dim + j
			if slope := (v - logp[i]) / (moved[at] - z[at]); finite(slope) {
				gradient[at] = slope
			}
			moved[at] = z[at]
		}
	}
	return logp, gradient, nil
}

// checkGradient compares the gradient at some points with central differences. The right step is not known, nor
// the function's precision. So a slope is wrong only if it matches no step, and two steps match each other.
func (f *field) checkGradient(ctx context.Context, points [][]float64) error {
	steps := []float64{1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6}
	near := func(a, b, share float64) bool {
		return math.Abs(a-b) <= float64(share*max(math.Abs(a), math.Abs(b)))+1e-4
	}
	wrong := make([]int, f.Dim)
	for _, z := range points {
		_, gradient, err := f.evaluate(ctx, z, true)
		if err != nil {
			return err
		}
		for j, claimed := range gradient {
			measured, err := f.differences(ctx, z, j, steps)
			if err != nil {
				return err
			}
			if slices.ContainsFunc(measured, func(slope float64) bool { return near(slope, claimed, 0.02) }) {
				continue
			}
			for k, slope := range measured[1:] {
				if slope == 0 && measured[0] != 0 || !finite(slope) || !near(slope, measured[k], 0.002) {
					continue
				}
				if wrong[j]++; wrong[j] > 1 { // once may be a kink
					_, scale, bend := f.bound(j, z[j])
					return fmt.Errorf("%w at %s: along %s it is %.5g, and the log density changes at %.5g",
						ErrGradient, f.spell(f.point(z)), f.name(j), (claimed-bend)/scale, (slope-bend)/scale)
				}
				break
			}
		}
	}
	return nil
}

func (f *field) differences(ctx context.Context, z []float64, j int, steps []float64) ([]float64, error) {
	moved := slices.Repeat(z, 2*len(steps))
	for k, h := range steps {
		moved[2*k*f.Dim+j] += h
		moved[(2*k+1)*f.Dim+j] -= h
	}
	logp, _, err := f.evaluate(ctx, moved, false)
	slopes := make([]float64, len(steps))
	for k := 0; k < len(steps) && err == nil; k++ {
		slopes[k] = (logp[2*k] - logp[2*k+1]) / portable.Mul(2, steps[k])
	}
	return slopes, err
}
