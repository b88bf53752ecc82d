package spin_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/model/spin"
	"github.com/ebb-sampler/ebb/pkg/solver"
)

// A draw from the posterior finds most of a hidden spike, up to its sign.
func ExampleSpiked() {
	const n, beta, seed = 500, 2, 1
	observed, spike := spin.Plant(n, beta, seed)
	m, err := spin.Spiked(observed, beta)
	if err != nil {
		log.Fatal(err)
	}
	denoiser, err := m.Open(model.Options{})
	if err != nil {
		log.Fatal(err)
	}
	plan, err := solver.NewPlan(solver.Request{}, m.Info())
	if err != nil {
		log.Fatal(err)
	}
	x := diffusion.NewBatch(1, n)
	plan.Start(x, seed, 0)
	if err := plan.Run(context.Background(), denoiser, x, seed, 0, nil); err != nil {
		log.Fatal(err)
	}
	overlap := 0.0
	for i, v := range x.Data {
		overlap += float64(v) * float64(spike[i]) / n
	}
	fmt.Printf("overlap %.1f\n", math.Abs(overlap))
	// Output: overlap 0.9
}
