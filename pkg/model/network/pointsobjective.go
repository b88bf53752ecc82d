package network

import (
	"math/rand/v2"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/vector"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// A pointsObjective is denoising score matching: least squares for F.
type pointsObjective struct {
	rows    diffusion.Batch // turned
	scales  [][]float64
	span    levels
	guess   *guess
	noisy   []float64
	targets kernel.Matrix
}

func newPointsObjective(h *pointsHead, rows diffusion.Batch) *pointsObjective {
	return &pointsObjective{
		rows: rows, scales: h.scales(), span: h.levels(),
		guess: newGuess(h), noisy: make([]float64, rows.Dim),
	}
}

// drawLevel favours the levels somewhat under the scale of some column in some
// group, and covers all. It must not look at the row, or the level would tell of it.
func (p *pointsObjective) drawLevel(u float64, random *rand.Rand) float64 {
	if random.IntN(8) == 0 {
		return p.span.logMin + float64(u*(p.span.logMax-p.span.logMin))
	}
	scales := p.scales[random.IntN(len(p.scales))]
	below, width := 1.0, 0.7
	if p.guess.waves > 0 && random.IntN(3) > 0 {
		below, width = 3.9, 0.8 // where sharp edges are learnt
	}
	return p.span.clamp(logistic(u, scales[random.IntN(len(scales))]-below, width))
}

func (p *pointsObjective) corrupt(inputs kernel.Matrix, q *noisedRows) {
	const leastDoubt = 1e-6 // a column that is certain has nothing to learn
	g := p.guess
	p.targets.Resize(inputs.Rows, p.rows.Dim)
	for i, row := range q.rows {
		sigma, clean, target := float64(q.sigma[i]), p.rows.Row(int(row)), p.targets.Row(i)
		for j, z := range q.noise.Row(i) {
			p.noisy[j] = float64(clean[j]) + float64(sigma*float64(z))
		}
		g.setLevel(sigma)
		g.read(p.noisy)
		g.features(inputs.Row(i))
		for j, v := range clean {
			target[j] = float32((float64(v) - g.mean[j]) / (sigma * max(g.doubt[j], leastDoubt)))
		}
	}
}

func (p *pointsObjective) Gradient(dst, outputs kernel.Matrix) {
	vector.AddScaled(vector.Flat(dst), vector.Flat(outputs), -1, vector.Flat(p.targets))
}

func (p *pointsObjective) Loss(outputs kernel.Matrix) float64 {
	sum := 0.0
	for k, target := range vector.Flat(p.targets) {
		d := float64(outputs.Data[k] - target)
		sum += float64(d * d / 2)
	}
	return sum
}
