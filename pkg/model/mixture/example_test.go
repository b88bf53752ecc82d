package mixture_test

import (
	"context"
	"fmt"
	"log"

	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/model/mixture"
)

// For a fair choice between −1 and 1, the posterior mean is tanh(x/σ²).
func Example() {
	coin, err := mixture.New(mixture.Parameters{Means: [][]float64{{-1}, {1}}, Variances: []float64{0, 0}})
	if err != nil {
		log.Fatal(err)
	}
	denoiser, err := coin.Open(model.Options{})
	if err != nil {
		log.Fatal(err)
	}
	noisy, clean := diffusion.Batch{Rows: 3, Dim: 1, Data: []float32{-1, 0, 0.5}}, diffusion.NewBatch(3, 1)
	if err := denoiser.Denoise(context.Background(), clean, noisy, 1); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.4f\n", clean.Data)
	// Output: [-0.7616 0.0000 0.4621]
}
