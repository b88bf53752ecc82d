package mixture

import (
	"bytes"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/table"
)

func TestDrawsHaveTheMomentsOfInfo(t *testing.T) {
	const n, dim = 200_000, 3
	for _, full := range []bool{false, true} {
		m, _ := mustOpen(t, unequal(2, 4, dim, full, 1e6, 1e-3))
		info, rows := m.Info(), m.Draw(n, 5)
		if !slices.Equal(m.Draw(10, 5), rows[:10*dim]) || slices.Equal(m.Draw(10, 6), rows[:10*dim]) {
			t.Error("rows do not follow from the seed and their number")
		}
		x := mat.NewDense(n, dim, rows)
		x.Apply(func(_, j int, v float64) float64 { return (v - info.Shift[j]) / info.Scale }, x)
		var covariance mat.SymDense
		stat.CovarianceMatrix(&covariance, x, nil)
		if !mat.EqualApprox(&covariance, mat.NewDense(dim, dim, info.Covariance), 0.015) {
			t.Errorf("the covariance is %v, want %v", mat.Formatted(&covariance), info.Covariance)
		}
		for j := range dim {
			if mean := mat.Sum(x.ColView(j)) / n; math.Abs(mean-info.Mean[j]) > 0.012 || info.Variance[j] != info.Covariance[j*dim+j] {
				t.Errorf("column %d has the mean %v, and Info the variance %v", j, mean, info.Variance[j])
			}
		}
	}
}

func TestDrawsFollowTheWeights(t *testing.T) {
	m, _ := mustOpen(t, Parameters{Means: [][]float64{{0}, {1}, {2}, {3}}, Variances: make([]float64, 4), Weights: []float64{0, 3, 7, 0}})
	counts := map[float64]float64{}
	for _, v := range m.Draw(100_000, 1) {
		counts[v]++
	}
	if len(counts) != 2 || math.Abs(counts[1]-30_000) > 600 || m.components[2].weight != 0.7 {
		t.Errorf("the counts are %v for the weights %v", counts, m.given.Weights)
	}
}

func TestNarrowComponentsDecodeToFloat64(t *testing.T) {
	narrow, _ := mustOpen(t, Parameters{Means: [][]float64{{1000}, {1002}}, Variances: []float64{1, 1e-8}})
	if got, usual := narrow.Codec().Schema().Element, Ring8().Codec().Schema().Element; got != table.Float64 || usual != table.Float32 {
		t.Errorf("a narrow mixture decodes to %v, and ring8 to %v", got, usual)
	}
}

var badSpecs = map[string]string{
	"variances: [1]":                                           `needs "means"`,
	"means: [[]], variances: [1]":                              `needs "means"`,
	"means: [1, 2], variances: [1, 1]":                         "expected a list",
	"means: [[0]]":                                             `either "variances" or "covariances"`,
	"means: [[0]], variances: [1], covariances: [[[1]]]":       `either "variances" or "covariances"`,
	"means: [[0]], variance: [1]":                              `unknown key "variance"`,
	"means: [[0], [1]], variances: [1, -2]":                    "component 2: its variance is negative (-2)",
	"means: [[0], [1, 2]], variances: [1, 1]":                  "component 2: its mean has 2 numbers and the first has 1",
	"means: [[0, null]], variances: [1]":                       `"means" has a blank`,
	"means: [[.nan]], variances: [1]":                          "its mean holds NaN",
	"means: [[0]], variances: [.inf]":                          "its variance holds +Inf",
	"means: [[0], [1]], variances: [1]":                        `"variances" has 1`,
	"means: [[0]], variances: [1], weights: []":                `"weights" has 0`,
	"means: [[0]], variances: [1], weights: [-1]":              "its weight is negative",
	"means: [[0]], variances: [1], weights: [0]":               "all the weights are zero",
	"means: [[0], [1]], covariances: [[[1]]]":                  `"covariances" has 1`,
	"means: [[0, 0]], covariances: [[[1]]]":                    "not 2 × 2",
	"means: [[0, 0]], covariances: [[[1, 0, 0], [1]]]":         "not square",
	"means: [[0, 0]], covariances: [[[1, 0.5], [0, 1]]]":       "not symmetric",
	"means: [[0, 0]], covariances: [[[1, 2], [2, 1]]]":         "not positive definite",
	"means: [[0], [1e9]], variances: [1, 1]":                   "too narrow for float32",
	"means: [[0], [1e30]], variances: [1, 0], weights: [1, 0]": "too far for float32",
}

func specOf(keys string) model.Spec { return model.Spec{Text: []byte("{kind: mixture, " + keys + "}")} }

func TestBadSpecsNameTheCause(t *testing.T) {
	for keys, want := range badSpecs {
		if m, err := Kind.FromSpec(specOf(keys)); m != nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s: got %v, want %q", keys, err, want)
		}
	}
	for _, o := range []model.Options{{Precision: "int16"}, {Guidance: 2}} {
		if _, err := Ring8().Open(o); err == nil {
			t.Errorf("%+v was accepted", o)
		}
	}
}

func stored(t testing.TB, m model.Model) []byte {
	data, err := m.(model.Stored).File().MarshalBinary()
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// Whatever spec is accepted denoises to finite rows, and is the same after storing.
func FuzzSpec(f *testing.F) {
	f.Add("means: [[-1, 0], [1, 0]], variances: [0.01, 0.04], weights: [0.3, 0.7]")
	f.Add("means: [[1e6, 0], [1e6, 2]], covariances: [[[2, 1], [1, 1]], [[0, 0], [0, 0]]]")
	for keys := range badSpecs {
		f.Add(keys)
	}
	f.Fuzz(func(t *testing.T, keys string) {
		parsed, err := Kind.FromSpec(specOf(keys))
		if err != nil {
			return
		}
		file, err := model.ParseFile(stored(t, parsed))
		if err != nil {
			t.Fatal(err)
		}
		loaded, err := Kind.FromFile(file)
		if err != nil || !reflect.DeepEqual(loaded, parsed) || !bytes.Equal(stored(t, loaded), stored(t, parsed)) {
			t.Fatalf("storing changed the model: %v", err)
		}
		if err := parsed.Codec().Validate(); err != nil {
			t.Fatal(err)
		}
		m, d := mustOpen(t, parsed.(*Model).given)
		for _, sigma := range []float64{m.info.SigmaMin, m.info.SigmaMax} {
			for _, v := range denoised(t, d, noisyRows(m, 9, sigma), sigma).Data {
				if !(math.Abs(float64(v)) < math.MaxFloat32) {
					t.Fatalf("at σ = %g a value is %v", sigma, v)
				}
			}
		}
	})
}

func FuzzFile(f *testing.F) {
	full, _ := New(unequal(1, 2, 2, true, 0, 1))
	f.Add(stored(f, Ring8()))
	f.Add(stored(f, full))
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := model.ParseFile(data)
		if err != nil {
			return
		}
		if m, err := Kind.FromFile(file); err == nil && m.Codec().Validate() != nil {
			t.Fatal(m.Codec().Validate())
		}
	})
}
