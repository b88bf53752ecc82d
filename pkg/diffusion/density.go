package diffusion

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/ebb-sampler/ebb/pkg/density"
)

// A Density is what a model that is known by its log density says of itself.
//
// Such a model has no noisy form. Its denoiser carries calls of the density, so that scorers serve it as
// they do any other: see [DensityDenoiser].
type Density struct {
	Target  density.Target
	Sampler *density.Sampler // nil until the density is explored
	// Variables, if set, name what a finished row is decoded to: see [VariablesDenoiser].
	Variables []string `json:",omitempty"`
}

func (d *Density) validate(dim int) error {
	if d.Target.Dim != dim {
		return errors.New("the density does not have the model's dimension")
	}
	if d.Sampler == nil {
		return d.Target.Validate()
	}
	return cmp.Or(d.Target.Validate(), d.Sampler.Validate(dim))
}

// The levels at which the denoiser of a density is asked.
const (
	valueAlone   = 1
	withGradient = 2
)

// DensityDenoiser returns the denoiser that carries calls of f. Each float64 travels as two halves:
// a coordinate in Data and in Given, and the log density in two extra columns. The answer's Data is the gradient.
func DensityDenoiser(f density.Func) Denoiser {
	return DenoiserFunc(func(ctx context.Context, dst, x Batch, level float64) error {
		if len(x.Given) != len(x.Data) || len(dst.Extra) != 2*x.Rows {
			return errors.New("the model is a density, and has no denoiser")
		}
		points, logp, gradient := pointsOf(x), make([]float64, x.Rows), []float64(nil)
		if level == withGradient {
			gradient = make([]float64, len(points))
		}
		if err := f(ctx, logp, gradient, points); err != nil {
			return err
		}
		for i, v := range logp {
			dst.Extra[2*i], dst.Extra[2*i+1] = halves(v)
		}
		for i, v := range gradient {
			dst.Data[i] = float32(v)
		}
		return nil
	})
}

// DensityFunc is the inverse of [DensityDenoiser].
func DensityFunc(d Denoiser) density.Func {
	return func(ctx context.Context, logp, gradient, points []float64) error {
		rows, level := len(logp), float64(valueAlone)
		x, dst := batchOf(points, rows), NewBatch(rows, len(points)/rows)
		dst.Extra = make([]float32, 2*rows)
		if gradient != nil {
			level = withGradient
		}
		if err := d.Denoise(ctx, dst, x, level); err != nil {
			return err
		}
		for i := range logp {
			logp[i] = joined(dst.Extra[2*i], dst.Extra[2*i+1])
		}
		for i := range gradient {
			gradient[i] = float64(dst.Data[i])
		}
		return nil
	}
}

func batchOf(points []float64, rows int) Batch {
	x := NewBatch(rows, len(points)/rows)
	x.Given = make([]float32, len(points))
	for i, v := range points {
		x.Data[i], x.Given[i] = halves(v)
	}
	return x
}

func pointsOf(x Batch) []float64 {
	points := make([]float64, len(x.Data))
	for i := range points {
		points[i] = joined(x.Data[i], x.Given[i])
	}
	return points
}

func halves(v float64) (high, low float32) {
	bits := math.Float64bits(v)
	return math.Float32frombits(uint32(bits >> 32)), math.Float32frombits(uint32(bits))
}

func joined(high, low float32) float64 {
	return math.Float64frombits(uint64(math.Float32bits(high))<<32 | uint64(math.Float32bits(low)))
}
