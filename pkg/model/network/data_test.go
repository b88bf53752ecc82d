package network

import (
	"math"
	"math/rand/v2"

	"github.com/ebb-sampler/ebb/pkg/table"
)

// gaussianPoints have a mean and a scale for each column, and the correlation 0.8
// between any two.
func gaussianPoints(rows int, mean float64, scales ...float64) *table.Frame {
	random := rand.New(rand.NewPCG(1, 1))
	var block []float64
	for range rows {
		common := math.Sqrt(0.8) * random.NormFloat64()
		for _, s := range scales {
			block = append(block, mean+s*(common+math.Sqrt(0.2)*random.NormFloat64()))
		}
	}
	return table.NewPoints(table.PointSchema(table.Float64, []int{len(scales)}, nil), block)
}
