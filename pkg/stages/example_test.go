package stages_test

import (
	"context"
	"log"

	"github.com/nats-io/nats.go"

	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/stages"
)

// A program joins a running cluster as a scorer of its own denoiser, here that of
// the standard normal law. A spec with `kind: external` and `name: normal` samples it.
func ExampleNewScorer() {
	normal := model.FromDenoiser("normal", "v1", diffusion.Info{Dim: 2, SigmaMin: 0.01, SigmaMax: 100},
		diffusion.DenoiserFunc(func(_ context.Context, dst, x diffusion.Batch, sigma float64) error {
			for i, v := range x.Data {
				dst.Data[i] = v / float32(1+sigma*sigma)
			}
			return nil
		}))
	conn, err := nats.Connect(nats.DefaultURL, nats.MaxReconnects(-1))
	if err != nil {
		log.Fatal(err)
	}
	scorer := stages.NewScorer(conn, stages.Models{Served: []model.Served{normal}}, stages.Options{})
	log.Fatal(scorer.Run(context.Background()))
}
