package solver

import (
	"context"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/portable"
)

// sizes returns the size of the feature that each finished row is in, as a share of
// the widest features'. It is 1 for a row within a few times of those.
//
// The denoiser follows a small move of a row until the noise is as wide as its
// feature. The normals give the moves.
func (f *fitter) sizes(ctx context.Context, x, normals []float32) ([]float64, error) {
	const follows, alike = 0.2, 9
	dim, ladder := f.info.Dim, f.ladder()
	sizes, moved := make([]float64, len(x)/dim), make([]float32, len(x))
	for _, sigma := range ladder {
		for k, v := range x {
			moved[k] = v + float32(math.Copysign(sigma/2, float64(normals[len(x)-1-k])))
		}
		before, err := f.denoise(ctx, x, sigma)
		if err != nil {
			return nil, err
		}
		after, err := f.denoise(ctx, moved, sigma)
		if err != nil {
			return nil, err
		}
		for i, size := range sizes {
			gain := separation(after[i*dim:][:dim], before[i*dim:][:dim]) / (sigma / 2 * math.Sqrt(float64(dim)))
			if size == 0 && (gain < follows || sigma == ladder[len(ladder)-1]) {
				sizes[i] = sigma
			}
		}
	}
	widest := slices.Max(sizes)
	for i, size := range sizes {
		sizes[i] = min(1, alike*size/widest)
	}
	return sizes, nil
}

// magnify rewrites each row's error in the size of its feature, so that every scale
// weighs alike. Beyond that size it grows by its logarithm, or a row that left a narrow
// feature would outweigh all others.
func (r *refinement) magnify(x []float32) {
	dim := r.info.Dim
	for i, size := range r.sizes {
		row, target := x[i*dim:][:dim], r.target[i*dim:][:dim]
		d := max(separation(row, target), 1e-30)
		gain := portable.Log1p(d/size) / d
		for j, v := range target {
			row[j] = v + float32(gain*(float64(row[j])-float64(v)))
		}
	}
}
