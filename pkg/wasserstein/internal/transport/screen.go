package transport

import (
	"math"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/portable"
)

// A screen bounds all prices from below with one product of float32 matrices, as
// |x − y|² + toll = |x|² − 2x·y + |y|² + toll. Few points pass it, and those are priced in
// float64, so no result depends on its rounding.
type screen struct {
	weights *kernel.Packed // −2y
	bias    []float32      // |y|² + toll, less their share of the error
	slack   float64        // the error of a sum of products, as a share of their sizes
}

const (
	// Within these sizes of a square, a float32 neither overflows nor loses more than the smaller.
	hugeSquare, tinySquare = 1e30, 1e-30
	// screenRows is the number of points whose bounds are computed at a time.
	screenRows = 16
)

// newScreen returns nil if the points or the tolls are too large for it.
func newScreen(c *cloud, toll []float64) *screen {
	s := &screen{bias: make([]float32, c.len()), slack: float64(c.dim+8) * 0x1p-22}
	weights := kernel.NewMatrix(c.dim, c.len())
	for j := range c.len() {
		square := portable.Dot(c.at(j), c.at(j))
		size := math.Abs(toll[j]) + float64(2*square)
		if !(size < hugeSquare) {
			return nil
		}
		s.bias[j] = float32(square + toll[j] - float64(s.slack*size))
		for k, y := range c.at(j) {
			weights.Row(k)[j] = float32(-2 * y)
		}
	}
	s.weights = kernel.Pack(weights)
	return s
}

// A sheet is the memory in which one goroutine screens points.
type sheet struct{ x, bounds kernel.Matrix }

// bound fills in a row of bounds for each of some points. With the point's offset added, none exceeds its price.
func (s *screen) bound(dst *sheet, from *cloud, points []int) {
	dst.x.Resize(len(points), from.dim)
	dst.bounds.Resize(len(points), len(s.bias))
	for row, i := range points {
		for k, x := range from.at(i) {
			dst.x.Row(row)[k] = float32(x)
		}
	}
	kernel.Product(dst.bounds, dst.x, s.weights, kernel.Fused{Bias: s.bias})
}

// offset returns |x|² less its share of the error, or NaN if x is too large to be screened.
func (s *screen) offset(x []float64) float64 {
	square := portable.Dot(x, x)
	if square >= hugeSquare {
		return math.NaN()
	}
	return float64(square*(1-s.slack)) - tinySquare
}
