//go:build full

package network

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/solver"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// checkInt16 measures on many default samples what the trial measures on a few rough ones.
func checkInt16(t *testing.T, m *Model) {
	info := m.Info()
	want, _ := solved(t, m, model.Options{}, solver.Request{}, 5000)
	got, _ := solved(t, m, model.Options{Precision: "int16"}, solver.Request{}, 5000)
	moved := meanDistance(got, want, info.Dim) / math.Sqrt(float64(info.Dim)) / info.Unit()
	t.Logf("%d layers of %d: trial %.1e, samples %.1e, the model's least error %.1e", m.weights.Depth, m.weights.Width, m.int16Error(), moved, m.leastError())
	if m.DefaultPrecision() != "int16" || !(moved < m.leastError()/100) {
		t.Error("int16 is not the default, or is not accurate")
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
		t.Run(name, func(t *testing.T) { checkInt16(t, train(f, Options{Updates: 1000})) })
	}
}
