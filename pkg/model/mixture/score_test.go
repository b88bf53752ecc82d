package mixture

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"
)

func TestScoreIsTheGradientOfGonumsDensity(t *testing.T) {
	p := Parameters{Weights: []float64{0.3, 0.7}, Means: [][]float64{{-1, 2}, {1, 1}}, Covariances: [][]float64{{1, 0.5, 0.5, 2}, {0.2, 0, 0, 0.2}}}
	m, err := New(p)
	if err != nil {
		t.Fatal(err)
	}
	const sigma = 0.4
	info := m.Info()
	logDensity := func(x []float64) float64 {
		sum, noise := 0.0, sigma*sigma*info.Scale*info.Scale
		for k, c := range p.Covariances {
			normal, _ := distmv.NewNormal(p.Means[k], mat.NewSymDense(2, []float64{c[0] + noise, c[1], c[2], c[3] + noise}), nil)
			sum += p.Weights[k] * normal.Prob(floats.AddScaledTo(make([]float64, 2), info.Shift, info.Scale, x))
		}
		return math.Log(sum)
	}
	x, v, got := []float64{-0.3, 0.2}, []float64{0.6, -0.8}, make([]float64, 2)
	m.Score(got, x, sigma)
	if want := fd.Gradient(nil, logDensity, x, &fd.Settings{Formula: fd.Central}); !floats.EqualApprox(got, want, 1e-7) {
		t.Errorf("score %v, want %v", got, want)
	}
	var hessian mat.SymDense
	var want mat.VecDense
	fd.Hessian(&hessian, logDensity, x, &fd.Settings{Formula: fd.Central, Step: 1e-4})
	want.MulVec(&hessian, mat.NewVecDense(2, v))
	m.ScoreDerivative(got, x, v, sigma)
	if !floats.EqualApprox(got, want.RawVector().Data, 1e-5) {
		t.Errorf("derivative %v, want %v", got, want.RawVector().Data)
	}
	if l := m.ScoreLipschitz(sigma); !math.IsInf(l, 1) {
		t.Errorf("unequal covariances have no proof, yet L = %v", l)
	}
}

func TestScoreLipschitzIsReachedBetweenTwoModes(t *testing.T) {
	m, err := New(Parameters{Means: [][]float64{{-1}, {3}}, Variances: []float64{0.5, 0.5}, Weights: []float64{0.2, 0.8}})
	if err != nil {
		t.Fatal(err)
	}
	x, slopes := floats.Span(make([]float64, 4001), -3, 3), make([]float64, 4001)
	for _, sigma := range []float64{0.01, 0.5, 3} {
		m.ScoreDerivative(slopes, x, slices.Repeat([]float64{1}, len(x)), sigma)
		if seen, proved := slices.Max(slopes), m.ScoreLipschitz(sigma); seen > proved+1e-12 || sigma < 1 && seen < proved-1e-3*math.Abs(proved) {
			t.Errorf("at σ = %g the slope reaches %v, and its bound is %v", sigma, seen, proved)
		}
	}
}
