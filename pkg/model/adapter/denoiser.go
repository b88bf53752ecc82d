package adapter

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/ebb-sampler/ebb/internal/advice"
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
	input, output []float32
	labels        []int64
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func (d *denoiser) Denoise(ctx context.Context, dst, x diffusion.Batch, sigma float64) (err error) {
	if x.Rows == 0 {
		return nil
	}
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	s.labels, err = d.appendLabels(s.labels[:0], x)
	if err != nil {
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
	s.input = slices.Grow(s.input[:0], n)[:n]
	kernel.Combine(s.input, kernel.Term{A: float32(alpha), X: x.Data})

	guided := d.guidance != 1
	if guided { // one call takes every row twice, the second time with no class
		s.input = append(s.input, s.input...)
		for range x.Rows {
			s.labels = append(s.labels, *d.description.NullClass)
		}
	}
	in := Input{Rows: len(s.input) / x.Dim, X: s.input, Time: time}
	if len(s.labels) > 0 {
		in.Labels = s.labels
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
	d.scheduler.limit(dst, s.input)
	return nil
}

// appendLabels appends the label of each row, if the network takes labels.
func (d *denoiser) appendLabels(labels []int64, x diffusion.Batch) ([]int64, error) {
	classes, null := d.description.Classes, d.description.NullClass
	for i := range x.Rows * min(classes, 1) {
		var given float32 // 1 + the class, as the codec writes it
		if len(x.Given) > 0 {
			given = x.Given[i]
		}
		switch {
		case given >= 1 && given <= float32(classes):
			labels = append(labels, int64(given)-1)
		case given != 0:
			return nil, fmt.Errorf("the model has no class %g", given-1)
		case null == nil:
			return nil, advice.Errorf("the model has no null_class, so it must be given a class from 0 to %d, as in %s", classes-1, advice.Set("Given", "class=0"))
		case d.guidance != 1:
			return nil, advice.Errorf("guidance needs a class to guide towards, as in %s", advice.Set("Given", "class=0"))
		default:
			labels = append(labels, *null)
		}
	}
	return labels, nil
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
