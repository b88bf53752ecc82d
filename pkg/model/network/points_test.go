package network

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/ebb-sampler/ebb/internal/must"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/table"
)

func makePoints(rows int, row func(i int, r *rand.Rand) []float64) *table.Frame {
	random := rand.New(rand.NewPCG(1, 3))
	var block []float64
	for i := range rows {
		block = append(block, row(i, random)...)
	}
	return table.NewPoints(table.PointSchema(table.Float64, []int{len(block) / rows}, nil), block)
}

func circleWith(outlier float64) *table.Frame {
	return makePoints(3000, func(i int, r *rand.Rand) []float64 {
		sin, cos := math.Sincos(2 * math.Pi * r.Float64())
		if i == 6 {
			return []float64{outlier, 2 * outlier}
		}
		return []float64{cos, sin}
	})
}

func offCircle(rows *table.Frame, by float64) float64 {
	return share(rows, func(i int) bool { return math.Abs(math.Hypot(rows.At(i, 0), rows.At(i, 1))-1) > by })
}

var brief = Options{Width: 32, Depth: 2, Updates: 1500, Minibatch: 192}

func TestAnOutlierIsNamedAndLeavesNoTrace(t *testing.T) {
	var told Screening
	o := brief
	o.Screened = func(s Screening) { told = s }
	m := train(circleWith(1000), o)
	if !slices.Equal(told.SetAside, []int{7}) {
		t.Errorf("the screening is %+v", told)
	}
	if !bytes.Equal(fileOf(m), fileOf(train(circleWith(-77), o))) {
		t.Error("the model depends on where the outlier is")
	}
	near(t, "the share off the circle", offCircle(sample(m, 2000), 0.1), 0, 0.01)

	o.MinSubjects = 1
	m = train(circleWith(1000), o)
	if len(told.SetAside) > 0 {
		t.Errorf("with protection off, the screening is %+v", told)
	}
	near(t, "the share off the circle, with the outlier kept", offCircle(sample(m, 2000), 0.1), 0, 0.02)
}

func TestTooFewPointsNeedProtectionOff(t *testing.T) {
	few, o := gaussianPoints(3, 0, 1, 1), Options{Updates: 1}
	if _, err := Train(t.Context(), few, o); err == nil || !strings.Contains(err.Error(), "MinSubjects=1") {
		t.Errorf("got %v", err)
	}
	o.MinSubjects = 1
	train(few, o)
}

func cauchy(rows int) *table.Frame {
	return makePoints(rows, func(_ int, r *rand.Rand) []float64 {
		return []float64{r.NormFloat64() / r.NormFloat64(), r.NormFloat64() / r.NormFloat64()}
	})
}

func TestHeavyTails(t *testing.T) {
	rows := sample(train(cauchy(8000), brief), 4000)
	for _, size := range []float64{0.3, 1, 6, 60} {
		want := 1 - 2/math.Pi*math.Atan(size)
		near(t, "a tail of Cauchy's law", share(rows, func(i int) bool { return math.Abs(rows.At(i, 0)) > size }), want, 0.09*math.Sqrt(want))
	}
}

func farCluster() *table.Frame {
	return makePoints(4000, func(i int, r *rand.Rand) []float64 {
		x, y := r.NormFloat64(), r.NormFloat64()
		if i%50 == 0 {
			return []float64{1000 + x/2, y / 2}
		}
		return []float64{x, x + y/4}
	})
}

func TestAFarClusterKeepsItsShareAndSize(t *testing.T) {
	x := slices.Sorted(slices.Values(sample(train(farCluster(), brief), 6000).AppendColumn(nil, 0)))
	cut, _ := slices.BinarySearch(x, 500)
	near(t, "the far share", 1-float64(cut)/float64(len(x)), 0.02, 0.006)
	near(t, "the near deviation", stat.StdDev(x[:cut], nil), 1, 0.07)
	near(t, "the far deviation", stat.StdDev(x[cut:], nil), 0.5, 0.15)
}

