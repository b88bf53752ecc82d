package network

import (
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/cloud"
	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/internal/vector"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// A rotation turns the long axes of a cloud onto coordinates, where they get
// factors of their own. It is a product of Householder's reflections, so it changes
// no distance and no noise. Its zero value turns nothing.
type rotation struct {
	mirrors [][]float64 // the unit normal of each

	// A row turns to x + x·A·B, and back by the transposes.
	ahead, back [2]*kernel.Packed
}

// rotationOnto returns the rotation that takes each orthonormal axis to the free
// coordinate that is nearest to it.
func rotationOnto(axes [][]float64) rotation {
	var r rotation
	for _, axis := range axes {
		w := slices.Clone(axis)
		r.turn(w)
		nearest := 0
		for j, v := range w {
			if math.Abs(v) > math.Abs(w[nearest]) {
				nearest = j
			}
		}
		w[nearest] += math.Copysign(1, w[nearest])
		cloud.Normalise(w)
		r.mirrors = append(r.mirrors, w)
	}
	return newRotation(r.mirrors)
}

func newRotation(mirrors [][]float64) rotation {
	if len(mirrors) == 0 {
		return rotation{}
	}
	a, b := kernel.NewMatrix(len(mirrors), len(mirrors[0])), kernel.NewMatrix(len(mirrors), len(mirrors[0]))
	for k, w := range mirrors {
		before := slices.Clone(w)
		rotation{mirrors: mirrors[:k]}.turnBack(before)
		for j := range w {
			a.Row(k)[j], b.Row(k)[j] = float32(-2*before[j]), float32(w[j])
		}
	}
	r := rotation{mirrors, [2]*kernel.Packed{{}, kernel.Pack(b)}, [2]*kernel.Packed{{}, kernel.Pack(a)}}
	r.ahead[0].SetTransposed(a)
	r.back[0].SetTransposed(b)
	return r
}

func (r rotation) turn(x []float64) {
	for _, w := range r.mirrors {
		portable.AddScaled(x, -2*portable.Dot(x, w), w)
	}
}

func (r rotation) turnBack(x []float64) {
	for _, w := range slices.Backward(r.mirrors) {
		portable.AddScaled(x, -2*portable.Dot(x, w), w)
	}
}

// A rotatedPass runs a pass on turned rows.
type rotatedPass struct {
	pass
	rotation
	turned, clean, along kernel.Matrix
}

func (p *rotatedPass) read(inputs kernel.Matrix, x diffusion.Batch) {
	p.turned.Resize(x.Rows, x.Dim)
	p.apply(p.turned, kernel.Dense(x.Data, x.Rows, x.Dim), p.ahead)
	p.pass.read(inputs, batchOf(p.turned))
}

func (p *rotatedPass) answer(dst, x diffusion.Batch, outputs kernel.Matrix) {
	p.clean.Resize(x.Rows, x.Dim)
	p.pass.answer(batchOf(p.clean), batchOf(p.turned), outputs)
	p.apply(kernel.Dense(dst.Data, x.Rows, x.Dim), p.clean, p.back)
}

func (p *rotatedPass) apply(dst, x kernel.Matrix, factors [2]*kernel.Packed) {
	p.along.Resize(x.Rows, len(p.mirrors))
	kernel.Product(p.along, x, factors[0], kernel.Fused{})
	kernel.Product(dst, p.along, factors[1], kernel.Fused{Start: x})
}

func batchOf(m kernel.Matrix) diffusion.Batch {
	return diffusion.Batch{Rows: m.Rows, Dim: m.Cols, Data: vector.Flat(m)}
}
