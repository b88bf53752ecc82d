package sde_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/diffusion/sde"
	"github.com/ebb-sampler/ebb/pkg/solver"
)

// besselSquared is dX = 2 dt + 2√X dB, the squared length of Brownian motion in
// the plane. An exponential law stays exponential, and its mean grows by 2t.
type besselSquared struct{ Mean float64 }

func (*besselSquared) Init() (int, error)                     { return 1, nil }
func (*besselSquared) Drift(dst, _ []float64, _ float64)      { dst[0] = 2 }
func (*besselSquared) Dispersion(dst, x []float64, _ float64) { dst[0] = 2 * math.Sqrt(x[0]) }
func (*besselSquared) Divergence(dst, _ []float64, _ float64) { dst[0] = 4 }
func (*besselSquared) Confine(x []float64)                    { x[0] = math.Abs(x[0]) }

func (b *besselSquared) Draw(dst []float64, t float64, r *rand.Rand) {
	dst[0] = (b.Mean + 2*t) * r.ExpFloat64()
}

// An equation of your own needs its coefficients and a score, which may be learnt.
func ExampleRegister() {
	sde.Register("besq", func() sde.Equation { return new(besselSquared) })
	info := diffusion.Info{Dim: 1, Equation: &diffusion.Equation{Name: "besq", Parameters: `{"Mean": 1}`, Horizon: 1}}
	score := diffusion.DenoiserFunc(func(_ context.Context, dst, _ diffusion.Batch, t float64) error {
		for i := range dst.Data {
			dst.Data[i] = float32(-1 / (1 + 2*t))
		}
		return nil
	})

	plan, err := solver.NewPlan(solver.Request{Steps: 200}, info)
	if err != nil {
		log.Fatal(err)
	}
	x := diffusion.NewBatch(10000, 1)
	mean := func() (m float32) {
		for _, v := range x.Data {
			m += v / 10000
		}
		return m
	}
	plan.Start(x, 1, 0)
	fmt.Printf("mean at time 1: %.0f\n", mean())
	if err := plan.Run(context.Background(), score, x, 1, 0, nil); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("mean at time 0: %.1f\n", mean())
	// Output:
	// mean at time 1: 3
	// mean at time 0: 1.0
}
