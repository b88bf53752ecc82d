package solver

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/model/mixture"
)

// line is a mixture of normals in one dimension, with its closed forms.
type line struct{ weights, means, variances []float64 }

var (
	twoModes = line{[]float64{0.3, 0.7}, []float64{-1, 1}, []float64{0.04, 0.09}}
	bell     = line{[]float64{1}, []float64{0.5}, []float64{0.49}}
)

func (l line) posteriorMean(x, sigma float64) float64 {
	logs, top := make([]float64, 0, 4), math.Inf(-1)
	for k, w := range l.weights {
		v := l.variances[k] + sigma*sigma
		logs = append(logs, math.Log(w/math.Sqrt(v))-(x-l.means[k])*(x-l.means[k])/(2*v))
		top = max(top, logs[k])
	}
	var sum, total float64
	for k, m := range l.means {
		w := math.Exp(logs[k] - top)
		sum, total = sum+w*(m+(x-m)*l.variances[k]/(l.variances[k]+sigma*sigma)), total+w
	}
	return sum / total
}

func (l line) Denoise(_ context.Context, dst, x diffusion.Batch, sigma float64) error {
	for i, v := range x.Data {
		dst.Data[i] = float32(l.posteriorMean(float64(v), sigma))
	}
	return nil
}

// cdf is that of x₀ + σε.
func (l line) cdf(x, sigma float64) (p float64) {
	for k, w := range l.weights {
		p += w * math.Erfc((l.means[k]-x)/math.Sqrt(2*(l.variances[k]+sigma*sigma))) / 2
	}
	return p
}

func (l line) info() diffusion.Info {
	var mean, square float64
	for k, w := range l.weights {
		mean, square = mean+w*l.means[k], square+w*(l.variances[k]+l.means[k]*l.means[k])
	}
	return diffusion.Info{Dim: 1, Mean: []float64{mean}, Variance: []float64{max(square-mean*mean, 0)}, Cost: 10}
}

func mustPlan(t testing.TB, r Request, info diffusion.Info) *Plan {
	t.Helper()
	p, err := NewPlan(r, info)
	if err != nil {
		t.Fatalf("%+v: %v", r, err)
	}
	return p
}

// apply starts and runs x, and returns it.
func apply(t testing.TB, p *Plan, d diffusion.Denoiser, x diffusion.Batch, seed uint64) diffusion.Batch {
	t.Helper()
	p.Start(x, seed, 0)
	if err := p.Run(t.Context(), d, x, seed, 0, nil); err != nil {
		t.Fatalf("%s on %s, %d steps: %v", p.Solver, p.Grid, p.Steps(), err)
	}
	return x
}

func column(values ...float32) diffusion.Batch {
	return diffusion.Batch{Rows: len(values), Dim: 1, Data: slices.Clone(values)}
}

// exact returns n draws.
func (l line) exact(n int) diffusion.Batch {
	r, x := rand.New(rand.NewPCG(1, 2)), diffusion.NewBatch(n, 1)
	for i := range x.Data {
		k := 0
		for u := r.Float64(); u > l.weights[k]; k++ {
			u -= l.weights[k]
		}
		x.Data[i] = float32(l.means[k] + math.Sqrt(l.variances[k])*r.NormFloat64())
	}
	return x
}

func rms(x, y []float32) float64 {
	sum := 0.0
	for i := range x {
		sum += float64(x[i]-y[i]) * float64(x[i]-y[i])
	}
	return math.Sqrt(sum / float64(len(x)))
}

// open returns a mixture's description and its denoiser.
func open(t testing.TB, m *mixture.Model) (diffusion.Info, diffusion.Denoiser) {
	d, err := m.Open(model.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return m.Info(), d
}

// fast returns l as a model of the mixture package, whose denoiser is vectorised.
func (l line) fast(t testing.TB) (diffusion.Info, diffusion.Denoiser) {
	m, err := mixture.New(mixture.Parameters{Weights: l.weights, Means: slices.Collect(slices.Chunk(l.means, 1)), Variances: l.variances})
	if err != nil {
		t.Fatal(err)
	}
	return open(t, m)
}

// finished returns the rows of one value in the user's units.
func finished(p *Plan, info diffusion.Info, x diffusion.Batch) []float64 {
	shift, scale := p.Output(append(slices.Clone(info.Shift), 0), info.Unit())
	values := make([]float64, x.Rows)
	for i, v := range x.Data {
		values[i] = shift[0] + scale*float64(v)
	}
	return values
}

// encoded returns values in the model's coordinates.
func encoded(info diffusion.Info, values []float64) diffusion.Batch {
	x := diffusion.NewBatch(len(values), 1)
	for i, v := range values {
		x.Data[i] = float32((v - info.Shift[0]) / info.Scale)
	}
	return x
}

func mustFit(t testing.TB, r Request, info diffusion.Info, d diffusion.Denoiser) *Plan {
	t.Helper()
	r, err := Fit(t.Context(), r, info, d, nil)
	if err != nil {
		t.Fatalf("%+v: %v", r, err)
	}
	return mustPlan(t, r, info)
}
