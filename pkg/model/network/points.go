package network

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/mlp"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/internal/vector"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// maxCovarianceDim is the most dimensions for which a model keeps a covariance.
const maxCovarianceDim = 128

// A pointsHead makes a denoiser of centred points from the perceptron F:
//
//	D(x) = skip·x + out·F(in·x)
//
// Each column has its own three factors, so F sees unit scales whatever the
// columns' are, while the noise stays the same in every direction.
type pointsHead struct {
	variance, covariance []float64
}

// factors returns those of Karras et al. (2022) for a column with a variance.
func factors(variance, sigma float64) (in, skip, out float64) {
	const tiny = 1e-60 // a constant column at σ = 0 stays finite
	total := variance + float64(sigma*sigma) + tiny
	in = 1 / math.Sqrt(total)
	return in, variance / total, sigma * math.Sqrt(variance) * in
}

func fitPointsHead(x diffusion.Batch) *pointsHead {
	h := &pointsHead{variance: make([]float64, x.Dim)}
	for i := range x.Rows {
		for j, v := range x.Row(i) {
			h.variance[j] += float64(v) * float64(v) / float64(x.Rows)
		}
	}
	if x.Dim > maxCovarianceDim {
		return h
	}
	h.covariance = make([]float64, x.Dim*x.Dim)
	var sum kernel.Matrix
	const run = 1024 // rows summed in float32
	for i := 0; i < x.Rows; i += run {
		rows := kernel.Dense(x.Data, x.Rows, x.Dim).Slice(i, min(i+run, x.Rows))
		for k, v := range vector.Flat(vector.TransposeTimes(&sum, rows, rows)) {
			h.covariance[k] += float64(v) / float64(x.Rows)
		}
	}
	return h
}

func (h *pointsHead) shape(width, depth int) mlp.Shape {
	return mlp.Shape{Inputs: len(h.variance), Context: levelFeatures, Width: width, Depth: depth, Outputs: len(h.variance)}
}

// logScales returns the logarithms of the deviations of the columns that vary.
func (h *pointsHead) logScales() []float64 {
	var scales []float64
	for _, v := range h.variance {
		if v > 0 {
			scales = append(scales, float64(portable.Log(max(v, 1e-30))/2))
		}
	}
	if scales == nil {
		return []float64{0}
	}
	return scales
}

func (h *pointsHead) levels() levels {
	scales := h.logScales()
	return newLevels(0.002*portable.Exp(slices.Min(scales)), 40*portable.Exp(slices.Max(scales)))
}

func (h *pointsHead) describe(info *diffusion.Info) {
	info.Mean, info.Variance, info.Covariance = make([]float64, info.Dim), h.variance, h.covariance
}

func (h *pointsHead) newPass() pass {
	n := len(h.variance) * max(1, 256/len(h.variance))
	return &pointsPass{h, make([]float32, n), make([]float32, n), make([]float32, n), make([]float32, n)}
}

// A pointsPass repeats the factors of a narrow row, so that they fill vectors.
type pointsPass struct {
	*pointsHead
	in, skip, out, scratch []float32
}

func (p *pointsPass) setLevel(sigma float64) {
	for j, v := range p.variance {
		in, skip, out := factors(v, sigma)
		for k := j; k < len(p.in); k += len(p.variance) {
			p.in[k], p.skip[k], p.out[k] = float32(in), float32(skip), float32(out)
		}
	}
}

func (p *pointsPass) read(inputs kernel.Matrix, x diffusion.Batch) {
	for at := 0; at < len(x.Data); at += len(p.in) {
		n := min(len(p.in), len(x.Data)-at)
		kernel.Mul(inputs.Data[at:][:n], x.Data[at:][:n], p.in[:n])
	}
}

func (p *pointsPass) answer(dst, x diffusion.Batch, outputs kernel.Matrix) {
	for at := 0; at < len(x.Data); at += len(p.in) {
		n := min(len(p.in), len(x.Data)-at)
		d, learnt := dst.Data[at:][:n], p.scratch[:n]
		kernel.Mul(learnt, outputs.Data[at:][:n], p.out[:n])
		kernel.Mul(d, x.Data[at:][:n], p.skip[:n])
		kernel.Add(d, d, learnt)
	}
}

// A pointsObjective is denoising score matching: least squares for F.
type pointsObjective struct {
	*pointsHead
	rows    diffusion.Batch
	scales  []float64
	span    levels
	targets kernel.Matrix

	inverseScales []float64 // of each column; 0 for a constant
}

func newPointsObjective(h *pointsHead, rows diffusion.Batch) *pointsObjective {
	p := &pointsObjective{pointsHead: h, rows: rows, scales: h.logScales(), span: h.levels(), inverseScales: make([]float64, rows.Dim)}
	for j, v := range h.variance {
		if v > 0 {
			p.inverseScales[j] = 1 / math.Sqrt(v)
		}
	}
	return p
}

// drawLevel favours the levels around some column's scale, and covers all.
func (p *pointsObjective) drawLevel(u float64, random *rand.Rand) float64 {
	if random.IntN(8) == 0 {
		return p.span.logMin + float64(u*(p.span.logMax-p.span.logMin))
	}
	return p.span.clamp(logistic(u, p.scales[random.IntN(len(p.scales))]-1, 0.7))
}

func (p *pointsObjective) corrupt(inputs kernel.Matrix, q *noisedRows) {
	p.targets.Resize(inputs.Rows, p.rows.Dim)
	for i, row := range q.rows {
		sigma, noise := float64(q.sigma[i]), q.noise.Row(i)
		input, target := inputs.Row(i), p.targets.Row(i)
		for j, v := range p.rows.Row(int(row)) {
			// These are in·x and (clean − skip·x)/out, with the factors multiplied out.
			clean, z, variance := float64(v), float64(noise[j]), p.variance[j]
			in := 1 / math.Sqrt(variance+float64(sigma*sigma))
			input[j] = float32(in * (clean + float64(sigma*z)))
			target[j] = float32(in * p.inverseScales[j] * (float64(sigma*clean) - float64(variance*z)))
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
