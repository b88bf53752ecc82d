package mixture

import (
	"context"
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"
	"pgregory.net/rapid"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/internal/property"
	"github.com/ebb-sampler/ebb/internal/raw"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
)

// unequal returns a seeded mixture with unequal weights and spreads, around a centre and on a scale.
func unequal(seed uint64, count, dim int, full bool, centre, scale float64) (p Parameters) {
	r := rand.New(rand.NewPCG(seed, 0))
	list := func(n int, centre, scale float64) []float64 {
		x := make([]float64, n)
		for i := range x {
			x[i] = math.FMA(scale, math.FMA(2, r.Float64(), -1), centre)
		}
		return x
	}
	p.Weights = list(count, 1, 0.9)
	for range count {
		p.Means = append(p.Means, list(dim, centre, 2*scale))
		root, covariance := list(dim*(dim+2), 0, scale/2), make([]float64, dim*dim)
		for n := range covariance {
			covariance[n] = portable.Dot(root[n/dim*(dim+2):][:dim+2], root[n%dim*(dim+2):])
		}
		if full {
			p.Covariances = append(p.Covariances, covariance)
		} else {
			p.Variances = append(p.Variances, covariance[0])
		}
	}
	return p
}

func mustOpen(t rapid.TB, p Parameters) (*Model, diffusion.Denoiser) {
	m, err := New(p)
	if err != nil {
		t.Fatal(err)
	}
	d, err := m.Open(model.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return m, d
}

func denoised(t rapid.TB, d diffusion.Denoiser, x diffusion.Batch, sigma float64) diffusion.Batch {
	dst := diffusion.NewBatch(x.Rows, x.Dim)
	if err := d.Denoise(context.Background(), dst, x, sigma); err != nil {
		t.Fatal(err)
	}
	return dst
}

// noisyRows returns draws with noise added, in the model's coordinates.
func noisyRows(m *Model, rows int, sigma float64) diffusion.Batch {
	x := diffusion.NewBatch(rows, m.info.Dim)
	kernel.Normal(x.Data, x.Dim, kernel.Key{}, 0)
	for i, v := range m.Draw(rows, 1) {
		x.Data[i] = float32(math.FMA(sigma, float64(x.Data[i]), (v-m.info.Shift[i%x.Dim])/m.info.Scale))
	}
	return x
}

// tweedie returns x + σ²·∇log p(x) by gonum's densities, for a row and σ in the model's coordinates.
func tweedie(p Parameters, info diffusion.Info, row []float32, sigma float64) []float64 {
	x, logs, scores := make([]float64, len(row)), []float64{}, [][]float64{}
	for j, v := range row {
		x[j] = float64(v)
	}
	for k, mean := range p.Means {
		covariance := mat.NewSymDense(len(x), nil)
		for i := range x {
			for j := range x {
				covariance.SetSym(i, j, p.covariance(k, i, j)/(info.Scale*info.Scale))
			}
			covariance.SetSym(i, i, covariance.At(i, i)+sigma*sigma)
		}
		normal, _ := distmv.NewNormal(difference(mean, info.Shift, info.Scale), covariance, nil)
		logs, scores = append(logs, math.Log(p.Weights[k])+normal.LogProb(x)), append(scores, normal.ScoreInput(nil, x))
	}
	for k, score := range scores {
		floats.AddScaled(x, sigma*sigma*math.Exp(logs[k]-floats.LogSumExp(logs)), score)
	}
	return x
}

func TestDenoiserIsTweediesFormula(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		units := rapid.SampledFrom([][2]float64{{0, 1}, {1e6, 1}, {0, 1e-6}, {1e6, 1e-3}, {-3, 1e40}}).Draw(t, "centre and scale")
		p := unequal(rapid.Uint64().Draw(t, "seed"), rapid.IntRange(1, 30).Draw(t, "count"), rapid.IntRange(1, 11).Draw(t, "dim"),
			rapid.Bool().Draw(t, "full"), units[0], units[1])
		sigma := rapid.SampledFrom([]float64{0, 1e-6, 0.01, 0.3, 1, 80, 1e4}).Draw(t, "σ")
		m, d := mustOpen(t, p)
		x := noisyRows(m, rapid.IntRange(1, 300).Draw(t, "rows"), sigma)
		all := denoised(t, d, x, sigma)
		for i := x.Rows - 1; i >= 0; i -= 43 {
			if alone := denoised(t, d, x.Slice(i, i+1), sigma); !slices.Equal(alone.Data, all.Row(i)) {
				t.Fatalf("row %d is %v alone and %v in its batch", i, alone.Data, all.Row(i))
			}
			for j, want := range tweedie(p, m.Info(), x.Row(i), sigma) {
				if got := float64(all.Row(i)[j]); !(math.Abs(got-want) < 1e-5) {
					t.Fatalf("row %d, column %d is %v, want %v", i, j, got, want)
				}
			}
		}
	})
}

