package spin

import (
	"fmt"
	"math"

	"github.com/ebb-sampler/ebb/internal/kernel"
)

// maxEntry is far above any entry of a matrix of the right scale, and keeps sums finite.
const maxEntry = 1e12

// Couplings returns a random row-major matrix for [SK]: symmetric, with a zero
// diagonal and normal entries of variance 1/n.
func Couplings(n int, seed uint64) []float64 {
	a, row := make([]float64, n*n), make([]float32, n)
	scale := 1 / math.Sqrt(float64(n))
	for i := range n {
		kernel.Normal(row, n, kernel.Key{Seed: seed, Purpose: kernel.Couplings}, uint64(i))
		for j, z := range row[:i] {
			a[i*n+j] = scale * float64(z)
			a[j*n+i] = a[i*n+j]
		}
	}
	return a
}

// Plant returns a matrix for [Spiked], and the random spike that it hides in
// Couplings(n, seed).
func Plant(n int, beta float64, seed uint64) (observed []float64, spike []int8) {
	observed, spike = Couplings(n, seed), make([]int8, n)
	coins := make([]uint32, n)
	kernel.Bits(coins, n, kernel.Key{Seed: seed, Purpose: kernel.Couplings, Step: 1}, 0)
	for i, coin := range coins {
		spike[i] = 1 - 2*int8(coin&1)
	}
	for i, a := range spike {
		for j, b := range spike {
			observed[i*n+j] = math.FMA(beta/float64(n), float64(a*b), observed[i*n+j])
		}
	}
	return observed, spike
}

func checkSize(n int) error {
	if n < 2 || n > maxSize {
		return fmt.Errorf("the number of spins must be from 2 to %d, not %d", maxSize, n)
	}
	return nil
}

// symmetric returns a copy of an n × n matrix with a zero diagonal, unless it is
// further from symmetric than rounding explains.
func symmetric[T float32 | float64](values []T, n int) (kernel.Matrix, error) {
	if err := checkSize(n); err != nil {
		return kernel.Matrix{}, err
	}
	for k, v := range values {
		if !(v >= -maxEntry && v <= maxEntry) {
			return kernel.Matrix{}, fmt.Errorf("the matrix has %g in row %d, column %d", v, k/n+1, k%n+1)
		}
	}
	a, slack := kernel.NewMatrix(n, n), 1e-4/math.Sqrt(float64(n))
	const band = 16 // rows taken together, so that their mirror images share cache lines
	for first := 0; first < n; first += band {
		for j := first + 1; j < n; j++ {
			for i := first; i < min(first+band, j); i++ {
				upper, lower := values[i*n+j], values[j*n+i]
				if gap := math.Abs(float64(upper - lower)); gap > slack && gap > 1e-6*math.Abs(float64(upper)) {
					return kernel.Matrix{}, fmt.Errorf("the matrix is not symmetric: row %d has %.6g in column %d, and row %d has %.6g in column %d", i+1, upper, j+1, j+1, lower, i+1)
				}
				a.Data[i*n+j], a.Data[j*n+i] = float32(upper), float32(upper)
			}
		}
	}
	return a, nil
}

// moments are sums over the entries of a matrix.
type moments struct {
	squares, fourths float64
	rowSquares       []float64
	nonzero          int
}

func measure(a kernel.Matrix) moments {
	m := moments{rowSquares: make([]float64, a.Rows)}
	for i := range a.Rows {
		var squares, fourths float64
		for _, v := range a.Row(i) {
			square := float64(float64(v) * float64(v))
			squares += square
			fourths += float64(square * square)
			if v != 0 {
				m.nonzero++
			}
		}
		m.rowSquares[i], m.squares, m.fourths = squares, m.squares+squares, m.fourths+fourths
	}
	return m
}
