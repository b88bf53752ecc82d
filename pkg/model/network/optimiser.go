package network

import (
	"math"

	"github.com/ebb-sampler/ebb/internal/kernel"
)

// An optimiser updates one layer with Adam, and keeps an average of its weights.
//
// With bases it is SOAP (Vyas et al. 2024): Adam runs in the eigenvectors of the
// gradient's row and column moments, where the directions are nearly independent.
// All its state is held in those coordinates.
type optimiser struct {
	weights, average, m, v kernel.Matrix
	left, right            *basis // nil for a side that is not rotated
	spectral               *spectralNorm
	usual                  float64 // the running length of the gradient

	a, b   kernel.Matrix
	packed kernel.Packed
}

func newOptimiser(layer kernel.Matrix, rotate bool) *optimiser {
	o := &optimiser{}
	for _, m := range []*kernel.Matrix{&o.weights, &o.average, &o.m, &o.v} {
		*m = kernel.NewMatrix(layer.Rows, layer.Cols)
	}
	copy(o.weights.Data, layer.Data)
	copy(o.average.Data, layer.Data)
	if rotate {
		o.left = newBasis(layer.Rows)
		if rotateRight {
			o.right = newBasis(layer.Cols)
		}
	}
	return o
}

// update moves layer against the gradient g, which it may change. It reports
// whether the gradient was finite.
func (o *optimiser) update(layer, g kernel.Matrix, adam kernel.Adam) bool {
	if !o.clip(g, adam.GradientScale) {
		return false
	}
	adam.GradientScale = 1
	if o.spectral != nil {
		o.spectral.correct(g, layer)
	}
	// The bases move fast at first, and then slowly.
	if adam.Step%watchEvery == 0 || adam.Step < improveEvery {
		o.watch(g)
	}
	if adam.Step%improveEvery == 0 || adam.Step < 4*improveEvery && adam.Step&(adam.Step-1) == 0 {
		o.improve()
	}
	adam.Update(o.weights.Data, o.average.Data, o.m.Data, o.v.Data, flat(o.rotate(g)))
	o.restore(layer, o.weights)
	if o.spectral != nil {
		o.spectral.normalise(layer)
	}
	return true
}

// clip multiplies g by a factor, and by less if it is far longer than usual.
func (o *optimiser) clip(g kernel.Matrix, factor float64) (finite bool) {
	o.a.Resize(g.Rows, g.Cols)
	o.b.Resize(1, g.Cols)
	kernel.Mul(o.a.Data, flat(g), flat(g))
	clear(o.b.Data)
	kernel.AddRows(o.b.Data, o.a)
	length := 0.0
	for _, v := range o.b.Data {
		length += float64(v)
	}
	if length = math.Sqrt(length); !(length <= math.MaxFloat32) {
		return false
	}
	if limit := 3 * o.usual; length > limit && limit > 0 {
		factor, length = factor*limit/length, limit
	}
	o.usual = max(length, float64(0.9*o.usual)+float64(0.1*length))
	scale(flat(g), float32(factor))
	return true
}

func (o *optimiser) watch(g kernel.Matrix) {
	if o.left != nil {
		o.left.watch(transposed(&o.a, g))
	}
	if o.right != nil {
		o.right.watch(g)
	}
}

// improve moves the bases, and the state with them.
func (o *optimiser) improve() {
	move := func(side *basis, apply func(state, change kernel.Matrix)) {
		if side == nil {
			return
		}
		change := side.improve()
		for _, state := range []kernel.Matrix{o.weights, o.average, o.m} {
			apply(state, change)
		}
		kernel.Mul(change.Data, change.Data, change.Data) // variances mix by the squares
		apply(o.v, change)
	}
	move(o.left, func(state, change kernel.Matrix) {
		copy(state.Data, transposeTimes(&o.a, change, state).Data)
	})
	move(o.right, func(state, change kernel.Matrix) {
		o.packed.Set(change)
		copy(state.Data, o.times(&o.a, state, &o.packed).Data)
	})
}

// rotate returns g in the optimiser's coordinates.
func (o *optimiser) rotate(g kernel.Matrix) kernel.Matrix {
	if o.right != nil {
		g = o.times(&o.a, g, &o.right.forth)
	}
	if o.left != nil {
		o.packed.Set(g)
		g = o.times(&o.b, o.left.vectors, &o.packed)
	}
	return g
}

// restore stores a matrix of the optimiser's in dst, in the layer's coordinates.
func (o *optimiser) restore(dst, state kernel.Matrix) {
	if o.right != nil {
		state = o.times(&o.a, state, &o.right.back)
	}
	if o.left == nil {
		copy(dst.Data, state.Data)
		return
	}
	o.packed.Set(state)
	kernel.Product(dst, o.left.columns, &o.packed, kernel.Fused{})
}

// times stores x·w in dst, for a product with the layer's shape.
func (o *optimiser) times(dst *kernel.Matrix, x kernel.Matrix, w *kernel.Packed) kernel.Matrix {
	dst.Resize(o.weights.Rows, o.weights.Cols)
	kernel.Product(*dst, x, w, kernel.Fused{})
	return *dst
}

// averaged stores the average of the weights in layer.
func (o *optimiser) averaged(layer kernel.Matrix) {
	o.restore(layer, o.average)
	if o.spectral != nil {
		matrix := layer.Slice(0, o.spectral.rows)
		scale(flat(matrix), float32(1/max(normBound(matrix), 1)))
	}
}
