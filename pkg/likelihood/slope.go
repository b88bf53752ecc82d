package likelihood

import (
	"cmp"
	"context"
	"math"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/internal/vector"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// copies returns how many rows the denoiser gets for a path: its own, and two for each direction.
func (f *Flow) copies() int { return 1 + 2*cmp.Or(f.Probes, f.info.Dim) }

// drawProbes gives a path new directions for a step, so that their errors average out along it.
func (f *Flow) drawProbes(p *path, step int) {
	if size := f.Probes * f.info.Dim; size > 0 {
		kernel.Bits(vector.Resize(&p.probes, size), size, kernel.Key{Seed: f.Seed, Purpose: kernel.Probe, Step: uint32(step)}, p.row)
	}
}

// evaluate stores the slope of each path's trial state at log σ = t, as that of a stage.
func (s *stepper) evaluate(ctx context.Context, paths []*path, stage int, t float64) error {
	if err := ctx.Err(); err != nil || len(paths) == 0 {
		return err
	}
	dim, size, sigma := s.info.Dim, s.info.Dim*s.copies(), portable.Exp(t)
	x := diffusion.Batch{Rows: len(paths) * s.copies(), Dim: dim, Data: vector.Resize(&s.in, len(paths)*size)}
	d := diffusion.Batch{Rows: x.Rows, Dim: dim, Data: vector.Resize(&s.out, len(x.Data))}
	for i, p := range paths {
		s.spread(x.Data[i*size:][:size], p, sigma)
	}
	if err := s.denoiser.Denoise(ctx, d, x, sigma); err != nil {
		return err
	}
	for i, p := range paths {
		s.slope(p, p.slopes[stage], x.Data[i*size:][:size], d.Data[i*size:][:size], sigma)
	}
	return nil
}

// farthest is the most that a coordinate may be. A trial beyond it never reaches the denoiser, where it might overflow.
const farthest = 1e12

// spread stores a path's trial row in dst, and then that row moved both ways along each direction. The move
// is small beside any feature, and large beside the rounding of the row. The farther a row is from
// the features, the sharper is the ridge between two of them.
func (s *stepper) spread(dst []float32, p *path, sigma float64) {
	dim, width, largest := s.info.Dim, s.width(sigma), 0.0
	for j, y := range p.trial[:dim] {
		v := s.mean[j] + portable.Mul(y, width)
		dst[j], largest = float32(v), max(largest, math.Abs(v))
	}
	if !(largest <= farthest) {
		clear(dst[:dim])
		p.trial[0], largest = math.NaN(), 0
	}
	for at := dim; at < len(dst); at *= 2 {
		copy(dst[at:], dst[:at])
	}
	move := float32(max(0.02/(1/s.feature(sigma)+p.score/math.Sqrt(float64(dim))), 0x1p-16*largest))
	for k := range s.copies() / 2 {
		ahead, behind := dst[(2*k+1)*dim:][:dim], dst[(2*k+2)*dim:][:dim]
		if s.Probes == 0 {
			ahead[k], behind[k] = ahead[k]+move, behind[k]-move
			continue
		}
		for j, bits := range p.probes[k*dim:][:dim] {
			signed := float32(move * float32(1-2*int(bits&1)))
			ahead[j], behind[j] = ahead[j]+signed, behind[j]-signed
		}
	}
}

// slope stores the derivative of a path's state in dst, given its spread rows x and their estimates d.
func (s *stepper) slope(p *path, dst []float64, x, d []float32, sigma float64) {
	dim, width, square := s.info.Dim, s.width(sigma), 0.0
	for j := range dim {
		noise := float64(x[j]) - float64(d[j])
		dst[j] = noise/width - portable.Mul(p.trial[j], portable.Square(sigma/width))
		square += portable.Square(noise)
	}
	p.score = math.Sqrt(square) / portable.Square(sigma)

	// The term of coordinate j in dim − tr ∂D/∂x, along direction k.
	term := func(k, j int) float64 {
		ahead, behind := (2*k+1)*dim+j, (2*k+2)*dim+j
		return 1 - (float64(d[ahead])-float64(d[behind]))/(float64(x[ahead])-float64(x[behind]))
	}
	clear(dst[dim:])
	for j := range dim {
		if s.Probes == 0 {
			dst[dim] += term(j, j)
		}
		for k := range s.Probes {
			dst[dim+k] += term(k, j)
		}
	}
}
