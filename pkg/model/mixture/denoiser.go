package mixture

import (
	"context"
	"fmt"
	"sync"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// leastSigma keeps the log densities of point masses finite. Lower levels count as this one.
const leastSigma = 1e-12

// A posterior works out posterior means for one goroutine. It takes points as
// columns, so that vectors run across points and are full in any dimension.
type posterior interface {
	// setNoise prepares for noise of a variance.
	setNoise(variance float64)
	// mean returns the posterior means of the columns of x, which it may overwrite.
	mean(x kernel.Matrix) kernel.Matrix
}

type denoiser struct {
	dim        int
	blockRows  int // rows taken at once, to stay in the first cache
	workspaces sync.Pool
}

type workspace struct {
	posterior
	columns kernel.Matrix
}

func newDenoiser(components []component) *denoiser {
	dim := len(components[0].mean)
	prepare, floatsPerRow := prepareSpherical, len(components)+2*dim
	if components[0].axes != nil {
		prepare, floatsPerRow = prepareFull, floatsPerRow+len(components)*dim
	}
	newPosterior := prepare(components)
	return &denoiser{
		dim:        dim,
		blockRows:  64 * max(1, min(96/floatsPerRow, 3)),
		workspaces: sync.Pool{New: func() any { return &workspace{posterior: newPosterior()} }},
	}
}

// Denoise implements [diffusion.Denoiser].
func (d *denoiser) Denoise(ctx context.Context, dst, x diffusion.Batch, sigma float64) error {
	switch {
	case x.Dim != d.dim || dst.Dim != d.dim || x.Rows < 0 || len(x.Data) != x.Rows*d.dim || len(dst.Data) != len(x.Data):
		return fmt.Errorf("a mixture in %d dimensions cannot denoise %d × %d values into %d × %d", d.dim, x.Rows, x.Dim, dst.Rows, dst.Dim)
	case len(x.Given) > 0:
		return fmt.Errorf("a mixture takes no given values, and the batch has %d", len(x.Given))
	case !(sigma >= 0 && sigma <= maxMagnitude):
		return fmt.Errorf("%g is not a noise level", sigma)
	}
	w := d.workspaces.Get().(*workspace)
	defer d.workspaces.Put(w)
	sigma = max(sigma, leastSigma)
	w.setNoise(float64(sigma * sigma))
	for i := 0; i < x.Rows; i += d.blockRows {
		if err := ctx.Err(); err != nil {
			return err
		}
		rows := min(d.blockRows, x.Rows-i)
		w.columns.Resize(d.dim, rows)
		kernel.Transpose(w.columns, kernel.Dense(x.Data[i*d.dim:], rows, d.dim))
		kernel.Transpose(kernel.Dense(dst.Data[i*d.dim:], rows, d.dim), w.mean(w.columns))
	}
	return nil
}

func logWeights(components []component) []float64 {
	logs := make([]float64, len(components))
	for k, c := range components {
		logs[k] = portable.Log(c.weight)
	}
	return logs
}
