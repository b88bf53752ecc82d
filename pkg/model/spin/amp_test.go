package spin

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/must"
	"github.com/ebb-sampler/ebb/internal/property"
	"github.com/ebb-sampler/ebb/internal/raw"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/solver"
)

func planted(n int, beta float64, seed uint64) (*Model, []int8) {
	observed, spike := Plant(n, beta, seed)
	return must.Get(Spiked(observed, beta)), spike
}

// sample runs the model's own choice of sampler.
func sample(m model.Model, rows int, seed uint64) diffusion.Batch {
	plan, x := must.Get(solver.NewPlan(solver.Request{}, m.Info())), diffusion.NewBatch(rows, m.Info().Dim)
	plan.Start(x, seed, 0)
	return must.Get(x, plan.Run(context.Background(), must.Get(m.Open(model.Options{})), x, seed, 0, nil))
}

func denoise(m model.Model, x diffusion.Batch, sigma float64) diffusion.Batch {
	dst := diffusion.NewBatch(x.Rows, x.Dim)
	return must.Get(dst, must.Get(m.Open(model.Options{})).Denoise(context.Background(), dst, x, sigma))
}

func noised(x diffusion.Batch, sigma float64, seed uint64) diffusion.Batch {
	z := diffusion.NewBatch(x.Rows, x.Dim)
	kernel.Normal(z.Data, z.Dim, kernel.Key{Seed: seed, Purpose: kernel.Exact}, 0)
	kernel.Combine(z.Data, kernel.Term{A: float32(sigma), X: z.Data}, kernel.Term{A: 1, X: x.Data})
	return z
}

func meanEnergy(m *Model, x diffusion.Batch) float64 {
	s := m.Summary()
	s.Add(m.Codec().Decode(x))
	return s.(*energy).mean
}

func cosine[T float32 | int8](x []float32, y []T) (sum float64) {
	for i := range x {
		sum += float64(x[i]) * float64(y[i])
	}
	return sum / float64(len(x))
}

// An enumeration lists every state of a small model with its weight.
type enumeration struct {
	states  diffusion.Batch
	weights []float64
}

func enumerate(matrix []float64, n int, beta float64) enumeration {
	e := enumeration{diffusion.NewBatch(1<<n, n), make([]float64, 1<<n)}
	for s := range e.weights {
		x, exponent := e.states.Row(s), 0.0
		for i := range x {
			x[i] = float32(1 - 2*(s>>i&1))
		}
		for k, a := range matrix {
			exponent += beta / 2 * a * float64(x[k/n]*x[k%n])
		}
		e.weights[s] = math.Exp(exponent)
	}
	return e
}

// meanError returns the squared error a spin of the denoiser, on rows noised to τ.
func (e enumeration) meanError(m *Model, clean diffusion.Batch, tau float64) (sum float64) {
	x := noised(clean, 1/math.Sqrt(tau), 1)
	got := denoise(m, x, 1/math.Sqrt(tau))
	for r := range x.Rows {
		want, total := make([]float64, x.Dim), 0.0
		for s, w := range e.weights {
			w *= math.Exp(tau * float64(x.Dim) * cosine(x.Row(r), e.states.Row(s)))
			total += w
			for i, v := range e.states.Row(s) {
				want[i] += w * float64(v)
			}
		}
		for i, v := range got.Row(r) {
			sum += math.Pow(float64(v)-want[i]/total, 2)
		}
	}
	return sum / float64(len(x.Data))
}

// pairError returns the largest error of the pair correlations of x.
func (e enumeration) pairError(x diffusion.Batch) (worst float64) {
	for i := range x.Dim {
		for j := range i {
			var got, want, total float64
			for s, w := range e.weights {
				want, total = want+w*float64(e.states.Row(s)[i]*e.states.Row(s)[j]), total+w
			}
			for r := range x.Rows {
				got += float64(x.Row(r)[i] * x.Row(r)[j])
			}
			worst = max(worst, math.Abs(got/float64(x.Rows)-want/total))
		}
	}
	return worst
}

