package ebb_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/ebb-sampler/ebb"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/model/adapter"
	"github.com/ebb-sampler/ebb/pkg/model/mixture"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// leaning returns two normal laws in the plane, far from the origin, that lean opposite ways.
func leaning() (mixture.Parameters, *ebb.Model) {
	p := mixture.Parameters{
		Means: [][]float64{{100, 10}, {102, 14}}, Weights: []float64{0.7, 0.3},
		Covariances: [][]float64{{1, 0.8, 0.8, 1}, {0.5, -0.3, -0.3, 2}},
	}
	m, err := mixture.New(p)
	check(err)
	return p, ebb.NewModel(m)
}

// quadrature returns the mean and the deviation of f under a mixture in the plane, times a likelihood.
func quadrature(p mixture.Parameters, likelihood, f func(x, y float64) float64) (mean, deviation float64) {
	var values, weights []float64
	for x := 94.025; x < 108; x += 0.05 {
		for y := 4.025; y < 22; y += 0.05 {
			density := 0.0
			for k, c := range p.Covariances {
				u, v, det := x-p.Means[k][0], y-p.Means[k][1], c[0]*c[3]-c[1]*c[1]
				density += p.Weights[k] * math.Exp(-(c[3]*u*u-2*c[1]*u*v+c[0]*v*v)/(2*det)) / math.Sqrt(det)
			}
			values, weights = append(values, f(x, y)), append(weights, density*likelihood(x, y))
		}
	}
	return stat.PopMeanStdDev(values, weights)
}

func bell(miss, s float64) float64 { return math.Exp(-miss * miss / (2 * s * s)) }

func one(yes bool) float64 {
	if yes {
		return 1
	}
	return 0
}

func collect(into *[]float64) *ebb.Output {
	return ebb.Each(func(f *table.Frame) error {
		*into = f.AppendRows(*into)
		return nil
	})
}

func sampled(t *testing.T, e *ebb.Engine, m *ebb.Model, o ebb.SampleOptions) (values []float64) {
	t.Helper()
	if _, err := e.Sample(t.Context(), m, collect(&values), o); err != nil {
		t.Fatal(err)
	}
	return values
}

func TestConditionalRowsHaveThePosteriorsMoments(t *testing.T) {
	e := &ebb.Engine{}
	defer e.Close()
	p, m := leaning()
	for name, c := range map[string]struct {
		ebb.SampleOptions
		likelihood func(x, y float64) float64
	}{
		"a value": {ebb.SampleOptions{Given: []string{"1=101.525"}}, func(x, _ float64) float64 { return bell(x-101.525, 0.02) }},
		"a range": {ebb.SampleOptions{Given: []string{"c2=11..12.5"}}, func(_, y float64) float64 { return one(y >= 11 && y <= 12.5) }},
		"a sum and a range": {
			ebb.SampleOptions{Given: []string{"1=..101.75"}, Observe: &ebb.Observation{Matrix: [][]float64{{2, 2}}, Values: []float64{227}, Noise: []float64{1}}},
			func(x, y float64) float64 { return one(x <= 101.75) * bell(2*x+2*y-227, 1) },
		},
		"noise on each": {
			ebb.SampleOptions{Observe: &ebb.Observation{Values: []float64{101, 13}, Noise: []float64{0.3, 2}}},
			func(x, y float64) float64 { return bell(x-101, 0.3) * bell(y-13, 2) },
		},
	} {
		f := func(x, y float64) float64 { return x/2 - y }
		wantMean, want := quadrature(p, c.likelihood, f)
		for particles, rows := range map[int]uint64{0: 4000, 16: 400} {
			c.Particles, c.Rows = particles, rows
			var values []float64
			for row := range slices.Chunk(sampled(t, e, m, c.SampleOptions), 2) {
				if values = append(values, f(row[0], row[1])); c.likelihood(row[0], row[1]) == 0 {
					t.Fatalf("%s: the row %v is impossible", name, row)
				}
			}
			mean, got := stat.MeanStdDev(values, nil)
			if limit := 4 / math.Sqrt(float64(rows)); math.Abs(mean-wantMean) > limit*want || math.Abs(got/want-1) > limit {
				t.Errorf("%s with %d particles: %.3f ± %.3f, want %.3f ± %.3f", name, particles, mean, got, wantMean, want)
			}
		}
	}
}

