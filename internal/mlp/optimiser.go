package mlp

import (
	"math"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/vector"
)

// An optimiser updates one layer with Adam, and keeps an average of its weights.
//
// With a basis it is one-sided SOAP (Vyas et al. 2024): Adam runs in the eigenvectors
// of the gradient's second moment over the layer's inputs, where they are uncorrelated.
// All its state is held in those coordinates.
type optimiser struct {
	weights, average, m, v kernel.Matrix
	basis                  *basis // nil for plain Adam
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
		o.basis = newBasis(layer.Rows)
	}
	return o
}

// update moves layer against the gradient g, which it may change. It reports
// whether the gradient was finite.
func (o *optimiser) update(layer, g kernel.Matrix, adam kernel.Adam) bool {
	clipped, finite := o.clip(g)
	if !finite {
		return false
	}
	adam.GradientScale *= clipped
	if o.spectral != nil {
		o.spectral.correct(g, layer)
	}
	if o.basis != nil {
		vector.Scale(vector.Flat(g), float32(adam.GradientScale))
		adam.GradientScale = 1
		o.follow(g, adam.Step)
		g = o.times(&o.b, o.basis.vectors, g)
	}
	adam.Update(o.weights.Data, o.average.Data, o.m.Data, o.v.Data, vector.Flat(g))
	o.restore(layer, o.weights)
	if o.spectral != nil {
		o.spectral.normalise(layer)
	}
	return true
}

// clip returns the factor that keeps g from being far longer than usual.
func (o *optimiser) clip(g kernel.Matrix) (factor float64, finite bool) {
	o.b.Resize(1, g.Rows)
	kernel.SumSquares(o.b.Data, g)
	factor, length := 1, 0.0
	for _, v := range o.b.Data {
		length += float64(v)
	}
	length = math.Sqrt(length)
	if !(length <= math.MaxFloat32) {
		return 0, false
	}
	if limit := 3 * o.usual; length > limit && limit > 0 {
		factor, length = limit/length, limit
	}
	o.usual = max(length, float64(0.9*o.usual)+float64(0.1*length))
	return factor, true
}

// follow moves the basis after the gradients, often at first, and the state with it.
func (o *optimiser) follow(g kernel.Matrix, step int) {
	const accumulateEvery, improveEvery = 4, 40
	if step%accumulateEvery == 0 || step < improveEvery {
		o.basis.accumulate(vector.Transposed(&o.a, g))
	}
	if early := step < 4*improveEvery && step&(step-1) == 0; !early && step%improveEvery != 0 {
		return
	}
	change := o.basis.improve()
	for _, state := range []kernel.Matrix{o.weights, o.average, o.m} {
		copy(state.Data, o.times(&o.a, change, state).Data)
	}
	kernel.Mul(change.Data, change.Data, change.Data) // variances mix by the squares
	copy(o.v.Data, o.times(&o.a, change, o.v).Data)
}

// restore stores a matrix of the optimiser's in dst, in the layer's coordinates.
func (o *optimiser) restore(dst, state kernel.Matrix) {
	if o.basis == nil {
		copy(dst.Data, state.Data)
	} else {
		o.times(&dst, o.basis.columns, state)
	}
}

// times stores a·b in dst, which it resizes, and returns it.
func (o *optimiser) times(dst *kernel.Matrix, a, b kernel.Matrix) kernel.Matrix {
	dst.Resize(a.Rows, b.Cols)
	o.packed.Set(b)
	kernel.Product(*dst, a, &o.packed, kernel.Fused{})
	return *dst
}

// averaged stores the average of the weights in layer.
func (o *optimiser) averaged(layer kernel.Matrix) {
	o.restore(layer, o.average)
	if o.spectral != nil {
		matrix := layer.Slice(0, o.spectral.rows)
		vector.Scale(vector.Flat(matrix), float32(1/max(normBound(matrix), 1)))
	}
}
