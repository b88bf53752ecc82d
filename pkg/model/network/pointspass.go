package network

import (
	"math"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/internal/vector"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// hugeLevel hides any row, and has a finite square.
const hugeLevel = 1e60

// A groupsPass makes a guess for each row.
type groupsPass struct {
	guess     *guess
	row       []float64
	mean, out []float32 // of the last block
}

func (p *groupsPass) setLevel(sigma float64) { p.guess.setLevel(min(sigma, hugeLevel)) }

func (p *groupsPass) read(inputs kernel.Matrix, x diffusion.Batch) {
	g := p.guess
	p.mean, p.out = p.mean[:0], p.out[:0]
	for i := range x.Rows {
		p.row = portable.AppendAs(p.row[:0], x.Row(i)...)
		g.read(p.row)
		g.features(inputs.Row(i))
		for j, mean := range g.mean {
			p.mean, p.out = append(p.mean, float32(mean)), append(p.out, float32(g.sigma*g.doubt[j]))
		}
	}
}

func (p *groupsPass) answer(dst, _ diffusion.Batch, outputs kernel.Matrix) {
	kernel.Mul(p.out, p.out, vector.Flat(outputs))
	kernel.Add(dst.Data, p.mean, p.out)
}

// A oneGroupPass is the same for a single group, whose guess is a factor for each column:
//
//	D(x) = skip·x + out·F(in·x)
//
// It repeats the factors of a narrow row, so that they fill vectors.
type oneGroupPass struct {
	group
	heights                []float64
	waves                  waves
	in, skip, out, scratch []float32
	columns                kernel.Matrix
}

func newOneGroupPass(g group, w waves) *oneGroupPass {
	dim := len(g.variance)
	n := dim * max(1, 256/dim)
	return &oneGroupPass{
		group: g, heights: make([]float64, dim*int(w)), waves: w,
		in: make([]float32, n), skip: make([]float32, n), out: make([]float32, n), scratch: make([]float32, n),
	}
}

// factors returns those of Karras et al. (2022) for a column with a variance.
func factors(variance, sigma float64) (in, skip, out float64) {
	total := variance + float64(sigma*sigma) + tinyVariance
	in = 1 / math.Sqrt(total)
	return in, variance / total, sigma * math.Sqrt(variance) * in
}

func (p *oneGroupPass) setLevel(sigma float64) {
	p.waves.fade(p.heights, p.group, min(sigma, hugeLevel))
	for j, v := range p.variance {
		in, skip, out := factors(v, sigma)
		for k := j; k < len(p.in); k += len(p.variance) {
			p.in[k], p.skip[k], p.out[k] = float32(in), float32(skip), float32(out)
		}
	}
}

func (p *oneGroupPass) read(inputs kernel.Matrix, x diffusion.Batch) {
	if p.waves > 0 {
		p.columns.Resize(inputs.Cols, x.Rows)
		kernel.Transpose(p.columns.Slice(0, x.Dim), kernel.Dense(x.Data, x.Rows, x.Dim))
		for j, in := range p.in[:x.Dim] {
			vector.Scale(p.columns.Row(j), in)
		}
		p.waves.expandColumns(p.columns, x.Dim, p.heights)
		kernel.Transpose(inputs, p.columns)
		return
	}
	for at := 0; at < len(x.Data); at += len(p.in) {
		n := min(len(p.in), len(x.Data)-at)
		kernel.Mul(inputs.Data[at:][:n], x.Data[at:][:n], p.in[:n])
	}
}

func (p *oneGroupPass) answer(dst, x diffusion.Batch, outputs kernel.Matrix) {
	for at := 0; at < len(x.Data); at += len(p.in) {
		n := min(len(p.in), len(x.Data)-at)
		d, learnt := dst.Data[at:][:n], p.scratch[:n]
		kernel.Mul(learnt, outputs.Data[at:][:n], p.out[:n])
		kernel.Mul(d, x.Data[at:][:n], p.skip[:n])
		kernel.Add(d, d, learnt)
	}
}