func TestSKMatchesEnumeration(t *testing.T) {
	const n, beta = 12, 0.45
	for seed := range uint64(2) {
		matrix := Couplings(n, seed)
		m, exact := must.Get(SK(matrix, beta)), enumerate(matrix, n, beta)
		x := sample(m, 40000, seed)
		if worst := exact.pairError(x); worst > 0.025 {
			t.Errorf("matrix %d: a pair correlation is off by %.4f", seed, worst)
		}
		for _, tau := range []float64{0.1, 0.5, 2} {
			if got := exact.meanError(m, x.Slice(0, 100), tau); got > 5e-4 {
				t.Errorf("matrix %d: at τ = %g the mean's squared error is %.2g", seed, tau, got)
			}
		}
	}
}

// The denoiser serves rows of either sign, and noise so large that the sign is in doubt.
func TestSpikedMeanMatchesEnumeration(t *testing.T) {
	const n, beta = 14, 3
	matrix, _ := Plant(n, beta, 1)
	m, exact := must.Get(Spiked(matrix, beta)), enumerate(matrix, n, beta)
	x := sample(m, 40, 1)
	for _, tau := range []float64{1e-4, 0.05, 1} {
		if got := exact.meanError(m, x, tau); got > 1e-3 {
			t.Errorf("at τ = %g the mean's squared error is %.2g", tau, got)
		}
	}
}

func TestSKEnergy(t *testing.T) {
	m := must.Get(SK(Couplings(400, 1), 0.45))
	if got := meanEnergy(m, sample(m, 192, 1)); math.Abs(got-0.225) > 0.01 {
		t.Errorf("the mean energy is %.4f, want 0.225", got)
	}
}

func TestSpikedOverlapsAndSigns(t *testing.T) {
	const matrices, rows = 8, 24
	var withSpike, withOther, positive float64
	for seed := range uint64(matrices) {
		m, spike := planted(400, 2, seed)
		x := sample(m, rows, seed)
		for r := range rows {
			withSpike += math.Abs(cosine(x.Row(r), spike)) / (matrices * rows)
			withOther += math.Abs(cosine(x.Row(r), x.Row((r+1)%rows))) / (matrices * rows)
			positive += (1 + math.Copysign(1, cosine(x.Row(r), m.rest.field))) / (2 * matrices * rows)
		}
	}
	if math.Abs(withSpike-0.9165) > 0.03 || math.Abs(withOther-0.9165) > 0.03 || math.Abs(positive-0.5) > 0.12 {
		t.Errorf("overlaps %.4f and %.4f, want 0.9165; %.2f of the signs are positive", withSpike, withOther, positive)
	}
}

func TestStateEvolution(t *testing.T) {
	for _, c := range []struct{ beta, tau, want float64 }{
		{0.5, 0.1, 0.11486}, {0.5, 1, 0.59464}, {0.5, 5, 0.96649},
		{1.2, 0, 0.35766}, {1.5, 0, 0.69229}, {2, 0, 0.91651},
	} {
		e := newEvolution(c.beta)
		q := e.next(e.first, c.tau)
		for range e.iterations(c.tau) {
			q = e.next(q, c.tau)
		}
		if math.Abs(q-c.want) > 2e-4 {
			t.Errorf("β = %g, τ = %g: q stops at %.5f, want %.5f", c.beta, c.tau, q, c.want)
		}
	}
}

