package bound

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// A truth is a Truth seen in the model's coordinates, where its own are
// offset + ratio·x.
type truth struct {
	law      Truth
	denoiser diffusion.Denoiser
	offset   []float64
	ratio    float64
	info     diffusion.Info // the model's
}

func shiftOf(info diffusion.Info, k int) float64 {
	if len(info.Shift) == 0 {
		return 0
	}
	return info.Shift[k]
}

func newTruth(law Truth, info diffusion.Info) *truth {
	own := law.Info()
	t := &truth{law: law, info: info, ratio: info.Unit() / own.Unit()}
	for k := range info.Dim {
		t.offset = append(t.offset, (shiftOf(info, k)-shiftOf(own, k))/own.Unit())
	}
	return t
}

func (t *truth) draw(n int, seed uint64) []float64 {
	rows := t.law.Draw(n, seed)
	for i, v := range rows {
		rows[i] = (v - shiftOf(t.info, i%t.info.Dim)) / t.info.Unit()
	}
	return rows
}

func (t *truth) score(x []float64, sigma float64) []float64 {
	own, s := floats.ScaleTo(make([]float64, len(x)), t.ratio, x), make([]float64, len(x))
	for row := range slices.Chunk(own, t.info.Dim) {
		floats.Add(row, t.offset)
	}
	t.law.Score(s, own, sigma*t.ratio)
	floats.Scale(t.ratio, s)
	return s
}

func (t *truth) Denoise(ctx context.Context, dst, x diffusion.Batch, sigma float64) error {
	own := diffusion.NewBatch(x.Rows, x.Dim)
	for i := range x.Rows {
		for k, v := range x.Row(i) {
			own.Data[i*x.Dim+k] = float32(t.offset[k] + t.ratio*float64(v))
		}
	}
	err := t.denoiser.Denoise(ctx, dst, own, sigma*t.ratio)
	for i := range x.Rows {
		for k, v := range dst.Row(i) {
			dst.Data[i*x.Dim+k] = float32((float64(v) - t.offset[k]) / t.ratio)
		}
	}
	return err
}

// noised returns draws from the truth noised to sigma, each near sigma times
// its row of epsilon. They follow the probability-flow equation down from
// infinity, where y = x/σ is ε: in r = 1/σ it reads dy/dr = D(y/r, 1/r).
func (t *truth) noised(epsilon []float64, sigma float64) []float64 {
	// Runge–Kutta steps: a few while every component is hidden, then short ones in log σ.
	const hiddenSteps, ratio = 4, 1.05
	hidden := 1 / max(sigma, t.law.Info().SigmaMax/t.ratio)
	y, x := slices.Clone(epsilon), make([]float64, len(epsilon))
	for r, h := 0.0, hidden/hiddenSteps; h > 1e-9*r; h = min(max(hidden/hiddenSteps*min(1, hidden/r), (ratio-1)*r), 1/sigma-r) {
		next, slope := slices.Clone(y), make([]float64, len(y))
		for _, stage := range [4]struct{ part, weight float64 }{{0, 1}, {0.5, 2}, {0.5, 2}, {1, 1}} {
			level := 1 / max(r+h*stage.part, 1e-5*h)
			floats.Scale(level, floats.AddScaledTo(x, y, stage.part*h, slope))
			floats.AddScaledTo(slope, x, level*level, t.score(x, level))
			floats.AddScaled(next, stage.weight*h/6, slope)
		}
		y, r = next, r+h
	}
	floats.Scale(sigma, y)
	return y
}
