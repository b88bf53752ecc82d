package network

import (
	"context"
	"fmt"
	"math"
	"sync"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/mlp"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// A pass takes blocks of rows to the perceptron, and its outputs to clean rows.
type pass interface {
	setLevel(sigma float64)
	// read stores the perceptron's inputs for the rows x.
	read(inputs kernel.Matrix, x diffusion.Batch)
	// answer stores the denoised rows of the last read, given the outputs for them.
	answer(dst, x diffusion.Batch, outputs kernel.Matrix)
}

type denoiser struct {
	net           *mlp.Perceptron
	levels        levels
	dim, givenDim int
	scratch       sync.Pool
}

type scratch struct {
	pass
	mlp.Activations
	level  [levelFeatures]float32
	inputs kernel.Matrix
}

func newDenoiser(m *Model) *denoiser {
	d := &denoiser{net: m.packed(), levels: m.head.levels(), dim: m.codec.Dim(), givenDim: m.codec.GivenDim()}
	d.scratch.New = func() any { return &scratch{pass: m.head.newPass()} }
	return d
}

// Denoise implements [diffusion.Denoiser].
func (d *denoiser) Denoise(ctx context.Context, dst, x diffusion.Batch, sigma float64) error {
	switch {
	case x.Dim != d.dim || len(x.Data) != x.Rows*d.dim || dst.Dim != d.dim || len(dst.Data) != len(x.Data):
		return fmt.Errorf("the network takes rows of %d values, not %d", d.dim, x.Dim)
	case len(x.Given) != 0 && len(x.Given) != x.Rows*d.givenDim:
		return fmt.Errorf("the network takes %d given values for a row, not %d", d.givenDim, x.GivenDim())
	case !(sigma >= 0 && sigma <= math.MaxFloat64):
		return fmt.Errorf("the noise level %g is negative or not finite", sigma)
	}
	s := d.scratch.Get().(*scratch)
	defer d.scratch.Put(s)
	s.setLevel(sigma)
	d.levels.features(s.level[:], portable.Log(sigma))
	d.net.SetContext(&s.Activations, s.level[:])
	for i := 0; i < x.Rows; i += mlp.BlockRows {
		if err := ctx.Err(); err != nil {
			return err
		}
		end := min(i+mlp.BlockRows, x.Rows)
		block := x.Slice(i, end)
		s.inputs.Resize(block.Rows, d.net.Inputs)
		s.read(s.inputs, block)
		s.answer(dst.Slice(i, end), block, d.net.Forward(&s.Activations, s.inputs, nil))
	}
	return nil
}