func TestWidePointsKeepTheirFactorAndTheirNoise(t *testing.T) {
	f := makePoints(500, func(_ int, r *rand.Rand) []float64 {
		row, factor := make([]float64, 150), 2*r.NormFloat64()
		for j := range row {
			row[j] = factor + r.NormFloat64()
		}
		return row
	})
	rows := sample(train(f, Options{Width: 32, Depth: 2, Updates: 100}), 1000)
	for j := 1; j < 150; j += 37 {
		column := rows.AppendColumn(nil, j)
		near(t, "a deviation", stat.StdDev(column, nil), math.Sqrt(5), 0.2)
		floats.Sub(column, rows.AppendColumn(nil, j-1))
		near(t, "the deviation of a difference", stat.StdDev(column, nil), math.Sqrt2, 0.15)
	}
}

func TestAColumnThatOthersDecideStaysExact(t *testing.T) {
	f := makePoints(1000, func(_ int, r *rand.Rand) []float64 {
		x, y := r.Float64(), r.ExpFloat64()
		return []float64{x, y, x + y}
	})
	rows := sample(train(f, Options{Width: 16, Depth: 1, Updates: 50}), 200)
	near(t, "the share of wrong sums", share(rows, func(i int) bool { return math.Abs(rows.At(i, 0)+rows.At(i, 1)-rows.At(i, 2)) > 1e-4 }), 0, 0)
}

// The head has groups, waves and a rotation, and the weights are random.
func TestScoreOfAFullHead(t *testing.T) {
	d := must.Get(newDataset(farCluster(), Options{}))
	if h := d.head; len(h.groups) != 2 || len(h.rotation.mirrors) != 1 || h.waves == 0 {
		t.Fatalf("the head is %+v", h)
	}
	stored := newModel(d.codec, d.head, d.head.shape(16, 2).Random(1, 12, 1), model.History{})
	m := must.Get(Kind.FromFile(must.Get(model.ParseFile(fileOf(stored))))).(*Model)
	clean := must.Get(d.codec.Encode(farCluster(), 0))
	for _, sigma := range []float64{0.003, 0.05, 3} {
		x := noisyRows(m, 400)
		for k, z := range x.Data {
			x.Data[k] = clean.Data[k] + float32(sigma)*z
		}
		at, v := portable.Widen(x.Data), portable.Widen(noisyRows(m, 800).Data[800:])
		scoreAt := func(step float64) []float64 {
			score := make([]float64, len(at))
			m.Score(score, floats.AddScaledTo(make([]float64, len(at)), at, step, v), sigma)
			return score
		}
		h := sigma / 500
		score, above, below, derivative := scoreAt(0), scoreAt(h), scoreAt(-h), make([]float64, len(at))
		m.ScoreDerivative(derivative, at, v, sigma)
		for k, estimate := range denoise(m, x, sigma) {
			near(t, "σ times a score", sigma*score[k], (float64(estimate)-at[k])/sigma, 2e-3)
			want := (above[k] - below[k]) / (2 * h) * sigma * sigma
			near(t, "σ² times a derivative", derivative[k]*sigma*sigma, want, 2e-3*(1+math.Abs(want)))
		}
	}
	if bound := m.ScoreLipschitz(1); !math.IsInf(bound, 1) {
		t.Errorf("several groups claim the constant %g", bound)
	}
}

// One unit that reads the shortest wave meets the bound's factor for the waves.
func TestLipschitzBoundCoversWaves(t *testing.T) {
	const sigma, rows = 1e-3, 2000
	d := must.Get(newDataset(gaussianPoints(100, 0, 1), Options{}))
	w := d.head.shape(1, 1).Zero()
	w.Layers[0].Data[w.Inputs-1], w.Bias(0)[0], w.Layers[1].Data[0] = 1, 2.4, 1
	m := newModel(d.codec, d.head, w, model.History{})
	derivative := make([]float64, rows)
	m.ScoreDerivative(derivative, portable.Widen(noisyRows(m, rows).Data), slices.Repeat([]float64{1}, rows), sigma)
	if most, bound := slices.Max(derivative), m.ScoreLipschitz(sigma); most > bound || most < 0.8*bound {
		t.Errorf("the score stretches by %g, and its bound is %g", most, bound)
	}
}
