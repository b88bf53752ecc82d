// Package spin has two model kinds over spins x in {−1, +1}ⁿ, both with a law
// proportional to exp(β·xᵀAx/2) for a symmetric matrix A:
//
//   - sk is the Sherrington–Kirkpatrick measure. A has independent entries of mean
//     0 and variance 1/n, and β < 1 (El Alaoui, Montanari and Sellke 2022).
//   - spiked is the posterior of θ in {−1, +1}ⁿ given A = (β/n)θθᵀ + W, where W is
//     such a matrix and β > 1 (Montanari and Wu 2023).
//
// They are sampled by stochastic localization, with approximate message passing
// (AMP) as the denoiser. On other matrices AMP is wrong without showing it, so
// those are refused. The diagonal does not change the law, and is ignored.
//
// A spec names a file, or asks for a random matrix:
//
//	kind: sk
//	couplings: A.npy  # "observed" for a spike; or size and seed
//	beta: 0.45
package spin

import (
	"fmt"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/pkg/codec"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
)

// maxSize is the largest number of spins.
const maxSize = 10000

// maxBeta is where a spike's noise starts to vanish in the rounding of float32.
const maxBeta = 1000

// A Model is a law on spins. It is safe for concurrent use.
type Model struct {
	kind   string
	beta   float64
	matrix kernel.Matrix // with a zero diagonal
	packed *kernel.Packed

	// rest is where AMP settles when nothing is observed: zero for sk, and one
	// of two opposite points for a spike.
	rest iterate
}

// An iterate is all that AMP needs to go on: zᵏ and mᵏ⁻¹.
type iterate struct{ field, previous []float32 }

// SK returns the Sherrington–Kirkpatrick measure of a square, row-major matrix.
func SK(couplings []float64, beta float64) (*Model, error) {
	m, err := newModel(skName, couplings, beta)
	if err != nil {
		return nil, err
	}
	if err := checkSK(m); err != nil {
		return nil, err
	}
	m.rest = iterate{make([]float32, m.size()), make([]float32, m.size())}
	return m, nil
}

// Spiked returns the posterior of the spike in a square, row-major matrix.
func Spiked(observed []float64, beta float64) (*Model, error) {
	m, err := newModel(spikedName, observed, beta)
	if err != nil {
		return nil, err
	}
	top := findSpectrum(m.packed, m.size())
	if err := checkSpiked(m.matrix, top, beta); err != nil {
		return nil, err
	}
	m.rest = newAMP(m).settle(top.vector)
	return m, nil
}

func newModel(kind string, values []float64, beta float64) (*Model, error) {
	if err := checkBeta(kind, beta); err != nil {
		return nil, err
	}
	n := int(math.Sqrt(float64(len(values))))
	if n*n != len(values) {
		return nil, fmt.Errorf("%d numbers do not make a square matrix", len(values))
	}
	matrix, err := symmetric(values, n)
	if err != nil {
		return nil, err
	}
	return &Model{kind: kind, beta: beta, matrix: matrix, packed: kernel.Pack(matrix)}, nil
}

func (m *Model) size() int { return m.matrix.Rows }

// The default sampler takes equal steps in τ = 1/σ². Beyond lastTau under 4% of
// a spin's variance is left, and rounding each spin alone loses nothing measurable.
const (
	firstTau, lastTau = 0.01, 5.0
	steps             = 100
)

// Info describes the model, and asks for the localization sampler.
func (m *Model) Info() diffusion.Info {
	n := m.size()
	info := diffusion.Info{
		Dim:      n,
		Variance: slices.Repeat([]float64{1}, n),
		SigmaMin: 1 / math.Sqrt(lastTau),
		SigmaMax: 1 / math.Sqrt(firstTau),
		Prefer:   diffusion.Preference{Solver: "ddpm", Grid: "uniform", Process: diffusion.Localization, Steps: steps},
		Spins:    true,
		Mirror:   m.kind == spikedName,
		Cost:     float64(n * (n + 64) * newEvolution(m.beta).iterations(lastTau/3)),
	}
	if n >= 256 {
		info.Batch = blockRows // fewer rows would not repay reading the matrix
	}
	return info
}

// Codec writes each spin as −1 or +1.
func (m *Model) Codec() *codec.Codec { return codec.Spins(m.size()) }

// Open returns the AMP denoiser.
func (m *Model) Open(o model.Options) (diffusion.Denoiser, error) {
	if err := o.Check("a model of kind " + m.kind); err != nil {
		return nil, err
	}
	return newAMP(m), nil
}