func TestARowDependsOnItselfAndSigmaAlone(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		n, seed := rapid.IntRange(2, 70).Draw(t, "n"), rapid.Uint64Range(0, 99).Draw(t, "seed")
		m := must.Get(SK(Couplings(n, seed), 0.8))
		if rapid.Bool().Draw(t, "spiked") {
			m, _ = planted(n, 2, seed)
		}
		sigma := rapid.SampledFrom([]float64{0, 1e-9, 0.3, 1, 10, 1e9}).Draw(t, "sigma")
		x := noised(diffusion.NewBatch(rapid.IntRange(1, 220).Draw(t, "rows"), n), 1+sigma, seed)
		r := rapid.IntRange(0, x.Rows-1).Draw(t, "row")
		all := denoise(m, x, sigma)
		if alone := denoise(m, x.Slice(r, r+1), sigma); !slices.Equal(alone.Data, all.Row(r)) {
			t.Fatalf("alone %v, in the batch %v", alone.Data, all.Row(r))
		}
		if slices.ContainsFunc(all.Data, func(v float32) bool { return !(v >= -1 && v <= 1) }) {
			t.Fatal("a barycentre is outside the cube")
		}
	})
}

func TestDenoiserRefusals(t *testing.T) {
	m := must.Get(SK(Couplings(12, 1), 0.45))
	d, x := must.Get(m.Open(model.Options{})), diffusion.NewBatch(2, 12)
	given := x
	given.Given = []float32{1, 1}
	for name, err := range map[string]error{
		"width": d.Denoise(t.Context(), diffusion.NewBatch(2, 11), diffusion.NewBatch(2, 11), 1),
		"rows":  d.Denoise(t.Context(), diffusion.NewBatch(1, 12), x, 1),
		"given": d.Denoise(t.Context(), diffusion.NewBatch(2, 12), given, 1),
		"sigma": d.Denoise(t.Context(), diffusion.NewBatch(2, 12), x, math.NaN()),
	} {
		if err == nil {
			t.Errorf("a wrong %s passed", name)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := d.Denoise(ctx, diffusion.NewBatch(2, 12), x, 1); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled call returned %v", err)
	}
	for _, o := range []model.Options{{Precision: "int16"}, {Guidance: 2}} {
		if _, err := m.Open(o); err == nil {
			t.Errorf("%+v passed", o)
		}
	}
}

func TestGoldenBits(t *testing.T) {
	spiked, _ := planted(37, 1.7, 1)
	for want, m := range map[string]*Model{"c93799fb2876d5d8": must.Get(SK(Couplings(37, 1), 0.7)), "c8aa568aa0b063a9": spiked} {
		hash := sha256.New()
		for _, sigma := range []float64{0.4, 1, 9} {
			hash.Write(raw.Bytes(denoise(m, noised(diffusion.NewBatch(7, 37), sigma, 1), sigma).Data))
		}
		if got := fmt.Sprintf("%.8x", hash.Sum(nil)); got != want {
			t.Errorf("%s: the hash is %s, want %s", m.kind, got, want)
		}
	}
}

// BenchmarkSample reports the share of one core's peak that the default sampler
// spends on AMP's products.
func BenchmarkSample(b *testing.B) {
	for _, n := range []int{12, 100, 1000, 1024, 3000} {
		for _, beta := range []float64{0.45, 2} {
			b.Run(fmt.Sprintf("n=%d/beta=%g", n, beta), func(b *testing.B) {
				m, _ := planted(n, 2, 1)
				if beta < 1 {
					m = must.Get(SK(Couplings(n, 1), beta))
				}
				rows, products := blockRows*max(1, 100/n), 0
				for _, u := range must.Get(solver.NewPlan(solver.Request{}, m.Info())).Updates {
					products += newEvolution(beta).iterations(1 / (u.Sigma * u.Sigma))
				}
				for b.Loop() {
					sample(m, rows, 1)
				}
				b.ReportMetric(float64(b.N*rows)/b.Elapsed().Seconds(), "rows/s")
				b.ReportMetric(2e-9*float64(b.N*rows*products)*float64(n*n)/b.Elapsed().Seconds(), "GFLOP/s")
				b.ReportMetric(float64(products), "products")
			})
		}
	}
}
