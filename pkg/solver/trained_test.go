package solver

import (
	"math"
	"testing"

	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/model/mixture"
	"github.com/ebb-sampler/ebb/pkg/model/network"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/wasserstein"
)

// A network's own error is how far its converged solution is from that of the
// law it was trained on, from the same normals.
func TestDefaultsErrLessThanATrainedModel(t *testing.T) {
	solve := func(m model.Model, r Request, rows int, seed uint64) []float32 {
		d, err := m.Open(model.Options{})
		if err != nil {
			t.Fatal(err)
		}
		info := m.Info()
		p := mustFit(t, r, info, d)
		x := apply(t, p, d, diffusion.NewBatch(rows, 2), seed).Data
		shift, scale := p.Output(info.Shift, info.Unit())
		for i, v := range x {
			x[i] = float32(shift[i%2] + scale*float64(v))
		}
		return x
	}
	w2 := func(x, y []float32) float64 {
		w, err := wasserstein.Exact(t.Context(), wasserstein.Points(portable.Widen(x), 2), wasserstein.Points(portable.Widen(y), 2))
		if err != nil {
			t.Fatal(err)
		}
		return w
	}
	law, fine := mixture.Ring8(), Request{Grid: "log", Steps: 400}
	data := table.NewPoints(table.PointSchema(table.Float32, []int{2}, nil), solve(law, Request{}, 10000, 1))
	trained, err := network.Train(t.Context(), data, network.Options{Width: 64, Depth: 3, Updates: 3000, Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	const rows, seed = 2000, 2
	defaults, converged, exact := solve(trained, Request{}, rows, seed), solve(trained, fine, rows, seed), solve(law, fine, rows, seed)
	solvers, models := w2(defaults, converged), w2(converged, exact)
	t.Logf("the solver's error: W₂ %.2g, row by row %.2g", solvers, math.Sqrt2*rms(defaults, converged))
	t.Logf("the model's error: W₂ %.2g, row by row %.2g", models, math.Sqrt2*rms(converged, exact))
	if !(solvers < models/10) {
		t.Errorf("the solver errs by %.2g, over a tenth of the model's %.2g", solvers, models)
	}
}
