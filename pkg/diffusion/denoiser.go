// Package diffusion holds the mathematics that models and solvers share.
//
// Every Gaussian forward process is x_t = α(t)·(x₀ + σ(t)·ε), so by Tweedie's
// formula one function, a [Denoiser], serves them all.
package diffusion

import "context"

// A Denoiser estimates the clean rows behind noisy ones.
//
// It must be safe for concurrent use, and its result for a row must not depend
// on the other rows of the batch. Rows and σ are in the model's coordinates.
type Denoiser interface {
	// Denoise stores E[x₀ | x₀ + σε = x] in dst, for each row of x.
	// The two batches have the same shape and do not overlap.
	Denoise(ctx context.Context, dst, x Batch, sigma float64) error
}

// DenoiserFunc makes a function a [Denoiser].
type DenoiserFunc func(ctx context.Context, dst, x Batch, sigma float64) error

// Denoise calls f.
func (f DenoiserFunc) Denoise(ctx context.Context, dst, x Batch, sigma float64) error {
	return f(ctx, dst, x, sigma)
}
