package adapter

import (
	"context"
	"slices"
	"sync"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// gains gives, for each kind of prediction p, the estimate of x₀ as skip·x + out·p.
var gains = map[string]func(alpha, sigma float64) (skip, out float64){
	Noise:    func(_, sigma float64) (float64, float64) { return 1, -sigma },
	Clean:    func(_, _ float64) (float64, float64) { return 0, 1 },
	V:        func(alpha, sigma float64) (float64, float64) { return alpha * alpha, -alpha * sigma },
	Score:    func(alpha, sigma float64) (float64, float64) { return 1, alpha * sigma * sigma },
	Velocity: func(_, sigma float64) (float64, float64) { return 1 / (1 + sigma), -sigma / (1 + sigma) },
}

type denoiser struct {
	*Adapter
	network  Network
	guidance float64
}

type scratch struct {
	Input
	output []float32
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func (d *denoiser) Denoise(ctx context.Context, dst, x diffusion.Batch, sigma float64) (err error) {
	if x.Rows == 0 {
		return nil
	}
	if decoded := sizeOf(d.description.Decoded); sigma == diffusion.Decode && decoded > 0 && dst.ExtraDim() == decoded {
		copy(dst.Data, x.Data)
		return d.network(ctx, dst.Extra, Input{Rows: x.Rows, X: x.Data, Decode: true})
	}
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	s.Rows, s.Labels, s.Vectors = x.Rows, s.Labels[:0], s.Vectors[:0]
	if err := d.appendConditions(&s.Input, x); err != nil {
		return err
	}
	if d.description.WholeTime { // so that the time, the input's scale and the gains agree
		sigma, err = d.trainedLevel(sigma)
		if err != nil {
			return err
		}
	}
	alpha, time := d.at(sigma)
	n := len(x.Data)
	s.X, s.Time = slices.Grow(s.X[:0], n)[:n], time
	kernel.Combine(s.X, kernel.Term{A: float32(alpha), X: x.Data})

	guided := d.guidance != 1
	if guided {
		d.appendNulls(&s.Input)
	}
	in := s.Input
	if len(in.Labels) == 0 {
		in.Labels = nil
	}
	if len(in.Vectors) == 0 {
		in.Vectors = nil
	}
	s.output = slices.Grow(s.output[:0], len(in.X))[:len(in.X)]
	if err := d.network(ctx, s.output, in); err != nil {
		return err
	}
	prediction := s.output[:n]
	if guided {
		kernel.Combine(prediction, kernel.Term{A: float32(d.guidance), X: prediction}, kernel.Term{A: float32(1 - d.guidance), X: s.output[n:]})
	}
	skip, out := gains[d.scheduler.Prediction](alpha, sigma)
	kernel.Combine(dst.Data, kernel.Term{A: float32(skip), X: x.Data}, kernel.Term{A: float32(out), X: prediction})
	d.scheduler.limit(dst, s.X)
	return nil
}

// limit clips or thresholds estimates, with room for a row as scratch. It leaves
// alone a batch that is not finite, which the solver must see to report.
func (s *Scheduler) limit(x diffusion.Batch, scratch []float32) {
	switch {
	case !s.Thresholding && !s.Clip || kernel.FirstNonFinite(x.Data) >= 0:
	case s.Thresholding:
		for i := range x.Rows {
			row := x.Row(i)
			bound := min(max(magnitudeAt(s.ThresholdRatio, row, scratch), 1), float32(s.ThresholdMax))
			clip(row, bound)
			kernel.Combine(row, kernel.Term{A: 1 / bound, X: row})
		}
	default:
		clip(x.Data, float32(s.ClipRange))
	}
}

func clip(values []float32, bound float32) {
	for i, v := range values {
		values[i] = min(max(v, -bound), bound)
	}
}

// magnitudeAt returns a quantile of the absolute values, interpolated as torch.quantile does.
func magnitudeAt(quantile float64, values, scratch []float32) float32 {
	sorted := scratch[:len(values)]
	for i, v := range values {
		sorted[i] = max(v, -v)
	}
	slices.Sort(sorted)
	position := float64(quantile * float64(len(sorted)-1))
	i := int(position)
	low, high := sorted[i], sorted[min(i+1, len(sorted)-1)]
	return low + float32(float32(position-float64(i))*(high-low))
}
