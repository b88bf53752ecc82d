package kernel

import (
	"math"
	"testing"
)

func TestWaveIsAccurate(t *testing.T) {
	onEveryPath(t, func(t *testing.T) {
		const n, frequency, height = 20001, 16, 0.5
		x, sin, cos := make([]float32, n), make([]float32, n), make([]float32, n)
		for i := range x {
			x[i] = 100.0 / frequency * (float32(i)/(n/2) - 1)
		}
		x[0], x[1] = inf, -3e38
		Wave(sin, cos, x, frequency, height)
		for i, v := range x {
			s, c := math.Sincos(frequency * float64(v))
			if i < 2 {
				s, c = 0, 1
			}
			if off := math.Hypot(float64(sin[i])/height-s, float64(cos[i])/height-c); !(off < 2e-5) {
				t.Fatalf("the waves at %v are off by %g", v, off)
			}
		}
	})
}
