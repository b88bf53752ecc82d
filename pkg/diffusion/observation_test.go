package diffusion

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/internal/property"
)

// Evidence says what its measurements do: it holds at the rows that the exact ones allow,
// and gives any two of those rows the same odds.
func TestEvidenceKeepsTheLikelihood(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		dim, random := rapid.IntRange(1, 6).Draw(t, "dim"), rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 1))
		normals := func() (z []float64) {
			for range dim {
				z = append(z, random.NormFloat64())
			}
			return z
		}
		info, a, b := Info{Dim: dim, Shift: normals(), Scale: 3}, normals(), normals()
		apart := append([]float64{}, b...)
		portable.AddScaled(apart, -1, a)
		var measured []Measurement
		odds := 0.0
		for _, noise := range rapid.SliceOfN(rapid.SampledFrom([]float64{0, 0.01, 0.5, 30}), 1, 9).Draw(t, "noise") {
			m := Measurement{Weights: normals(), Noise: noise}
			if noise == 0 && dim == 1 {
				continue
			} else if noise == 0 { // so that both rows have the value
				portable.AddScaled(m.Weights, -portable.Dot(m.Weights, apart)/portable.Dot(apart, apart), apart)
			}
			m.Value = portable.Dot(m.Weights, a) + noise*random.NormFloat64()
			if measured = append(measured, m); noise > 0 {
				odds += (math.Pow(m.Value-portable.Dot(m.Weights, b), 2) - math.Pow(m.Value-portable.Dot(m.Weights, a), 2)) / (noise * noise)
			}
		}
		e, err := NewEvidence(info, measured, nil)
		if err != nil {
			t.Fatal(err)
		}
		got := 0.0
		for sign, x := range map[float64][]float64{-1: a, 1: b} {
			for k, value := range e.Values {
				axis := e.Axes[k*dim:][:dim]
				miss := value - (portable.Dot(axis, x)-portable.Dot(axis, info.Shift))/info.Scale
				if e.Noise[k] > 0 {
					got += sign * portable.Square(miss/e.Noise[k])
				} else if math.Abs(miss) > 1e-6 {
					t.Fatalf("an exact value is off by %g", miss)
				}
			}
		}
		if math.Abs(got-odds) > 1e-5*(1+math.Abs(odds)) {
			t.Fatalf("the log odds are %g, not %g", got, odds)
		}
	})
}

func TestBadMeasurementsAreRefused(t *testing.T) {
	for want, measured := range map[string][]Measurement{
		"contradict":    {{Weights: []float64{1, 1}, Value: 1}, {Weights: []float64{2, 2}, Value: 3}},
		"each other":    {{Weights: []float64{0, 0}, Value: 1}},
		"has 3 numbers": {{Weights: []float64{1, 1, 1}}},
		"be finite":     {{Weights: []float64{1, math.NaN()}}},
		"0 or more":     {{Noise: -1}},
		"too large":     {{Value: 1e30}},
	} {
		if _, err := NewEvidence(Info{Dim: 2}, measured, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
