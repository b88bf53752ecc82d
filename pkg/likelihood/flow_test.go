package likelihood

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"

	"github.com/ebb-sampler/ebb/internal/must"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/model/mixture"
)

// random returns a mixture with full covariances, whose widths and weights differ by up to a factor.
func random(seed uint64, dim, count int, width, factor float64) (p mixture.Parameters) {
	r := rand.New(rand.NewPCG(seed, 7))
	normals := func(n int, centre, scale float64) (z []float64) {
		for range n {
			z = append(z, centre+scale*r.NormFloat64())
		}
		return z
	}
	for range count {
		scale := 30 * width / math.Pow(factor, r.Float64()) / math.Sqrt(float64(2*dim))
		var covariance mat.SymDense
		covariance.SymOuterK(1, mat.NewDense(dim, 2*dim+1, normals(dim*(2*dim+1), 0, scale)))
		p.Means, p.Weights = append(p.Means, normals(dim, 500, 30)), append(p.Weights, math.Pow(factor, r.Float64()))
		p.Covariances = append(p.Covariances, mat.DenseCopyOf(&covariance).RawMatrix().Data)
	}
	return p
}

// closedForm returns the log densities by gonum, with noise added.
func closedForm(p mixture.Parameters, x []float64, sigma float64) (logs []float64) {
	dim := len(p.Means[0])
	var laws []*distmv.Normal
	for k, mean := range p.Means {
		covariance := slices.Clone(p.Covariances[k])
		for j := range dim {
			covariance[j*dim+j] += sigma * sigma
		}
		law, _ := distmv.NewNormal(mean, mat.NewSymDense(dim, covariance), nil)
		laws = append(laws, law)
	}
	for row := range slices.Chunk(x, dim) {
		var terms []float64
		for k, law := range laws {
			terms = append(terms, law.LogProb(row)+math.Log(p.Weights[k]/floats.Sum(p.Weights)))
		}
		logs = append(logs, floats.LogSumExp(terms))
	}
	return logs
}

// byFlow scores rows in the user's units.
func byFlow(t testing.TB, m *mixture.Model, o Options, x []float64) (logs, errs []float64) {
	info := m.Info()
	x = slices.Clone(x)
	for i, v := range x {
		x[i] = (v - info.Shift[i%info.Dim]) / info.Scale
	}
	logs, errs = make([]float64, len(x)/info.Dim), make([]float64, len(x)/info.Dim)
	must.Get(0, must.Get(NewFlow(info, must.Get(m.Open(model.Options{})), o)).LogDensity(t.Context(), logs, errs, x, 0))
	return logs, errs
}

func TestTheFlowAndTheClosedFormAgreeWithGonum(t *testing.T) {
	for seed, c := range []struct {
		dim, count    int
		width, factor float64
	}{{1, 4, 0.1, 3}, {2, 8, 0.07, 1}, {2, 5, 0.3, 30}, {3, 6, 0.02, 2}, {8, 10, 0.2, 5}, {32, 4, 0.3, 2}} {
		p := random(uint64(seed), c.dim, c.count, c.width, c.factor)
		m := must.Get(mixture.New(p))
		x := m.Draw(1200/c.dim/c.dim+10, 1)
		want, exact := closedForm(p, x, 0), make([]float64, len(x)/c.dim)
		must.Get(0, m.LogDensity(t.Context(), exact, x))
		flow, _ := byFlow(t, m, Options{}, x)
		off := floats.Distance(flow, want, math.Inf(1))
		t.Logf("%+v: the flow errs by %.2g at most", c, off)
		if !(off < 0.01) || !floats.EqualApprox(exact, want, 1e-8) {
			t.Errorf("%+v: the closed form errs by %.2g", c, floats.Distance(exact, want, math.Inf(1)))
		}
	}
}

// Rows between the modes and far beyond them are the ones that a user looks for.
func TestRowsOffTheModesAreScoredToo(t *testing.T) {
	p, r := random(9, 2, 6, 0.07, 2), rand.New(rand.NewPCG(1, 1))
	var x []float64
	for i := range 600 {
		x = append(x, 500+float64(30+i/200*100)*r.NormFloat64())
	}
	flow, _ := byFlow(t, must.Get(mixture.New(p)), Options{}, x)
	for i, want := range closedForm(p, x, 0) {
		if !(math.Abs(flow[i]-want) < 0.01+2e-3*math.Abs(want)) {
			t.Errorf("at %.4g the flow gives %.6g for %.6g", x[2*i:][:2], flow[i], want)
		}
	}
}

func TestALevelGivesTheNoisedDensity(t *testing.T) {
	p := random(3, 2, 4, 0.1, 2)
	m := must.Get(mixture.New(p))
	for _, sigma := range []float64{1, 20, 5000} {
		x := m.Draw(50, 2)
		if flow, _ := byFlow(t, m, Options{Sigma: sigma}, x); floats.Distance(flow, closedForm(p, x, sigma), math.Inf(1)) > 0.01 {
			t.Errorf("σ = %g gives %.4g for %.4g", sigma, flow[:3], closedForm(p, x, sigma)[:3])
		}
	}
}

func TestProbesKnowTheirError(t *testing.T) {
	p := random(4, 24, 2, 0.3, 1)
	m := must.Get(mixture.New(p))
	x := m.Draw(60, 3)
	flow, errs := byFlow(t, m, Options{Probes: 10}, x)
	floats.Sub(flow, closedForm(p, x, 0))
	bias, ratio := floats.Sum(flow)/floats.Norm(errs, 2), floats.Norm(flow, 2)/floats.Norm(errs, 2)
	if math.Abs(bias) > 3 || ratio < 0.7 || ratio > 1.3 {
		t.Errorf("the mean is off by %.2g of its error, and the errors are %.2g times those stated", bias, ratio)
	}
}

func TestARowDependsOnNoOther(t *testing.T) {
	m := mixture.Ring8()
	x := []float64{2, 0, 1e30, 0, 0.3, 0.1, 40, -7}
	together, _ := byFlow(t, m, Options{}, x)
	for i, got := range together {
		alone, _ := byFlow(t, m, Options{}, x[2*i:][:2])
		if math.IsNaN(got) != (i == 1) || i != 1 && got != alone[0] {
			t.Errorf("row %d has %v, and %v alone", i, got, alone[0])
		}
	}
}

// This denoiser is of N(0, 4), and says nothing of its moments or levels.
func TestADenoiserAloneIsEnough(t *testing.T) {
	d := diffusion.DenoiserFunc(func(_ context.Context, dst, x diffusion.Batch, sigma float64) error {
		for i, v := range x.Data {
			dst.Data[i] = v * float32(4/(4+sigma*sigma))
		}
		return nil
	})
	got := make([]float64, 1)
	must.Get(0, must.Get(NewFlow(diffusion.Info{Dim: 2}, d, Options{})).LogDensity(t.Context(), got, []float64{0}, []float64{1, -3}, 0))
	if want := -10.0/8 - math.Log(8*math.Pi); math.Abs(got[0]-want) > 0.003 {
		t.Errorf("got %g for %g", got[0], want)
	}
}
