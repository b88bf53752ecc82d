// Package likelihood finds the density of a model of points from its denoiser alone.
//
// The probability-flow equation dx/dσ = (x − D)/σ carries each noised law onto the next
// (Song et al. 2021). So for a path from a low level to a high one,
//
//	log p(x) = log p_high(x(high)) + ∫ (dim − tr ∂D/∂x) d log σ
//
// and p_high is as good as normal. The trace comes from differences of the denoiser.
package likelihood

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// Options are those of [NewFlow]. Zero values are defaults.
type Options struct {
	// Sigma is the level that paths start from, in the user's units. The result is the
	// density of the model's law with so much noise. By default it is the model's lowest level.
	Sigma float64
	// Probes is the number of random directions that estimate the trace (Hutchinson 1989). With as
	// many as a row has values, the trace is exact. That is the default up to 128 values, and 8 beyond.
	Probes int
	// Tolerance is the error in nats that the steps aim at. The default is 0.01
	// where the trace is exact, and otherwise 0.001 for each value of a row.
	Tolerance float64
	Seed      uint64 // picks the probes
}

const maxExactDim, usualProbes = 128, 8

// Validate reports what is wrong with the options whatever the model.
func (o Options) Validate() error {
	switch {
	case !(o.Sigma >= 0 && o.Sigma <= math.MaxFloat64):
		return fmt.Errorf("a noise level must be positive and finite, not %g", o.Sigma)
	case o.Probes < 0 || o.Probes == 1:
		return errors.New("it takes at least 2 probes to know their error")
	case o.Tolerance != 0 && !(o.Tolerance >= 1e-4 && o.Tolerance <= math.MaxFloat64):
		return fmt.Errorf("a tolerance of %g is under 0.0001, which the rounding of a denoiser does not allow", o.Tolerance)
	}
	return nil
}

// A Flow scores the rows of one model. It is safe for concurrent use.
type Flow struct {
	Options
	info     diffusion.Info
	denoiser diffusion.Denoiser

	lo, hi   float64 // the levels, in the model's coordinates
	finest   float64 // about the deviation of the model's narrowest feature
	variance float64 // the mean over the coordinates of the clean rows
	mean     []float64
	root     []float64 // of the covariance at hi: its Cholesky factor, or else its diagonal
}

// NewFlow returns the flow of a model whose forward process is Gaussian. The denoiser should work in float32.
func NewFlow(info diffusion.Info, d diffusion.Denoiser, o Options) (*Flow, error) {
	if err := cmp.Or(o.Validate(), info.Validate()); err != nil {
		return nil, err
	}
	if info.Equation != nil || info.Density != nil || info.Cells > 0 || info.Spins {
		return nil, errors.New("the model has no Gaussian denoiser, and so no probability flow")
	}
	f := &Flow{Options: o, info: info, denoiser: d, mean: make([]float64, info.Dim)}
	copy(f.mean, info.Mean)
	if f.Probes == 0 && info.Dim > maxExactDim {
		f.Probes = usualProbes
	}
	if f.Probes >= info.Dim {
		f.Probes = 0
	}
	if f.Tolerance = cmp.Or(o.Tolerance, 0.01); f.Probes > 0 {
		f.Tolerance = cmp.Or(o.Tolerance, max(0.01, 0.001*float64(info.Dim)))
	}
	f.chooseLevels()
	if !(f.lo < f.hi) || float32(f.lo) < 1e-12 {
		return nil, fmt.Errorf("σ = %g is beyond the levels of the model", o.Sigma)
	}
	f.matchTop()
	return f, nil
}

func (f *Flow) chooseLevels() {
	hi, lo := f.info.Span()
	f.hi, f.lo, f.finest = hi, lo, 30*lo
	if len(f.info.Schedule) > 0 { // such a model may have features that are finer than its lowest level
		f.finest = lo
	} else if f.info.Exact {
		f.lo /= 4 // what sampling cannot see still changes the density far out in a tail
	}
	if f.Sigma > 0 {
		f.lo = f.Sigma / f.info.Unit()
	}
	if len(f.info.Schedule) == 0 {
		f.hi = max(f.hi, 10*f.lo)
	}
}

// matchTop gives the normal law at the highest level the moments of the noised data.
func (f *Flow) matchTop() {
	dim, noise := f.info.Dim, portable.Square(f.hi)
	for j := range dim {
		f.variance += f.info.VarianceOf(j) / float64(dim)
		f.root = append(f.root, math.Sqrt(f.info.VarianceOf(j)+noise))
	}
	if len(f.info.Covariance) > 0 {
		covariance := append([]float64(nil), f.info.Covariance...)
		for j := range dim {
			covariance[j*dim+j] += noise
		}
		if root, ok := portable.Cholesky(covariance, dim); ok {
			f.root = root
		}
	}
}

// logTop returns the log density of a centred row at the highest level. It overwrites the row.
func (f *Flow) logTop(x []float64) (log float64) {
	dim, stride := len(x), 1
	if len(f.root) > dim {
		stride = dim + 1
		portable.SolveLower(f.root, x)
	}
	for j, z := range x {
		if stride == 1 {
			z /= f.root[j]
		}
		log -= portable.Mul(z, z/2) + portable.Log(f.root[j*stride]*math.Sqrt(2*math.Pi))
	}
	return log
}

// Rows returns how many rows a call of [Flow.LogDensity] should get.
func (f *Flow) Rows() int {
	const values = 1 << 15 // in a call of the denoiser
	return min(max(values/(f.info.Dim*f.copies()), 1), 256)
}

// LogDensity stores the log density of each row of x in dst, and in errs its standard error, which is mostly that of any probes. The rows are
// row-major, numbered from firstRow, and in the model's coordinates. The density is that of the user's units. It is NaN
// for a row so far out that the denoiser overflows. A row's result does not depend on the others.
func (f *Flow) LogDensity(ctx context.Context, dst, errs, x []float64, firstRow uint64) error {
	dim, s := f.info.Dim, &stepper{Flow: f}
	from, to := portable.Log(f.lo), portable.Log(f.hi)
	paths := make([]*path, len(dst))
	for i := range paths {
		p := f.newPath(firstRow + uint64(i))
		for j, v := range x[i*dim:][:dim] {
			p.state[j] = (v - f.mean[j]) / f.width(f.lo)
		}
		paths[i] = p
	}
	if err := s.follow(ctx, paths, from, to); err != nil {
		return err
	}
	for i, p := range paths {
		centred := p.state[:dim]
		for j := range centred {
			centred[j] *= f.width(f.hi)
		}
		integral, variance := meanAndVariance(p.state[dim:])
		dst[i] = f.logTop(centred) + integral - portable.Mul(float64(dim), portable.Log(f.info.Unit()))
		errs[i] = math.Sqrt(p.squaredError + variance)
	}
	return nil
}

// width returns about the deviation of a coordinate at a level. Divided by it, a path is nearly still at both ends.
func (f *Flow) width(sigma float64) float64 { return math.Sqrt(f.variance + portable.Square(sigma)) }

// meanAndVariance returns the mean of independent estimates, and the variance of that mean.
func meanAndVariance(values []float64) (mean, variance float64) {
	n := float64(len(values))
	for _, v := range values {
		mean += v / n
	}
	for _, v := range values {
		variance += portable.Square(v-mean) / (n * max(n-1, 1))
	}
	return mean, variance
}
