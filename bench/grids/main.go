// Command grids counts the evaluations that the auto grid needs to match the
// best of DDIM, DPM-Solver++ and UniPC on a Karras grid with 16 and with 32.
//
// Quality is the exact W₂ to the model's converged ODE solution from the same
// starting normals, which the fit never sees. Models are drawn from -seed.
//
//	go run ./bench/grids
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"time"

	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/solver"
	"github.com/ebb-sampler/ebb/pkg/wasserstein"
)

var (
	seed     = flag.Uint64("seed", 3, "draws the models and the starting normals")
	rows     = flag.Int("rows", 2000, "rows in each sample")
	mixtures = flag.Int("mixtures", 6, "number of mixtures")
	networks = flag.Int("networks", 3, "number of networks to train")
)

func main() {
	flag.Parse()
	var logSum, worst, count float64
	fmt.Printf("%-28s %9s %5s %9s %5s %12s\n", "model", "W₂ at 16", "auto", "W₂ at 32", "auto", "longest fit")
	for name, m := range models() {
		b := bench{info: m.Info(), denoiser: must(m.Open(model.Options{})), errors: map[int]float64{}}
		b.converged = b.sample(solver.Request{Solver: "unipc", Grid: "log", Steps: 400})
		fmt.Printf("%-28s", name)
		for _, evaluations := range []int{16, 32} {
			target := b.baseline(evaluations)
			needed := b.needed(target)
			ratio := float64(needed) / float64(evaluations)
			logSum, worst, count = logSum+math.Log(ratio), max(worst, ratio), count+1
			fmt.Printf(" %9.4f %5d", target, needed)
		}
		fmt.Printf(" %12v\n", b.longestFit.Round(time.Millisecond))
	}
	fmt.Printf("share of the evaluations: geometric mean %.3f, largest %.3f\n", math.Exp(logSum/count), worst)
}

type bench struct {
	info       diffusion.Info
	denoiser   diffusion.Denoiser
	converged  []float64
	errors     map[int]float64 // of the auto grid, by steps
	longestFit time.Duration
}

// baseline returns the least error of the three solvers as diffusers runs them:
// from N(0, σ²) at σ = 80 down to 0.002, on data of unit scale.
func (b *bench) baseline(evaluations int) float64 {
	best, unit := math.Inf(1), b.info.Unit()
	for _, name := range []string{"ddim", "dpmpp-2m", "unipc"} {
		best = min(best, b.distance(solver.Request{
			Solver: name, Grid: "karras", Steps: evaluations,
			SigmaMin: 0.002 * unit, SigmaMax: 80 * unit, Start: &solver.Normal{Root: []float64{80}},
		}))
	}
	return best
}

// needed returns the least number of steps with which the defaults reach an error.
func (b *bench) needed(target float64) (steps int) {
	for steps = 3; steps < 64; steps++ {
		if _, known := b.errors[steps]; !known {
			began := time.Now()
			r := must(solver.Fit(context.Background(), solver.Request{Steps: steps}, b.info, b.denoiser, nil))
			b.longestFit = max(b.longestFit, time.Since(began))
			b.errors[steps] = b.distance(r)
		}
		if b.errors[steps] <= target {
			break
		}
	}
	return steps
}

func (b *bench) distance(r solver.Request) float64 {
	dim := b.info.Dim
	return must(wasserstein.Exact(context.Background(), wasserstein.Points(b.sample(r), dim), wasserstein.Points(b.converged, dim)))
}

func (b *bench) sample(r solver.Request) []float64 {
	plan, x := must(solver.NewPlan(r, b.info)), diffusion.NewBatch(*rows, b.info.Dim)
	plan.Start(x, *seed, 0)
	if err := plan.Run(context.Background(), b.denoiser, x, *seed, 0, nil); err != nil {
		log.Fatal(err)
	}
	values := make([]float64, len(x.Data))
	for i, v := range x.Data {
		values[i] = float64(v)
	}
	return values
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
