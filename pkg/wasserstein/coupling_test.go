package wasserstein

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/ebb-sampler/ebb/pkg/model/mixture"
)

func couple(t *testing.T, x, y []float64, dim int, o Options) *Coupling {
	t.Helper()
	c, err := Couple(t.Context(), Points(x, dim), Points(y, dim), o)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// A plan with the right margins is optimal if it costs what potentials that undercut no pair sum to.
func TestPotentialsProveThePlanOptimal(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for trial := range 80 {
		dim, p, tied := []int{1, 2, 3, 12}[trial%4], 1+trial/4%2, trial/8%2 == 0
		scale, sizes := math.Pow(10, float64(r.IntN(13)-6)), [2]int{1 + r.IntN(200), 1 + r.IntN(200)}
		if trial%3 == 0 {
			sizes[1] = sizes[0]
		}
		var clouds [2][]float64
		for side, rows := range sizes {
			for range rows * dim {
				v := 2*r.NormFloat64() + float64(side)
				if tied {
					v = math.Round(v)
				}
				clouds[side] = append(clouds[side], v*scale)
			}
		}
		c := couple(t, clouds[0], clouds[1], dim, Options{P: p})
		checkCoupling(t, c, clouds, dim, float64(p), 1e-9*math.Pow(scale, float64(p)))
	}
}

func checkCoupling(t *testing.T, c *Coupling, clouds [2][]float64, dim int, p, within float64) {
	phi, psi := c.Potentials[0], c.Potentials[1]
	cost := func(i, j int) float64 {
		return math.Pow(floats.Distance(clouds[0][i*dim:][:dim], clouds[1][j*dim:][:dim], 2), p)
	}
	total, margins := 0.0, [2][]float64{make([]float64, len(phi)), make([]float64, len(psi))}
	for _, m := range c.Moves {
		total += m.Mass * cost(m.From, m.To)
		margins[0][m.From] += m.Mass * float64(len(phi))
		margins[1][m.To] += m.Mass * float64(len(psi))
	}
	all, excess := slices.Concat(margins[:]...), 0.0
	for i := range phi {
		for j := range psi {
			excess = max(excess, phi[i]+psi[j]-cost(i, j))
		}
	}
	gaps := []float64{excess, total - math.Pow(c.Distance, p), total - 2*stat.Mean(phi, nil), total - 2*stat.Mean(psi, nil)}
	if floats.Max(all)-1 > 1e-12 || 1-floats.Min(all) > 1e-12 || floats.Norm(gaps, 1) > within || len(c.Moves) >= len(all) {
		t.Errorf("W%g in %d dimensions: %d moves, margins from %g to %g, and gaps of %.2g", p, dim, len(c.Moves), floats.Min(all), floats.Max(all), gaps)
	}
}

func TestACouplingIsOfTheRowsThatAreMeasured(t *testing.T) {
	x, y, o := mixture.Ring8().Draw(300, 1), mixture.Ring8().Draw(200, 2), Options{P: 1, MaxPoints: 50, Seed: 3}
	m, err := Measure(t.Context(), Points(x, 2), Points(y, 2), o)
	c, mean := couple(t, x, y, 2, o), 0.0
	for _, move := range c.Moves {
		mean += move.Mass * floats.Distance(x[2*move.From:][:2], y[2*move.To:][:2], 2)
	}
	if err != nil || len(c.Rows[0]) != 50 || math.Abs(mean-m.W2) > 1e-12 {
		t.Errorf("the plan of %d rows costs %g, and the distance is %g (%v)", len(c.Rows[0]), mean, m.W2, err)
	}
}

// Where two laws move with velocities v and w, and γ is their optimal plan,
//
//	d/dt W₂²/2 = ∫ (x − y)·(v(x) − w(y)) dγ
//
// Here they follow the probability flows of two mixtures, as noise of variance t is added.
func TestTheDerivativeAlongTwoFlows(t *testing.T) {
	const rows, dt, time = 400, 1e-6, 0.3
	other, err := mixture.New(mixture.Parameters{Means: [][]float64{{-1, 0}, {2, 1}}, Variances: []float64{0.05, 0.3}})
	if err != nil {
		t.Fatal(err)
	}
	r := rand.New(rand.NewPCG(3, 4))
	var points, velocities [2][]float64
	for side, m := range []*mixture.Model{mixture.Ring8(), other} {
		info, x := m.Info(), m.Draw(rows, uint64(side))
		own := make([]float64, len(x))
		for k := range x {
			x[k] += math.Sqrt(time) * r.NormFloat64()
			own[k] = (x[k] - info.Shift[k%2]) / info.Scale
		}
		points[side], velocities[side] = x, make([]float64, len(x))
		m.Score(velocities[side], own, math.Sqrt(time)/info.Scale)
		floats.Scale(-0.5/info.Scale, velocities[side])
	}
	after := func(dt float64) *Coupling {
		moved := func(side int) []float64 {
			return floats.AddScaledTo(make([]float64, 2*rows), points[side], dt, velocities[side])
		}
		return couple(t, moved(0), moved(1), 2, Options{})
	}
	formula := 0.0
	for _, m := range after(0).Moves {
		for k := range 2 {
			i, j := 2*m.From+k, 2*m.To+k
			formula += m.Mass * (points[0][i] - points[1][j]) * (velocities[0][i] - velocities[1][j])
		}
	}
	difference := (math.Pow(after(dt).Distance, 2) - math.Pow(after(-dt).Distance, 2)) / (4 * dt)
	if !(math.Abs(formula/difference-1) < 1e-5) {
		t.Errorf("the formula gives %g, and differences %g", formula, difference)
	}
}

// The same derivative is ∫ φ ∂p/∂t + ∫ ψ ∂q/∂t, halved. Between N(0, a²·I) and N(0, b²·I), W₂² is dim·(a − b)².
// Under noise of variance t each deviation s grows at the rate 1/2s, and ∂ log p/∂t is (|x|²/s² − dim)/2s².
func TestTheDerivativeFromThePotentials(t *testing.T) {
	const a, b = 1.0, 2.5
	r := rand.New(rand.NewPCG(5, 6))
	for dim, rows := range []int{1: 100_000, 2: 3000} {
		if rows == 0 {
			continue
		}
		var clouds, growths [2][]float64
		for side, s := range []float64{a, b} {
			for range rows {
				square := 0.0
				for range dim {
					z := r.NormFloat64()
					clouds[side], square = append(clouds[side], s*z), square+z*z
				}
				growths[side] = append(growths[side], (square-float64(dim))/(2*s*s))
			}
		}
		c := couple(t, clouds[0], clouds[1], dim, Options{})
		got := stat.Covariance(c.Potentials[0], growths[0], nil) + stat.Covariance(c.Potentials[1], growths[1], nil)
		want := float64(dim) * (a - b) * (1/a - 1/b)
		t.Logf("in %d dimensions: %.4f for %.4f", dim, got, want)
		if math.Abs(got/want-1) > 12/math.Sqrt(float64(rows)) {
			t.Errorf("the potentials give another derivative")
		}
	}
}