func TestAConditionalRowDependsOnItsNumberAlone(t *testing.T) {
	e := &ebb.Engine{}
	defer e.Close()
	_, m := leaning()
	for _, particles := range []int{0, 7} {
		o := ebb.SampleOptions{Rows: 40, Seed: 3, Particles: particles, Given: []string{"2=11..13"}}
		o.Observe = &ebb.Observation{Matrix: [][]float64{{1, 1}}, Values: []float64{113}, Noise: []float64{0.2}}
		all := sampled(t, e, m, o)
		o.Rows, o.FirstRow, o.Job.Batch = 11, 29, 3
		if part := sampled(t, e, m, o); !slices.Equal(part, all[58:]) {
			t.Errorf("with %d particles, other batches give other rows", particles)
		}
		o.Observe.Values[0] = 112
		if other := sampled(t, e, m, o); slices.Equal(other, all[58:]) {
			t.Errorf("with %d particles, another observation gives the same rows", particles)
		}
		if x := sampled(t, e, m, ebb.SampleOptions{Rows: 1, Particles: particles, Given: []string{"1=100.123456789012"}}); x[0] != 100.123456789012 {
			t.Errorf("with %d particles, the given value came back as %v", particles, x[0])
		}
	}
}

func TestTheUserHearsOfParticlesThatFail(t *testing.T) {
	var notes string
	e := &ebb.Engine{Note: func(note fmt.Stringer) { notes += note.String() }}
	defer e.Close()
	_, m := leaning()
	var values []float64
	fine, err := e.Sample(t.Context(), m, collect(&values), ebb.SampleOptions{Rows: 50, Particles: 32, Given: []string{"1=101"}})
	if err != nil || notes != "" || fine.Stray > 0 {
		t.Errorf("a usual value gave %+v, %v and the notes %q", fine, err, notes)
	}
	far, err := e.Sample(t.Context(), m, collect(&values), ebb.SampleOptions{Rows: 50, Particles: 1, Given: []string{"1=150"}})
	if err != nil || far.Doubts != (ebb.Doubts{Collapsed: 50, Stray: 50}) || !strings.Contains(notes, "collapsed in 50 of 50") || !strings.Contains(notes, "model's units") {
		t.Errorf("a far value gave %+v, %v and the notes %q", far, err, notes)
	}
}

func TestImputedPointsKeepWhatIsKnown(t *testing.T) {
	e := &ebb.Engine{}
	defer e.Close()
	p, m := leaning()
	const draws, x, y = 300, 101.525000000001, 12.025000000001
	known := []float64{1, 2, x, math.NaN(), 3, 4, 0, y, 5, 6}
	points := ebb.FromFrame(table.NewPoints(table.PointSchema(table.Float64, []int{2}, nil), known))
	mask := ebb.FromFrame(table.NewPoints(table.PointSchema(table.Int8, []int{2}, nil), []int8{0, 0, 0, 0, 0, 0, 1, 0, 0, 0}))
	meanY, deviationY := quadrature(p, func(u, _ float64) float64 { return bell(u-x, 0.02) }, func(_, v float64) float64 { return v })
	meanX, deviationX := quadrature(p, func(_, v float64) float64 { return bell(v-y, 0.02) }, func(u, _ float64) float64 { return u })
	for _, o := range []ebb.ImputeOptions{{Draws: draws}, {Draws: draws, Particles: 16}, {Best: true}, {Best: true, Particles: 200}} {
		var values, ys, xs []float64
		o.Model, o.Mask = m, mask
		filled, err := e.Impute(t.Context(), points, collect(&values), o)
		if err != nil || filled.Blanks != 2 || filled.Incomplete != 2 || len(values) != max(o.Draws, 1)*len(known) {
			t.Fatalf("%+v, %v and %d values", filled, err, len(values))
		}
		for draw := range slices.Chunk(values, len(known)) {
			if ys, xs = append(ys, draw[3]), append(xs, draw[6]); !slices.Equal(draw, []float64{1, 2, x, draw[3], 3, 4, draw[6], y, 5, 6}) {
				t.Fatalf("the known values changed: %v", draw)
			}
		}
		limit := 4 / math.Sqrt(draws)
		if gotY, gotX := stat.Mean(ys, nil), stat.Mean(xs, nil); math.Abs(gotY-meanY) > limit*deviationY || math.Abs(gotX-meanX) > limit*deviationX {
			t.Errorf("%d particles, best %v: the means are %.3f and %.3f, want %.3f and %.3f", o.Particles, o.Best, gotY, gotX, meanY, meanX)
		}
	}
}

// A latentModel is all at its condition, and decodes a latent z to z, 2z and 3z.
type latentModel struct{ *adapter.Adapter }

func (latentModel) Name() string        { return "latent" }
func (latentModel) Fingerprint() string { return "1" }

func (m latentModel) Open(o model.Options) (diffusion.Denoiser, error) {
	return m.Denoiser(func(_ context.Context, dst []float32, in adapter.Input) error {
		copy(dst, in.Vectors)
		for k := 0; in.Decode && k < len(dst); k++ {
			dst[k] = in.X[k/3] * float32(1+k%3)
		}
		return nil
	}, o)
}

