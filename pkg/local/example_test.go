package local_test

import (
	"context"
	"fmt"
	"log"

	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/local"
	"github.com/ebb-sampler/ebb/pkg/model"
)

// A program samples from its own denoiser: here that of the normal law with
// mean 3 and variance 1. For a cluster, serve the model with stages.NewScorer
// and submit through client.New.
func Example() {
	normal := model.FromDenoiser("normal", "v1", diffusion.Info{Dim: 1, SigmaMin: 0.01, SigmaMax: 300},
		diffusion.DenoiserFunc(func(_ context.Context, dst, x diffusion.Batch, sigma float64) error {
			for i, v := range x.Data {
				dst.Data[i] = 3 + (v-3)/float32(1+sigma*sigma)
			}
			return nil
		}))

	ctx := context.Background()
	engine, err := local.Start(ctx, normal)
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close()
	job, err := engine.Submit(ctx, client.Request{Model: normal, Rows: 20_000, Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	var sum float64
	for chunk, err := range job.Rows(ctx) {
		if err != nil {
			log.Fatal(err)
		}
		for i := range chunk.Rows {
			sum += chunk.At(i, 0)
		}
	}
	fmt.Printf("mean %.1f\n", sum/20_000)
	// Output: mean 3.0
}
