package diffusion

import (
	"context"
	"errors"
)

// A VariablesFunc stores in dst the variables that each row of x stands for, such as the
// constrained values of a probabilistic program. It must be safe for concurrent use.
type VariablesFunc func(ctx context.Context, dst, x []float64) error

// VariablesDenoiser returns the denoiser of a density that also decodes rows to so many variables. At the
// level [Decode] the rows come as for [DensityDenoiser], and each variable takes two extra columns.
func VariablesDenoiser(d Denoiser, count int, f VariablesFunc) Denoiser {
	return DenoiserFunc(func(ctx context.Context, dst, x Batch, level float64) error {
		if level != Decode {
			return d.Denoise(ctx, dst, x, level)
		}
		if len(x.Given) != len(x.Data) || len(dst.Extra) != 2*count*x.Rows {
			return errors.New("the batch has no room for the density's variables")
		}
		variables := make([]float64, count*x.Rows)
		if err := f(ctx, variables, pointsOf(x)); err != nil {
			return err
		}
		for i, v := range variables {
			dst.Extra[2*i], dst.Extra[2*i+1] = halves(v)
		}
		return nil
	})
}

// DecodeVariables has such a denoiser fill the extra columns of x, whose rows are less a shift.
func DecodeVariables(ctx context.Context, d Denoiser, x Batch, shift []float64) error {
	points := make([]float64, len(x.Data))
	for i, v := range x.Data {
		points[i] = shift[i%x.Dim] + float64(v)
	}
	dst := NewBatch(x.Rows, x.Dim)
	dst.Extra = x.Extra
	return d.Denoise(ctx, dst, batchOf(points, x.Rows), Decode)
}

// Variables returns the first so many variables of each row that [DecodeVariables] has filled. They are 0 if x lacks them.
func Variables(x Batch, count int) []float64 {
	variables, have := make([]float64, count*x.Rows), x.ExtraDim()
	for i := range x.Rows {
		for j := range min(count, have/2) {
			variables[i*count+j] = joined(x.Extra[i*have+2*j], x.Extra[i*have+2*j+1])
		}
	}
	return variables
}
