package solver

import (
	"context"
	"math"
	"testing"

	"github.com/ebb-sampler/ebb/pkg/diffusion"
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
