package network

import (
	"math"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/portable"
)

const (
	// maxWaveDim is the most dimensions in which rows are dense enough to show fine structure.
	maxWaveDim = 4
	// leastDetailedRows is the fewest in a group that gets waves, unless it is the largest.
	leastDetailedRows = 500

	octaves, maxOctaves = 5, 12
)

// waves are the sines and cosines of a perceptron's inputs, at the frequencies 1,
// 2, 4 and so on. Without them it learns sharp edges very slowly (Tancik et al. 2020).
// The value is the number of octaves.
type waves int

// inputs returns the number of values that dim inputs become, themselves included.
func (w waves) inputs(dim int) int { return dim * (1 + 2*int(w)) }

// silence zeroes the weights that a first layer gives the waves, so that training
// starts from a smooth function.
func (w waves) silence(layer kernel.Matrix, dim int) {
	for i := dim; i < w.inputs(dim); i++ {
		clear(layer.Row(i))
	}
}

// fade stores the heights of a group's waves at a level, by octave and column. A
// wave that is shorter than the noise says nothing, and fades as noise would fade it.
func (w waves) fade(heights []float64, g group, sigma float64) {
	noise := float64(sigma * sigma)
	for j, v := range g.variance {
		blur := noise / (v + noise + tinyVariance) / 4
		for at := j; at < len(heights); at += len(g.variance) {
			heights[at] = g.detail / ((1 + blur) * (1 + blur))
			blur = float64(4 * blur)
		}
	}
}

// expand fills in the waves that follow the first dim values of a row.
func (w waves) expand(row []float32, dim int, heights []float64) {
	if w == 0 {
		return
	}
	const far = 1e9
	for j, u := range row[:dim] {
		sin, cos := portable.Sincos(min(max(float64(u), -far), far))
		for at := j; at < len(heights); at += dim {
			row[dim+2*at], row[dim+2*at+1] = float32(heights[at]*sin), float32(heights[at]*cos)
			sin, cos = float64(2*sin*cos), float64((cos-sin)*(cos+sin))
		}
	}
}

// expandColumns does the same for rows that are the columns of m, and share their heights.
func (w waves) expandColumns(m kernel.Matrix, dim int, heights []float64) {
	for at, height := range heights {
		kernel.Wave(m.Row(dim+2*at), m.Row(dim+2*at+1), m.Row(at%dim), float64(int(1)<<(at/dim)), height)
	}
}

// tangent does the same for a derivative, given the expanded row, its heights and
// their derivatives.
func (w waves) tangent(slope, row []float32, dim int, heights, changes []float64) {
	for j, du := range slope[:dim] {
		for at := j; at < len(heights); at += dim {
			sin, cos, growth := row[dim+2*at], row[dim+2*at+1], float32(changes[at]/max(heights[at], 1e-300))
			slope[dim+2*at], slope[dim+2*at+1] = float32(growth*sin)+float32(du*cos), float32(growth*cos)-float32(du*sin)
			du *= 2
		}
	}
}

// lipschitz returns the most by which expand stretches a step, with fixed heights of at most 1.
func (w waves) lipschitz() float64 { return math.Sqrt(1 + float64(int(1)<<(2*w)-1)/3) }
