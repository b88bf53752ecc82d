package main

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/model/mixture"
)

// A problem is 25 unit normals on a grid, and y = a·x + s·Z for one draw x from them.
type problem struct {
	mixture.Parameters
	a    []float64
	y, s float64
}

func normals(random *rand.Rand, n int) []float64 {
	z := make([]float64, n)
	for j := range z {
		z[j] = random.NormFloat64()
	}
	return z
}

func newProblem(random *rand.Rand, dim int) *problem {
	p := &problem{a: normals(random, dim), s: random.Float64()}
	for k := range 25 {
		p.Means = append(p.Means, slices.Repeat([]float64{float64(8 * (k/5 - 2)), float64(8 * (k%5 - 2))}, dim/2))
		p.Variances, p.Weights = append(p.Variances, 1), append(p.Weights, random.Float64())
	}
	x := normals(random, dim)
	floats.Add(x, p.Means[int(distuv.NewCategorical(p.Weights, random).Rand())])
	p.y = floats.Dot(p.a, x) + p.s*random.NormFloat64()
	return p
}

// exact draws from the posterior, by a formula that shares no code with Ebb's.
func (p *problem) exact(random *rand.Rand, n int) (rows [][]float64) {
	squares := floats.Dot(p.a, p.a)
	variance, weights := squares+p.s*p.s, slices.Clone(p.Weights)
	for k, mean := range p.Means {
		weights[k] *= math.Exp(-math.Pow(p.y-floats.Dot(p.a, mean), 2) / (2 * variance))
	}
	components := distuv.NewCategorical(weights, random)
	for range n {
		mean, x := p.Means[int(components.Rand())], normals(random, len(p.a))
		floats.AddScaled(x, (p.y-floats.Dot(p.a, mean))/variance+(p.s/math.Sqrt(variance)-1)*floats.Dot(p.a, x)/squares, p.a)
		floats.Add(x, mean)
		rows = append(rows, x)
	}
	return rows
}

// blackBox returns the mixture as a denoiser in the user's units. It states no moments and no cost.
func (p *problem) blackBox() (model.Served, error) {
	m, err := mixture.New(p.Parameters)
	if err != nil {
		return nil, err
	}
	inner, err := m.Open(model.Options{})
	const piece = 64 // rows
	scale, shifts := float32(m.Info().Scale), slices.Repeat(portable.AppendAs[float32](nil, m.Info().Shift...), piece)
	denoise := func(ctx context.Context, dst, x diffusion.Batch, sigma float64) error {
		room := diffusion.NewBatch(piece, x.Dim)
		for i := 0; i < x.Rows; i += piece {
			n := min(piece, x.Rows-i)
			scaled, out, shift := room.Slice(0, n), dst.Slice(i, i+n), shifts[:n*x.Dim]
			kernel.Combine(scaled.Data, kernel.Term{A: 1 / scale, X: x.Slice(i, i+n).Data}, kernel.Term{A: -1 / scale, X: shift})
			if err := inner.Denoise(ctx, out, scaled, sigma/float64(scale)); err != nil {
				return err
			}
			kernel.Combine(out.Data, kernel.Term{A: scale, X: out.Data}, kernel.Term{A: 1, X: shift})
		}
		return nil
	}
	info := diffusion.Info{Dim: len(p.a), SigmaMin: 0.01, SigmaMax: 1000}
	return model.FromDenoiser("grid", "1", info, diffusion.DenoiserFunc(denoise)), err
}

// sliced returns the root mean square, over random directions, of the W₂ between two samples of one size.
func sliced(random *rand.Rand, a, b [][]float64) float64 {
	const directions = 200
	sum := 0.0
	for range directions {
		v := normals(random, len(a[0]))
		along := func(rows [][]float64) (values []float64) {
			for _, row := range rows {
				values = append(values, floats.Dot(v, row))
			}
			slices.Sort(values)
			return values
		}
		sum += math.Pow(floats.Distance(along(a), along(b), 2), 2) / floats.Dot(v, v)
	}
	return math.Sqrt(sum / float64(directions*len(a)))
}
