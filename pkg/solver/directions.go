package solver

import (
	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// directions are those in which the rows of a group are observed. With V their matrix,
// a particle's values in them are a row of a matrix that is width wide.
type directions struct {
	of    []*diffusion.Evidence // each row
	width int

	axes, turned *kernel.Packed // V and Vᵀ, unless the directions are coordinates
}

func newDirections(e *diffusion.Evidence, rows, dim int) directions {
	v := directions{of: make([]*diffusion.Evidence, rows), width: dim}
	for i := range v.of {
		if v.of[i] = e; e == nil {
			v.of[i] = new(diffusion.Evidence)
		}
	}
	if e != nil {
		v.width = len(e.Values)
	}
	if e != nil && len(e.Axes) > 0 {
		axes := kernel.Dense(portable.AppendAs[float32](nil, e.Axes...), v.width, dim)
		v.axes, v.turned = kernel.Pack(axes), new(kernel.Packed)
		v.turned.SetTransposed(axes)
	}
	return v
}

// project stores V·x in dst, for each particle of x. A row has n of them.
func (v *directions) project(dst []float32, x kernel.Matrix, n int) {
	if v.axes != nil {
		kernel.Product(kernel.Dense(dst, x.Rows, v.width), x, v.turned, kernel.Fused{})
		return
	}
	for p := range x.Rows {
		to, from := dst[p*v.width:], x.Row(p)
		for j, column := range v.of[p/n].Columns {
			to[j] = from[column]
		}
	}
}

// lift adds Vᵀ·w to each particle of x.
func (v *directions) lift(x kernel.Matrix, w []float32, n int) {
	if v.axes != nil {
		kernel.Product(x, kernel.Dense(w, x.Rows, v.width), v.axes, kernel.Fused{Start: x})
		return
	}
	for p := range x.Rows {
		to, from := x.Row(p), w[p*v.width:]
		for j, column := range v.of[p/n].Columns {
			to[column] += from[j]
		}
	}
}

// pinned returns how many directions have less noise than a level. They are the first.
// One that nearly ties is left out, since its observation says nothing new.
func pinned(e *diffusion.Evidence, sigma float64) int {
	m := len(e.Noise)
	for m > 0 && e.Noise[m-1] >= 0.999*sigma {
		m--
	}
	return m
}
