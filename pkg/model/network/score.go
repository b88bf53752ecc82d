package network

import (
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/mlp"
	"github.com/ebb-sampler/ebb/internal/portable"
)

// Score implements [diffusion.ScoreField] for a model of points. A table's model
// has no Euclidean score, and stores NaN.
func (m *Model) Score(dst, x []float64, sigma float64) { m.score(dst, x, nil, sigma) }

// ScoreDerivative implements [diffusion.ScoreField], with the limit of [Model.Score].
func (m *Model) ScoreDerivative(dst, x, v []float64, sigma float64) { m.score(dst, x, v, sigma) }

// score stores the score in dst, or its derivative along v if that is not nil.
func (m *Model) score(dst, x, v []float64, sigma float64) {
	h, ok := m.head.(*pointsHead)
	if !ok {
		for k := range dst {
			dst[k] = math.NaN()
		}
		return
	}
	s := scorer{pointsHead: h, net: m.packed(), guess: newGuess(h), slope: newGuess(h)}
	s.guess.setLevel(sigma)
	level := make([]float32, levelFeatures)
	h.levels().features(level, portable.Log(sigma))
	s.net.SetContext(&s.activations, level)
	dim := len(h.variance)
	for from := 0; from < len(x); from += mlp.BlockRows * dim {
		end := min(from+mlp.BlockRows*dim, len(x))
		if v == nil {
			s.block(dst[from:end], x[from:end], nil)
		} else {
			s.block(dst[from:end], x[from:end], v[from:end])
		}
	}
	for row := range slices.Chunk(dst, dim) {
		h.rotation.turnBack(row)
	}
}

// A scorer finds doubt·F/σ − pull for turned rows, in the terms of a [guess].
type scorer struct {
	*pointsHead
	net          *mlp.Perceptron
	activations  mlp.Activations
	guess, slope *guess

	inputs, tangents       kernel.Matrix
	slopes                 []kernel.Matrix
	row, gains, crossGains []float64
}

// block stores the turned score of the rows x, or its derivative along v.
func (s *scorer) block(dst, x, v []float64) {
	dim := len(s.variance)
	s.inputs.Resize(len(x)/dim, s.net.Inputs)
	s.tangents.Resize(len(v)/dim, s.net.Inputs)
	s.gains, s.crossGains = s.gains[:0], s.crossGains[:0]
	for i := range s.inputs.Rows {
		own := s.guess
		s.guess.read(s.turned(x[i*dim:][:dim]))
		s.guess.features(s.inputs.Row(i))
		if v != nil {
			own, s.crossGains = s.slope, append(s.crossGains, s.guess.doubt...)
			s.guess.differentiate(s.slope, s.turned(v[i*dim:][:dim]))
			s.slope.ends(s.tangents.Row(i))
			s.waves.tangent(s.tangents.Row(i), s.inputs.Row(i), dim, s.guess.heights, s.slope.heights)
		}
		s.gains = append(s.gains, own.doubt...)
		for j, pull := range own.pull {
			dst[i*dim+j] = -pull
		}
	}
	add := func(gains []float64, outputs kernel.Matrix) {
		for k, gain := range gains {
			dst[k] += gain * float64(outputs.Data[k]) / s.guess.sigma
		}
	}
	if v != nil && s.slopes == nil {
		s.slopes = make([]kernel.Matrix, s.net.Depth)
	}
	add(s.gains, s.net.Forward(&s.activations, s.inputs, s.slopes))
	if v != nil {
		add(s.crossGains, s.net.Tangent(&s.activations, s.tangents, s.slopes))
	}
}

func (s *scorer) turned(row []float64) []float64 {
	s.row = append(s.row[:0], row...)
	s.rotation.turn(s.row)
	return s.row
}

// ScoreLipschitz implements [diffusion.LipschitzField], from upper bounds on the
// spectral norms of the weights. It is +Inf for a table's model and for several
// groups, between which the score can turn ever more sharply.
func (m *Model) ScoreLipschitz(sigma float64) float64 {
	h, ok := m.head.(*pointsHead)
	if !ok || len(h.groups) > 1 {
		return math.Inf(1)
	}
	leastIn, mostIn, mostGain := math.Inf(1), 0.0, 0.0
	for _, variance := range h.groups[0].variance {
		in, _, out := factors(variance, sigma)
		leastIn, mostIn, mostGain = min(leastIn, in), max(mostIn, in), max(mostGain, out/(sigma*sigma))
	}
	return float64(mostGain*mostIn*h.waves.lipschitz()*m.lipschitz()) - float64(leastIn*leastIn)
}
