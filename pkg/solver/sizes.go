package solver

import (
	"context"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// featureSizes returns the size of the feature that each finished row is in, as a share of
// the widest features'. It is 1 for a row within a few times of those.
//
// The denoiser follows a small move of a row until the noise is as wide as its
// feature. The normals give the moves.
func (f *fitter) featureSizes(ctx context.Context, x, normals []float32) ([]float64, error) {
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

// columnGains returns the factors that bring the deviation of each narrow column to
// within a few times of the widest's, or nil if there is no such column.
func columnGains(info diffusion.Info) []float32 {
	const alike, most = 3, 1e3
	gains, widest := make([]float32, info.Dim), info.Spread()
	for j := range gains {
		gains[j] = float32(min(max(widest/alike/math.Sqrt(info.VarianceOf(j)), 1), most))
	}
	if slices.Max(gains) == 1 {
		return nil
	}
	return gains
}
