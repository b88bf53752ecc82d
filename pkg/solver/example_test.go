package solver_test

import (
	"context"
	"fmt"
	"log"

	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/solver"
)

// standardNormal is the denoiser of N(0, 1): E[x₀ | x] = x/(1 + σ²).
var standardNormal = diffusion.DenoiserFunc(func(_ context.Context, dst, x diffusion.Batch, sigma float64) error {
	for i, v := range x.Data {
		dst.Data[i] = v / float32(1+sigma*sigma)
	}
	return nil
})

func run(r solver.Request, x diffusion.Batch, trace func(solver.Snapshot)) {
	const seed, firstRow = 7, 0
	ctx, info := context.Background(), diffusion.Info{Dim: 1}
	r, err := solver.Fit(ctx, r, info, standardNormal, nil)
	if err != nil {
		log.Fatal(err)
	}
	plan, err := solver.NewPlan(r, info)
	if err != nil {
		log.Fatal(err)
	}
	plan.Start(x, seed, firstRow)
	if err := plan.Run(ctx, standardNormal, x, seed, firstRow, trace); err != nil {
		log.Fatal(err)
	}
}

func meanSquare(x diffusion.Batch) (sum float64) {
	for _, v := range x.Data {
		sum += float64(v * v)
	}
	return sum / float64(len(x.Data))
}

func Example() {
	x := diffusion.NewBatch(10000, 1)
	run(solver.Request{Steps: 8}, x, nil)
	fmt.Printf("variance %.1f\n", meanSquare(x))
	// Output: variance 1.0
}

// Tweedie's formula gives the posterior mean of noisy rows.
func Example_denoise() {
	x := diffusion.Batch{Rows: 2, Dim: 1, Data: []float32{3, -1}}
	run(solver.Request{Task: solver.Denoise, Sigma: 1}, x, nil)
	fmt.Println(x.Data)
	// Output: [1.5 -0.5]
}

// In stochastic localization the barycentre starts at the mean, and spreads
// into a draw as the observation time τ grows.
func Example_localization() {
	r := solver.Request{Process: "localization", Solver: "euler-maruyama", Grid: "uniform", Steps: 901, SigmaMin: 1.0 / 3}
	run(r, diffusion.NewBatch(10000, 1), func(s solver.Snapshot) {
		if s.Step == 0 || s.Step == 100 || s.Step == 900 {
			fmt.Printf("τ = %.0f: variance %.1f\n", 1/s.Time, meanSquare(s.Barycentre))
		}
	})
	// Output:
	// τ = 0: variance 0.0
	// τ = 1: variance 0.5
	// τ = 9: variance 0.9
}
