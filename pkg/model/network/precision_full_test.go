//go:build full

package network

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/vector"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// checkInt16 measures on the data itself what the trial measures on the model's own rows.
func checkInt16(t *testing.T, m *Model, data *table.Frame) {
	clean, span := must(m.Codec().Encode(data.Slice(0, min(data.Rows, 500)), 0)), m.head.levels()
	const levels = 40
	worst := 0.0
	for i := range levels + 1 {
		sigma, x := math.Exp(span.logMin+float64(i)/levels*(span.logMax-span.logMin)), diffusion.NewBatch(clean.Rows, clean.Dim)
		kernel.Normal(x.Data, x.Dim, kernel.Key{Seed: 5, Step: uint32(i)}, 0)
		vector.AddScaled(x.Data, clean.Data, float32(sigma), x.Data)
		worst = max(worst, noiseError(x.Data, denoiseInt16(m, x, sigma), denoise(m, x, sigma)))
	}
	precision := m.DefaultPrecision()
	t.Logf("%d layers of %d: trial %.1e, data %.1e, default %s", m.weights.Depth, m.weights.Width, m.int16Error(trialRows, trialLevels), worst, precision)
	if precision == "int16" && !(worst < 1e-3) {
		t.Error("int16 is the default, and is not accurate")
	}
}

func TestFullInt16OnTrainedNetworks(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var ring []float64
	for range 20000 {
		sin, cos := math.Sincos(float64(random.IntN(8)) * math.Pi / 4)
		ring = append(ring, 2*cos+0.05*random.NormFloat64(), 2*sin+0.05*random.NormFloat64())
	}
	data := map[string]*table.Frame{
		"ring":   table.NewPoints(table.PointSchema(table.Float64, []int{2}, nil), ring),
		"normal": gaussianPoints(5000, 0, 1, 2, 3, 4, 5, 6, 7, 8),
	}
	for name, f := range data {
		t.Run(name, func(t *testing.T) { checkInt16(t, train(f, Options{Updates: 1000}), f) })
	}
}
