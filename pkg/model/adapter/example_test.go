package adapter_test

import (
	"context"
	"fmt"
	"log"

	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/model/adapter"
)

// The score of standard normal data under noise σ is −x/(1 + σ²).
func Example() {
	a, err := adapter.New(adapter.Description{
		Shape: []int{1}, Scheduler: adapter.Scheduler{Schedule: adapter.Sigma, Prediction: adapter.Score},
	})
	if err != nil {
		log.Fatal(err)
	}
	d, err := a.Denoiser(func(_ context.Context, dst []float32, in adapter.Input) error {
		for i, x := range in.X {
			dst[i] = -x / float32(1+in.Time*in.Time)
		}
		return nil
	}, model.Options{})
	if err != nil {
		log.Fatal(err)
	}
	clean := diffusion.NewBatch(1, 1)
	err = d.Denoise(context.Background(), clean, diffusion.Batch{Rows: 1, Dim: 1, Data: []float32{3}}, 1)
	fmt.Println(clean.Data, err)
	// Output: [1.5] <nil>
}
