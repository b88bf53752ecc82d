package kernel

import (
	"math"
	"testing"
)

func TestLogisticMassMatchesItsClosedForm(t *testing.T) {
	logMass := func(mean, logScale, from, width float64) float64 {
		a, w := (from-mean)/math.Exp(logScale), width/math.Exp(logScale)
		return math.Log(-math.Expm1(-w) / (1 + math.Exp(a)) / (1 + math.Exp(-a-w)))
	}
	onEveryPath(t, func(t *testing.T) {
		const n, h = 500, 1e-5
		a := newArena(1)
		mass, means, logScales, from, width := a.slice(n), a.slice(n), a.slice(n), a.slice(n), a.slice(n)
		var want [n][3]float64
		for i := range n {
			logScales[i], width[i] = logScales[i]/4, float32(math.Exp(2.5*float64(width[i])-9))
			m, s, f, w := float64(means[i]), float64(logScales[i]), float64(from[i]), float64(width[i])
			want[i] = [3]float64{logMass(m, s, f, w), (logMass(m+h, s, f, w) - logMass(m-h, s, f, w)) / (2 * h), (logMass(m, s+h, f, w) - logMass(m, s-h, f, w)) / (2 * h)}
		}
		LogisticMass(mass, means, logScales, from, width)
		for i := range n {
			for k, got := range [3]float64{math.Log(float64(mass[i])), float64(means[i]), float64(logScales[i])} {
				if !(math.Abs(got-want[i][k]) < 1e-4) {
					t.Fatalf("result %d of case %d is %v, want %v", k, i, got, want[i][k])
				}
			}
		}
	})
}

func TestLogisticMassAtItsLimits(t *testing.T) {
	onEveryPath(t, func(t *testing.T) {
		// An empty interval; then scales under and over their range, each pulled out and pulled in.
		mass, logScales := make([]float32, 5), []float32{0, -8, -8, 5, 5}
		LogisticMass(mass, make([]float32, 5), logScales, []float32{0, 0, 0.01, 500, 0}, []float32{0, 1e-5, 1e-5, 1, 1})
		if mass[0] != 0 || logScales[1] != 0 || logScales[2] <= 0 || logScales[3] != 0 || logScales[4] >= 0 {
			t.Errorf("the masses are %v, and the derivatives by the scales %v", mass, logScales)
		}
	})
}