// Expanding |x − μ|² would lose the difference between the two close components.
func TestNarrowNeighboursFarFromTheCentre(t *testing.T) {
	p := Parameters{Means: [][]float64{{-1000}, {1000}, {1000.1}}, Variances: []float64{0.001, 0.001, 0.002}, Weights: []float64{2, 1, 1}}
	m, d := mustOpen(t, p)
	const sigma = 4e-5
	x := noisyRows(m, 100, sigma)
	for i, got := range denoised(t, d, x, sigma).Data {
		if want := tweedie(p, m.Info(), x.Row(i), sigma)[0]; !(math.Abs(float64(got)-want) < sigma/100) {
			t.Fatalf("row %d is %v, want %v", i, got, want)
		}
	}
}

func TestPointMassesReturnTheirPoints(t *testing.T) {
	means := [][]float64{{5, -1}, {5, -1.001}, {-2, 3}}
	for _, p := range []Parameters{
		{Means: means, Variances: make([]float64, 3)},
		{Means: means, Covariances: slices.Repeat([][]float64{make([]float64, 4)}, 3)},
		{Means: means[:1], Variances: []float64{0}},
	} {
		m, d := mustOpen(t, p)
		for _, sigma := range []float64{0, 1e-30, m.Info().SigmaMin} {
			if got, want := denoised(t, d, noisyRows(m, 50, sigma), sigma), noisyRows(m, 50, 0); !slices.Equal(got.Data, want.Data) {
				t.Errorf("at σ = %g, %v gives %v, want %v", sigma, p, got.Data, want.Data)
			}
		}
	}
}

func TestDenoiserRefusesBadCalls(t *testing.T) {
	_, d := mustOpen(t, Ring8().given)
	good, cancelled := diffusion.NewBatch(3, 2), func() context.Context {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		return ctx
	}()
	for i, err := range []error{
		d.Denoise(t.Context(), good, diffusion.NewBatch(2, 3), 1),
		d.Denoise(t.Context(), diffusion.NewBatch(2, 2), good, 1),
		d.Denoise(t.Context(), good, diffusion.Batch{Rows: 3, Dim: 2, Data: good.Data, Given: good.Data}, 1),
		d.Denoise(t.Context(), good, good, math.NaN()),
		d.Denoise(cancelled, good, good, 1),
	} {
		if err == nil {
			t.Errorf("call %d succeeded", i)
		}
	}
	good.Data[2] = float32(math.NaN())
	if i := kernel.FirstNonFinite(denoised(t, d, good, 1).Data); i != 2 {
		t.Errorf("a NaN at 2 shows at %d", i)
	}
}

// The checksums are the same on every processor. Changing one changes users' output.
func TestGolden(t *testing.T) {
	for full, want := range map[bool]string{false: "ff41f4eb", true: "cc7e3bc3"} {
		m, d := mustOpen(t, unequal(1, 11, 9, full, 3, 0.7))
		if got := fmt.Sprintf("%08x", crc32.ChecksumIEEE(raw.Bytes(denoised(t, d, noisyRows(m, 93, 0.9), 0.9).Data))); got != want {
			t.Errorf("with full covariances %v, the checksum is %s, want %s", full, got, want)
		}
	}
}

func BenchmarkDenoise(b *testing.B) {
	for _, c := range []struct {
		count, dim int
		full       bool
	}{{25, 2, false}, {25, 3, false}, {1000, 2, false}, {64, 32, false}, {64, 130, false}, {25, 2, true}, {64, 32, true}} {
		b.Run(fmt.Sprintf("count=%d/dim=%d/full=%v", c.count, c.dim, c.full), func(b *testing.B) {
			m, d := mustOpen(b, unequal(1, c.count, c.dim, c.full, 0, 1))
			x, dst := noisyRows(m, 1024, 1), diffusion.NewBatch(1024, c.dim)
			b.ReportAllocs()
			for b.Loop() {
				if err := d.Denoise(b.Context(), dst, x, 1); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*x.Rows), "ns/row")
		})
	}
}
