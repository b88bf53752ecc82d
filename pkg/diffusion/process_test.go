package diffusion_test

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/diff/fd"

	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// The mean and variance of dX = fX dt + g dB obey α′ = fα and v′ = 2fv + g².
func TestTransitionSolvesTheEquation(t *testing.T) {
	for _, name := range diffusion.Processes() {
		p, _ := diffusion.NewProcess(name, 2)
		variance := func(t float64) float64 { return p.Deviation(t) * p.Deviation(t) }
		for _, at := range []float64{0.01, 0.2, 0.6} {
			central := &fd.Settings{Formula: fd.Central, Step: 1e-6}
			for what, pair := range map[string][2]float64{
				"α′":   {fd.Derivative(p.Alpha, at, central), p.Drift(at) * p.Alpha(at)},
				"v′":   {fd.Derivative(variance, at, central), 2*p.Drift(at)*variance(at) + p.Diffusion(at)},
				"time": {p.Time(p.Sigma(at)), at},
			} {
				if math.Abs(pair[0]-pair[1]) > 1e-6*math.Abs(pair[1])+1e-9 {
					t.Errorf("%s at %g: %s is %g, not %g", name, at, what, pair[0], pair[1])
				}
			}
		}
		if sigma := p.Sigma(1e-14); sigma > 1e-6 {
			t.Errorf("%s starts with noise %g", name, sigma)
		}
	}
}

func ExampleProcess() {
	ou, _ := diffusion.NewProcess("ou", 1)
	fmt.Printf("at time 1, X = %.2f·X₀ + %.2f·ε\n", ou.Alpha(1), ou.Deviation(1))
	// Output: at time 1, X = 0.37·X₀ + 0.93·ε
}
