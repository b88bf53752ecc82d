package network

import (
	"math/rand/v2"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/mlp"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/internal/vector"
)

// A denoising objective is the part of score matching that depends on the kind of rows.
type denoising interface {
	// drawLevel returns the log σ at the quantile u of the levels to train on.
	drawLevel(u float64, random *rand.Rand) float64
	// corrupt stores the perceptron's inputs for the noised rows. It may change q.noise.
	corrupt(inputs kernel.Matrix, q *noisedRows)
	Loss(outputs kernel.Matrix) float64
	Gradient(dst, outputs kernel.Matrix)
}

// noisedRows are a block of rows with the noise to add to them.
type noisedRows struct {
	rows  []int32
	sigma []float32
	noise kernel.Matrix // standard normal
}

// scoreMatching is the [mlp.Objective] that draws a noise level and noise for each row.
type scoreMatching struct {
	denoising
	noisedRows
	span levels
	dim  int
}

func newScoreMatching(d denoising, h head, dim int) *scoreMatching {
	return &scoreMatching{denoising: d, span: h.levels(), dim: dim}
}

func (s *scoreMatching) Inputs(dst kernel.Matrix, b mlp.Block) {
	n, own := len(b.Rows), dst.Cols-levelFeatures
	s.rows = b.Rows
	s.noise.Resize(n, s.dim)
	kernel.Normal(vector.Flat(s.noise), s.dim, b.Key, uint64(b.Place))
	vector.Resize(&s.sigma, n)
	for i := range n {
		// Each block has one row in each of n equal strata of the levels.
		u := (float64(i) + float64(b.Random.Float64())) / float64(n)
		logSigma := s.drawLevel(u, b.Random)
		s.sigma[i] = float32(portable.Exp(logSigma))
		s.span.features(dst.Row(i)[own:], logSigma)
	}
	s.corrupt(dst.Columns(0, own), &s.noisedRows)
}
