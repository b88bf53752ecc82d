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
	// int16Share is the most of the model's own error that int16 may add, as the default.
	int16Share = 0.02

	trialRows, trialSteps = 48, 12
)

func newInt16Denoiser(m *Model) *denoiser {
	d := newDenoiser(m)
	d.net = m.packedInt16()
	return d
}

// DefaultPrecision implements [model.Approximable]. It is "int16" if that is
// faster and gives the same samples in a short trial, and else "float32". The
// answer depends on the model alone.
func (m *Model) DefaultPrecision() string {
	if m.weights.Depth > 1 && m.weights.Width >= leastInt16Width && m.int16Error() <= int16Share*m.leastError() {
		return "int16"
	}
	return "float32"
}

// int16Error returns how far int16 moves a sample on average, for each coordinate. It compares
// the perceptron's inputs, which are in the deviations of each row's own group and column.
func (m *Model) int16Error() (mean float64) {
	want, exactErr := m.trialInputs(newDenoiser(m))
	got, roundedErr := m.trialInputs(newInt16Denoiser(m))
	if exactErr != nil || roundedErr != nil {
		return math.Inf(1)
	}
	vector.AddScaled(got.Data, got.Data, -1, want.Data)
	dim := min(m.codec.Dim(), got.Cols)
	for i := range trialRows {
		moved := got.Row(i)[:dim]
		mean += math.Sqrt(vector.Dot(moved, moved)/float64(dim)) / trialRows
	}
	return mean
}

// trialInputs samples the trial rows by Euler's method, and returns the perceptron's inputs for them.
func (m *Model) trialInputs(d *denoiser) (kernel.Matrix, error) {
	x, estimate := diffusion.NewBatch(trialRows, d.dim), diffusion.NewBatch(trialRows, d.dim)
	sigma, ratio := d.levels.max, portable.Exp((d.levels.logMin-d.levels.logMax)/trialSteps)
	kernel.Normal(x.Data, d.dim, kernel.Key{Purpose: kernel.Probe}, 0)
	vector.Scale(x.Data, float32(sigma))
	for range trialSteps {
		if err := d.Denoise(context.Background(), estimate, x, sigma); err != nil {
			return kernel.Matrix{}, err
		}
		kernel.Combine(x.Data, vector.Term(float32(ratio), x.Data), vector.Term(float32(1-ratio), estimate.Data))
		sigma *= ratio
	}
	p, inputs := m.head.newPass(), kernel.NewMatrix(trialRows, d.net.Inputs)
	p.setLevel(sigma)
	p.read(inputs, x)
	return inputs, nil
}
