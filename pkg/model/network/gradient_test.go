package network

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/mlp"
	"github.com/ebb-sampler/ebb/internal/must"
	"github.com/ebb-sampler/ebb/pkg/table"
)

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	for name, f := range map[string]*table.Frame{"points": gaussianPoints(500, 0, 1, 0.1, 3)} {
		t.Run(name, func(t *testing.T) {
			d := must.Get(newDataset(f, Options{}))
			w, objective := d.head.shape(10, 3).Random(1, d.energy, 0.5), d.newObjective()
			rows := make([]int32, 400)
			for i := range rows {
				rows[i] = int32(i)
			}
			key := kernel.Key{Seed: 2, Purpose: kernel.Train}
			loss := func() float64 {
				sum, _ := mlp.LossAndGradient(objective, w, rows, key)
				return sum
			}
			_, gradient := mlp.LossAndGradient(objective, w, rows, key)

			for l, layer := range w.Layers {
				for k := 0; k < len(layer.Data); k += 7 {
					const h = 0.02
					at := layer.Data[k]
					layer.Data[k] = at + h
					above := loss()
					layer.Data[k] = at - h
					want := (above - loss()) / (2 * h)
					layer.Data[k] = at
					if got := float64(gradient.Layers[l].Data[k]); math.Abs(got-want) > 0.02+0.005*math.Abs(want) {
						t.Errorf("layer %d, weight %d: gradient %g, finite difference %g", l, k, got, want)
					}
				}
			}
		})
	}
}

func TestTruncateMatchesQuadrature(t *testing.T) {
	for _, c := range [][4]float64{{0, 1, -1, 2}, {0.3, 0.01, 1, 8}, {2, 0.25, -8, -1}, {0, 1, 1, 1.00001}, {0, 4, -8, 8}} {
		mean, variance, lo, hi := c[0], c[1], c[2], c[3]
		integral := func(f func(float64) float64) float64 {
			return quad.Fixed(func(z float64) float64 {
				return f(z) * math.Exp(-(z-mean)*(z-mean)/variance/2) / math.Sqrt(2*math.Pi*variance)
			}, lo, hi, 2000, nil, 0)
		}
		mass := integral(func(float64) float64 { return 1 })
		m := integral(func(z float64) float64 { return z }) / mass
		v := integral(func(z float64) float64 { return (z - m) * (z - m) }) / mass
		logMass, gotMean, gotVariance := truncate(mean, variance, lo, hi)
		if math.Abs(logMass-math.Log(mass)) > 1e-4 || math.Abs(gotMean-m) > 1e-6 || math.Abs(gotVariance/v-1) > 1e-4 {
			t.Errorf("%v: got %g %g %g, want %g %g %g", c, logMass, gotMean, gotVariance, math.Log(mass), m, v)
		}
	}
	if logMass, mean, _ := truncate(0, 1e-8, 3, 4); math.IsInf(logMass, 0) || !(mean >= 3 && mean < 3.001) {
		t.Errorf("far from the interval: log mass %g, mean %g", logMass, mean)
	}
}
