package proposal

import (
	"errors"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/parallel"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/internal/vector"
)

// MaxComponents is the most that a mixture has.
const MaxComponents = 256

// blockPoints is the number of points that are evaluated together, in cache.
const blockPoints = 512

// A Mixture has components whose shares sum to 1.
type Mixture []Component

// LogDensity returns that of each point. It is NaN or −∞ where float32 has overflowed.
func (m Mixture) LogDensity(y kernel.Matrix) []float64 {
	logs := make([]float64, y.Cols)
	m.eachBlock(y, func(first int, _ kernel.Matrix, top, sum []float32) {
		kernel.Log(sum, sum)
		for i := range sum {
			logs[first+i] = float64(top[i]) + float64(sum[i])
		}
	})
	return logs
}

// Labels draws for each point the component that it came from. It also returns the likeliest.
func (m Mixture) Labels(y kernel.Matrix, random Stream) (drawn, likeliest []int) {
	drawn, likeliest = make([]int, y.Cols), make([]int, y.Cols)
	m.eachBlock(y, func(first int, parts kernel.Matrix, _, left []float32) {
		for i := range left {
			left[i] *= float32(random.Sub(first + i).Uniform())
		}
		for k := range m {
			for i, part := range parts.Row(k) {
				if left[i] > 0 {
					drawn[first+i], left[i] = k, left[i]-part
				}
				if part == 1 {
					likeliest[first+i] = k
				}
			}
		}
	})
	return drawn, likeliest
}

// eachBlock gives use each component's part of the density and their sum, in units of exp(top).
func (m Mixture) eachBlock(y kernel.Matrix, use func(first int, parts kernel.Matrix, top, sum []float32)) {
	parallel.Chunks(y.Cols, blockPoints, func(first, end int) {
		room := kernel.NewMatrix(len(m)+7, end-first)
		parts, top, sum := room.Slice(7, room.Rows), room.Row(5), room.Row(6)
		vector.Fill(top, -math.MaxFloat32)
		for k := range m {
			part, logShare := parts.Row(k), float32(portable.QuickLog(m[k].Share))
			m[k].logDensity(part, y.Columns(first, end), room)
			for i, v := range part {
				if v += logShare; v > top[i] {
					top[i] = v
				} else if v != v { // a far component has overflowed
					v = float32(math.Inf(-1))
				}
				part[i] = v
			}
		}
		for k := range m {
			vector.AddScaled(parts.Row(k), parts.Row(k), -1, top)
			kernel.Exp(parts.Row(k), parts.Row(k))
			kernel.Add(sum, sum, parts.Row(k))
		}
		use(first, parts, top, sum)
	})
}

// Choose returns the component of a draw.
func (m Mixture) Choose(random Stream) (k int) {
	for u := random.Uniform(); k < len(m)-1 && u > m[k].Share; k++ {
		u -= m[k].Share
	}
	return k
}

// Normalise makes the shares sum to 1.
func (m Mixture) Normalise() {
	sum := 0.0
	for _, c := range m {
		sum += c.Share
	}
	for k := range m {
		m[k].Share /= sum
	}
}

// Validate checks a mixture that came from a message.
func (m Mixture) Validate(dim int) error {
	if len(m) == 0 || len(m) > MaxComponents || slices.ContainsFunc(m, func(c Component) bool { return !c.valid(dim) }) {
		return errors.New("the proposal of the density is damaged")
	}
	return nil
}

func (c *Component) valid(dim int) bool {
	if len(c.Cells) != dim || !(c.Share > 0 && c.Share <= 1 && c.Step >= 0 && c.Step <= 1) {
		return false
	}
	shown := make([]bool, dim)
	hidden := func(axis int) bool { return axis < 0 || axis >= dim || !shown[axis] }
	for _, cell := range c.Cells {
		for _, l := range []Line{cell.Mean, cell.LogScale} {
			if len(l.Axes) != len(l.Slopes) || len(l.Axes) > maxMeanTerms || slices.ContainsFunc(l.Axes, hidden) {
				return false
			}
		}
		if cell.Axis < 0 || cell.Axis >= dim || shown[cell.Axis] || len(cell.Shape) == 0 || len(cell.Shape) > maxNormals+tails ||
			slices.ContainsFunc(cell.Shape, func(n Normal) bool { return !(n.Share > 0 && n.Deviation > 0) }) {
			return false
		}
		shown[cell.Axis] = true
	}
	return true
}

// Moved returns the law of the mixture's points plus a vector.
func (m Mixture) Moved(by []float64) Mixture {
	move := func(l *Line, own float64) {
		for i, axis := range l.Axes {
			own -= float64(float64(l.Slopes[i]) * by[axis])
		}
		l.Intercept += float32(own)
	}
	moved := slices.Clone(m)
	for k := range moved {
		moved[k].Cells = slices.Clone(m[k].Cells)
		for i := range moved[k].Cells {
			cell := &moved[k].Cells[i]
			move(&cell.Mean, by[cell.Axis])
			move(&cell.LogScale, 0)
		}
	}
	return moved
}
