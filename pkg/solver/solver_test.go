package solver

import (
	"encoding/json"
	"math"
	"os"
	"testing"

	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

func TestAgreesWithDiffusers(t *testing.T) {
	var file struct {
		Cases []struct {
			Solver     string
			Sigmas     []float64
			Start, End []float32
			Noise      [][]float32
		}
	}
	text, err := os.ReadFile("testdata/diffusers.json")
	if err == nil {
		err = json.Unmarshal(text, &file)
	}
	if err != nil || len(file.Cases) != 18 {
		t.Fatalf("%d cases: %v", len(file.Cases), err)
	}
	for _, c := range file.Cases {
		p := mustPlan(t, Request{Task: Reverse, Solver: c.Solver, Sigmas: c.Sigmas}, twoModes.info())
		x := column(c.Start...)
		if err := p.Drive(t.Context(), twoModes, x, 0, 0, func(z diffusion.Batch, step int) { copy(z.Data, c.Noise[step]) }, nil); err != nil {
			t.Fatal(err)
		}
		worst := 0.0
		for i, want := range c.End {
			worst = max(worst, math.Abs(float64(x.Data[i]-want)))
		}
		t.Logf("%s, %d steps: %.1e", c.Solver, p.Steps(), worst)
		if worst > 1e-4 {
			t.Errorf("%s, %d steps: got %v, want %v", c.Solver, p.Steps(), x.Data, c.End)
		}
	}
}

// TestOrder fits the slope of each solver's error on a normal law, between σ = 4
// and σ = 0.25, where the answer is known.
func TestOrder(t *testing.T) {
	for _, m := range methods {
		counts := []int{16, 32, 64}
		if m.order == 1 {
			counts = []int{64, 128, 256}
		}
		order := math.Log2(varianceError(t, m, counts[0])/varianceError(t, m, counts[2])) / 2
		t.Logf("%s: %.2f", m.name, order)
		if !(math.Abs(order-float64(m.order)) < 0.25) {
			t.Errorf("%s converges at order %.2f, not %d", m.name, order, m.order)
		}
	}
}

// varianceError has no sampling error. A solver is linear on a normal law, so the
// variance is the sum of the squared responses to the start and to each step's noise.
func varianceError(t *testing.T, m method, steps int) float64 {
	centred := line{[]float64{1}, []float64{0}, []float64{1}}
	p := mustPlan(t, Request{Solver: m.name, Grid: "log", Steps: steps, SigmaMax: 4, Sigma: 0.25}, centred.info())
	x := diffusion.NewBatch(steps+1, 1)
	x.Data[steps] = float32(math.Sqrt(1 + 4*4))
	impulse := func(z diffusion.Batch, step int) {
		clear(z.Data)
		z.Data[step] = 1
	}
	if err := p.Drive(t.Context(), centred, x, 0, 0, impulse, nil); err != nil {
		t.Fatal(err)
	}
	variance := 0.0
	for _, v := range x.Data {
		variance += float64(v) * float64(v)
	}
	return math.Abs(variance - (1 + 0.25*0.25))
}