func TestRowsTakeVectorsInTurnAndAreDecoded(t *testing.T) {
	a, err := adapter.New(adapter.Description{Shape: []int{2}, Scheduler: adapter.Scheduler{Schedule: adapter.Sigma}, Condition: []int{2}, Decoded: []int{2, 3}})
	check(err)
	e, m := &ebb.Engine{Served: []model.Served{latentModel{a}}}, ebb.NewModel(latentModel{a})
	defer e.Close()
	o := ebb.SampleOptions{Rows: 3, Condition: ebb.FromFrame(table.NewPoints(table.PointSchema(table.Float32, []int{2}, nil), []float32{1, 2, 3, 4}))}
	near := func(a, b float64) bool { return math.Abs(a-b) < 1e-4 }
	if got := sampled(t, e, m, o); !slices.EqualFunc(got, []float64{1, 2, 3, 2, 4, 6, 3, 6, 9, 4, 8, 12, 1, 2, 3, 2, 4, 6}, near) {
		t.Errorf("the decoded rows are %v", got)
	}
	o.Rows, o.Given, o.Particles = 2, []string{"2=5"}, 3
	if got := sampled(t, e, m, o); !slices.EqualFunc(got, []float64{1, 2, 3, 5, 10, 15, 3, 6, 9, 5, 10, 15}, near) {
		t.Errorf("with a latent given, the decoded rows are %v", got)
	}
	o.Latents = true
	if got := sampled(t, e, m, o); !slices.EqualFunc(got, []float64{1, 5, 3, 5}, near) {
		t.Errorf("the latents are %v", got)
	}
}

func TestObservationsAreReadOrRefused(t *testing.T) {
	e, dir := &ebb.Engine{}, t.TempDir()
	defer e.Close()
	_, m := leaning()
	spec, values := filepath.Join(dir, "seen.yaml"), filepath.Join(dir, "y.csv")
	check(os.WriteFile(values, []byte("a,b\n101,\n"), 0o600))
	for text, want := range map[string]string{
		"{matrix: [[1, 0], [2, 0]], values: [101, 202], noise: 0}": "",
		`{"matrix": [1, 0], "values": 101, "noise": [0]}`:          "",
		"{values: [101, .nan], noise: 0}":                          "",
		"{values: y.csv, noise: 0}":                                "",
		"{values: [101, 12]}":                                      "needs its noise",
		"{values: [101], noise: 0}":                                "each of the model's 2",
		"{values: [101, null], noise: 0}":                          "blank where",
		"{values: [.nan, .nan], noise: 0}":                         "no value",
		"{values: [1, .inf], noise: 0}":                            "observed value 2",
		"{values: {a: 1}, noise: 0}":                               "expected numbers",
		"{values: absent.npy, noise: 0}":                           "absent.npy",
		"{matrix: [[1, 0], [1]], values: [1, 2], noise: 1}":        "has 1 numbers",
		"{matrix: [[1, 0], [2, 0]], values: [1, 3], noise: 0}":     "contradict",
		"{A: [[1, 0]], values: [1], noise: 0}":                     `unknown key "A"`,
	} {
		check(os.WriteFile(spec, []byte(text), 0o600))
		var row []float64
		seen, err := e.ReadObservation(t.Context(), spec)
		if err == nil {
			_, err = e.Sample(t.Context(), m, collect(&row), ebb.SampleOptions{Rows: 1, Observe: seen})
		}
		if want == "" && (err != nil || math.Abs(row[0]-101) > 1e-4) || want != "" && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: got %v and %v, want %q", text, row, err, want)
		}
		if !strings.Contains(text, "y.csv") {
			continue
		}
		if _, err := e.Sample(t.Context(), m, ebb.To(values), ebb.SampleOptions{Observe: seen}); !errors.Is(err, ebb.ErrOverwrite) {
			t.Errorf("writing over the observation gave %v", err)
		}
	}
}

func TestHolesAreFilledAlikeInAnyBatch(t *testing.T) {
	e := &ebb.Engine{}
	defer e.Close()
	m, err := mixture.New(mixture.Parameters{Means: [][]float64{{0, 0, 0}, {2, 1, 3}}, Variances: []float64{1, 0.5}})
	check(err)
	hole := math.NaN()
	points := table.NewPoints(table.PointSchema(table.Float64, []int{3}, nil), []float64{1, hole, hole, hole, hole, hole, 0, 1, hole, hole, 2, 2})
	for _, o := range []ebb.ImputeOptions{{Draws: 2}, {Draws: 2, Particles: 5}, {Best: true, Particles: 5}} {
		var filled [2][]float64
		for batch := range filled {
			o.Model, o.Job.Batch = ebb.NewModel(m), batch
			_, err := e.Impute(t.Context(), ebb.FromFrame(points), collect(&filled[batch]), o)
			check(err)
		}
		if !slices.Equal(filled[0], filled[1]) {
			t.Errorf("with %d particles, %v in one batch and %v in several", o.Particles, filled[0], filled[1])
		}
	}
}
