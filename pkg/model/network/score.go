package network

import (
	"math"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/mlp"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/internal/vector"
)

// Score implements [diffusion.ScoreField] for a model of points. A table's model
// has no Euclidean score, and stores NaN.
func (m *Model) Score(dst, x []float64, sigma float64) { m.score(dst, x, nil, sigma) }

// ScoreDerivative implements [diffusion.ScoreField], with the limit of [Model.Score].
func (m *Model) ScoreDerivative(dst, x, v []float64, sigma float64) { m.score(dst, x, v, sigma) }

// score stores −in²·x + out/σ²·F(in·x) in dst, or its derivative along v if that
// is not nil.
func (m *Model) score(dst, x, v []float64, sigma float64) {
	h, ok := m.head.(*pointsHead)
	if !ok {
		for k := range dst {
			dst[k] = math.NaN()
		}
		return
	}
	net, dim := m.packed(), len(h.variance)
	in, gain := h.scoreFactors(sigma)
	var a mlp.Activations
	var inputs kernel.Matrix
	read := func(values []float64) kernel.Matrix {
		inputs.Resize(len(values)/dim, dim)
		for k, value := range values {
			inputs.Data[k] = float32(in[k%dim] * value)
		}
		return inputs
	}
	var slopes []kernel.Matrix
	if v != nil {
		slopes = make([]kernel.Matrix, net.Depth)
	}
	level := make([]float32, levelFeatures)
	h.levels().features(level, portable.Log(sigma))
	net.SetContext(&a, level)
	for from := 0; from < len(x); from += mlp.BlockRows * dim {
		end := min(from+mlp.BlockRows*dim, len(x))
		linear := x[from:end]
		outputs := net.Forward(&a, read(linear), slopes)
		if v != nil {
			linear = v[from:end]
			outputs = net.Tangent(&a, read(linear), slopes)
		}
		for k, f := range vector.Flat(outputs) {
			j := k % dim
			dst[from+k] = float64(gain[j]*float64(f)) - float64(in[j]*in[j]*linear[k])
		}
	}
}

// scoreFactors returns in and out/σ² for each column.
func (h *pointsHead) scoreFactors(sigma float64) (in, gain []float64) {
	in, gain = make([]float64, len(h.variance)), make([]float64, len(h.variance))
	for j, variance := range h.variance {
		in[j], _, gain[j] = factors(variance, sigma)
		gain[j] /= sigma * sigma
	}
	return in, gain
}

// ScoreLipschitz implements [diffusion.LipschitzField], from upper bounds on the
// spectral norms of the weights. It is +Inf for a table's model.
func (m *Model) ScoreLipschitz(sigma float64) float64 {
	h, ok := m.head.(*pointsHead)
	if !ok {
		return math.Inf(1)
	}
	in, gain := h.scoreFactors(sigma)
	leastIn, mostIn, mostGain := math.Inf(1), 0.0, 0.0
	for j := range in {
		leastIn, mostIn, mostGain = min(leastIn, in[j]), max(mostIn, in[j]), max(mostGain, gain[j])
	}
	return float64(mostGain*mostIn*m.lipschitz()) - float64(leastIn*leastIn)
}
