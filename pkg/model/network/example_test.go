package network_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/model/network"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// Train learns that points lie near −1 or 1, and then denoises one seen at 0.7.
func ExampleTrain() {
	random, points := rand.New(rand.NewPCG(1, 2)), make([]float64, 4000)
	for i := range points {
		points[i] = float64(i%2*2-1) + 0.01*random.NormFloat64()
	}
	data := table.NewPoints(table.PointSchema(table.Float64, []int{1}, nil), points)

	ctx := context.Background()
	m, err := network.Train(ctx, data, network.Options{Width: 32, Depth: 2, Updates: 1000, Minibatch: 128})
	if err != nil {
		log.Fatal(err)
	}
	denoiser, err := m.Open(model.Options{})
	if err != nil {
		log.Fatal(err)
	}
	x, clean := diffusion.Batch{Rows: 1, Dim: 1, Data: []float32{0.7}}, diffusion.NewBatch(1, 1)
	if err := denoiser.Denoise(ctx, clean, x, 0.2); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f\n", m.Codec().Decode(clean).At(0, 0))
	// Output: 1.0
}
