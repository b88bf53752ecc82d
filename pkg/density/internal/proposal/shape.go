package proposal

import (
	"math"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/internal/vector"
)

// A Shape is the law of a residual: a mixture of normals, of which the last is the widest.
type Shape []Normal

// A Normal is one part of a shape.
type Normal struct{ Share, Mean, Deviation float64 }

// tails is the number of wide normals that end every shape. They keep importance weights
// bounded, and find mass that the fit has missed.
const tails = 2

// withTails adds them. About one point in ten then has a residual from them, in any dimension.
func (s Shape) withTails(dim int) Shape {
	near, far, widest := 0.07/float64(dim), 0.02/float64(dim), 8.0
	for i, n := range s {
		s[i].Share *= 1 - near - far
		widest = max(widest, math.Abs(n.Mean), 2*n.Deviation)
	}
	return append(s, Normal{near, 0, 2.5}, Normal{far, 0, widest})
}

func (n Normal) logHeight() float64 {
	const logRootTwoPi = 0.9189385332046728
	return portable.QuickLog(n.Share/n.Deviation) - logRootTwoPi
}

// logDensity stores the normal's weighted log density in dst, and that one's derivative in slope.
func (n Normal) logDensity(dst, slope, e []float32) {
	precision := 1 / (n.Deviation * n.Deviation)
	kernel.Combine(dst, vector.Term(1, e), constant(float32(-n.Mean), len(e)))
	kernel.Combine(slope, vector.Term(float32(-precision), dst))
	kernel.Mul(dst, dst, slope)
	kernel.Combine(dst, vector.Term(0.5, dst), constant(float32(n.logHeight()), len(e)))
}

// addLogDensity adds the log density at e to dst, and stores its derivative in slopes unless that
// is nil. Room has four rows. Each normal is taken relative to the widest, so that none overflows.
func (s Shape) addLogDensity(dst, slopes, e []float32, room kernel.Matrix) {
	widest, sum, part, slope := room.Row(0), room.Row(1), room.Row(2), room.Row(3)
	s[len(s)-1].logDensity(widest, slope, e)
	copy(slopes, slope)
	copy(sum, allOnes())
	for _, n := range s[:len(s)-1] {
		n.logDensity(part, slope, e)
		vector.AddScaled(part, part, -1, widest)
		kernel.Exp(part, part)
		kernel.Add(sum, sum, part)
		if slopes != nil {
			kernel.Mul(slope, slope, part)
			kernel.Add(slopes, slopes, slope)
		}
	}
	for i := range slopes {
		slopes[i] /= sum[i]
	}
	kernel.Log(sum, sum)
	kernel.Combine(dst, vector.Term(1, dst), vector.Term(1, widest), vector.Term(1, sum))
}

// Residuals stores a draw of the component's residuals in each column of e, from that point's stream.
func (c *Component) Residuals(e kernel.Matrix, points []Stream) {
	Normals(e, points, -1)
	for _, cell := range c.Cells {
		row := e.Row(cell.Axis)
		for p, s := range points {
			u, k := s.Sub(cell.Axis).Uniform(), 0
			for ; k < len(cell.Shape)-1 && u > cell.Shape[k].Share; k++ {
				u -= cell.Shape[k].Share
			}
			row[p] = float32(cell.Shape[k].Mean + float64(cell.Shape[k].Deviation*float64(row[p])))
		}
	}
}
