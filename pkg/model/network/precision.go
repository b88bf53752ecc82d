package network

import (
	"context"
	"math"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/internal/vector"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

const (
	// leastInt16Width is where integer products start to repay the rounding of their inputs.
	leastInt16Width = 64
	// int16Tolerance is the largest error on the trial rows at which int16 is the
	// default. It leaves room for other rows to stay under 1e-3.
	int16Tolerance = 6e-4

	trialRows, trialLevels = 48, 12
)

func newInt16Denoiser(m *Model) *denoiser {
	d := newDenoiser(m)
	d.net = m.packedInt16()
	return d
}

// DefaultPrecision implements [model.Approximable]. It is "int16" if that is
// faster and predicts the same noise in a short trial, and else "float32". The
// answer depends on the model alone.
func (m *Model) DefaultPrecision() string {
	if m.weights.Depth > 1 && m.weights.Width >= leastInt16Width && m.int16Error(trialRows, trialLevels) <= int16Tolerance {
		return "int16"
	}
	return "float32"
}

// int16Error returns the relative error of the predicted noise at the worst of
// some levels. Its rows are the model's own: each level's estimate, noised to the next.
func (m *Model) int16Error(rows, levels int) (worst float64) {
	exact, rounded, span := newDenoiser(m), newInt16Denoiser(m), m.head.levels()
	dim := m.codec.Dim()
	x, want, got := diffusion.NewBatch(rows, dim), diffusion.NewBatch(rows, dim), diffusion.NewBatch(rows, dim)
	for i := range levels {
		sigma := portable.Exp(span.logMax + float64(i)*(span.logMin-span.logMax)/float64(levels-1))
		kernel.Normal(x.Data, dim, kernel.Key{Purpose: kernel.Step, Step: uint32(i)}, 0)
		vector.AddScaled(x.Data, want.Data, float32(sigma), x.Data)
		if exact.Denoise(context.Background(), want, x, sigma) != nil || rounded.Denoise(context.Background(), got, x, sigma) != nil {
			return math.Inf(1)
		}
		worst = max(worst, noiseError(x.Data, got.Data, want.Data))
	}
	return worst
}

// noiseError compares the noise that two estimates find in x. It overwrites x and got.
func noiseError(x, got, want []float32) float64 {
	vector.AddScaled(got, got, -1, want)
	vector.AddScaled(x, x, -1, want)
	return math.Sqrt(vector.Dot(got, got) / vector.Dot(x, x))
}
