package network

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/ebb-sampler/ebb/internal/must"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
	exact "github.com/ebb-sampler/ebb/pkg/model/mixture"
	"github.com/ebb-sampler/ebb/pkg/solver"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// solved returns rows in the user's units, and the steps that they took.
func solved(t *testing.T, m model.Model, o model.Options, r solver.Request, rows int) (x []float64, steps int) {
	info, d := m.Info(), must.Get(m.Open(o))
	plan, batch := must.Get(solver.NewPlan(must.Get(solver.Fit(t.Context(), r, info, d, nil)), info)), diffusion.NewBatch(rows, info.Dim)
	plan.Start(batch, 2, 0)
	must.Get(0, plan.Run(t.Context(), d, batch, 2, 0, nil))
	for i, v := range batch.Data {
		x = append(x, info.Shift[i%info.Dim]+info.Unit()*float64(v))
	}
	return x, plan.Steps()
}

func meanDistance(x, y []float64, dim int) (mean float64) {
	for at := 0; at < len(x); at += dim {
		square := 0.0
		for j := at; j < at+dim; j++ {
			square += (x[j] - y[j]) * (x[j] - y[j])
		}
		mean += math.Sqrt(square) / float64(len(x)/dim)
	}
	return mean
}

// A network's own error is how far its converged solution is from that of the
// law it was trained on, from the same normals.
func TestDefaultsErrLessThanATrainedModel(t *testing.T) {
	const rows = 2000
	law, fine := exact.Ring8(), solver.Request{Grid: "log", Steps: 200}
	trained := train(table.NewPoints(table.PointSchema(table.Float64, []int{2}, nil), law.Draw(10000, 1)), Options{Width: 64, Depth: 3, Updates: 2000, Seed: 1})
	stored := must.Get(load(must.Get(model.ParseFile(must.Get(trained.File().MarshalBinary())))))
	if !reflect.DeepEqual(stored.Info().Prefer, trained.Info().Prefer) {
		t.Errorf("the file keeps %+v of %+v", stored.Info().Prefer.Tuned, trained.tuned)
	}
	o := model.Options{}.ForSampling(stored)
	defaults, steps := solved(t, stored, o, solver.Request{}, rows)
	unrounded, _ := solved(t, stored, model.Options{}, solver.Request{}, rows)
	converged, _ := solved(t, stored, model.Options{}, fine, rows)
	truth, _ := solved(t, law, model.Options{}, fine, rows)
	solvers, rounding, models := meanDistance(defaults, converged, 2), meanDistance(defaults, unrounded, 2), meanDistance(converged, truth, 2)
	t.Logf("%d steps in %s err by %.2g, of which the precision by %.2g, and the model by %.2g", steps, o.Precision, solvers, rounding, models)
	if steps > 20 || o.Precision != "int16" || !(solvers < models/10 && rounding < models/100) {
		t.Error("the defaults are slower or less accurate than they should be")
	}
	checkTails(t, stored, o)
}

// checkTails counts the rows of a network of ring8 that are as far from every mode as the
// converged solution's farthest 1% and 0.1%.
func checkTails(t *testing.T, m model.Model, o model.Options) {
	const rows = 40000
	distances := func(r solver.Request) (all []float64) {
		x, _ := solved(t, m, o, r, rows)
		for row := range slices.Chunk(x, 2) {
			nearest := math.Inf(1)
			for k := range 8 {
				sin, cos := math.Sincos(float64(k) * math.Pi / 4)
				nearest = min(nearest, math.Hypot(row[0]-2*cos, row[1]-2*sin))
			}
			all = append(all, nearest)
		}
		slices.Sort(all)
		return all
	}
	got, want := distances(solver.Request{}), distances(solver.Request{Steps: 80})
	for count, within := range map[int]float64{rows / 100: 0.1, rows / 1000: 0.25} {
		nearer, _ := slices.BinarySearch(got, want[rows-count])
		if math.Abs(float64(rows-nearer)/float64(count)-1) > within {
			t.Errorf("%d rows are as far out as the converged solution's farthest %d", rows-nearer, count)
		}
	}
}

func TestAStoredSamplerIsChecked(t *testing.T) {
	m, levels := must.Get(Untrained(2, 8, 1, 1)), []float64{3, 1, 0.1, 0}
	for name, tuned := range map[string]*diffusion.Tuned{
		"no levels":     {},
		"rising levels": {Sigmas: []float64{1, 2, 0}},
		"noise is left": {Sigmas: levels[:3]},
		"too few leans": {Sigmas: levels, Leans: []float64{0.1}},
		"huge leans":    {Sigmas: levels, Leans: slices.Repeat([]float64{1e9}, 7)},
	} {
		m.tuned = tuned
		if _, err := load(m.File()); err == nil {
			t.Errorf("%s: the file opens", name)
		}
	}
	m.tuned = nil
	if steps := must.Get(solver.NewPlan(solver.Request{}, must.Get(load(m.File())).Info())).Steps(); steps != 48 {
		t.Errorf("a file with no sampler takes %d steps", steps)
	}
}
