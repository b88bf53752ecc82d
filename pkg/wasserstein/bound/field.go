package bound

import (
	"context"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// A field is a [diffusion.ScoreField] that may be far away, and so may fail.
type field interface {
	score(ctx context.Context, x []float64, sigma float64) ([]float64, error)
	// derivative takes rows of v that have length 1.
	derivative(ctx context.Context, x, v []float64, sigma float64) ([]float64, error)
}

// direct is the field of a model that gives its own.
type direct struct{ diffusion.ScoreField }

func (f direct) score(ctx context.Context, x []float64, sigma float64) ([]float64, error) {
	s := make([]float64, len(x))
	f.Score(s, x, sigma)
	return s, ctx.Err()
}

func (f direct) derivative(ctx context.Context, x, v []float64, sigma float64) ([]float64, error) {
	s := make([]float64, len(x))
	f.ScoreDerivative(s, x, v, sigma)
	return s, ctx.Err()
}

// differences is the field behind any denoiser, by Tweedie's formula.
type differences struct {
	denoiser diffusion.Denoiser
	dim      int
}

func (f differences) score(ctx context.Context, x []float64, sigma float64) ([]float64, error) {
	in, out := narrow(x, f.dim), diffusion.NewBatch(len(x)/f.dim, f.dim)
	for first := 0; first < in.Rows; first += batchRows {
		end := min(first+batchRows, in.Rows)
		if err := f.denoiser.Denoise(ctx, out.Slice(first, end), in.Slice(first, end), sigma); err != nil {
			return nil, err
		}
	}
	s := portable.Widen(out.Data)
	floats.Sub(s, portable.Widen(in.Data))
	floats.Scale(1/(sigma*sigma), s)
	return s, ctx.Err()
}

func (f differences) derivative(ctx context.Context, x, v []float64, sigma float64) ([]float64, error) {
	step, n := sigma/20, len(x) // shorter steps would show float32's rounding
	both := slices.Concat(x, x)
	floats.AddScaled(both[:n], step, v)
	floats.AddScaled(both[n:], -step, v)
	s, err := f.score(ctx, both, sigma)
	if err != nil {
		return nil, err
	}
	floats.Sub(s[:n], s[n:])
	floats.Scale(1/(2*step), s[:n])
	return s[:n], nil
}

// betweenLevels extends a denoiser that answers only at rising levels to all
// others, by keeping the noise that it predicts at the nearest.
func betweenLevels(d diffusion.Denoiser, levels []float64) diffusion.Denoiser {
	return diffusion.DenoiserFunc(func(ctx context.Context, dst, x diffusion.Batch, sigma float64) error {
		level := levels[floats.NearestIdx(levels, sigma)]
		err := d.Denoise(ctx, dst, x, level)
		for i, v := range x.Data {
			dst.Data[i] = v + float32(sigma/level)*(dst.Data[i]-v)
		}
		return err
	})
}

func (j *job) random(stream uint64) *rand.Rand { return rand.New(rand.NewPCG(j.Seed, stream)) }

func normals(random *rand.Rand, n int) []float64 {
	z := make([]float64, n)
	for i := range z {
		z[i] = random.NormFloat64()
	}
	return z
}

func narrow(x []float64, dim int) diffusion.Batch {
	return diffusion.Batch{Rows: len(x) / dim, Dim: dim, Data: portable.AppendAs[float32](nil, x...)}
}
