// Package logdensity makes a model of a log density that is known up to a constant. Package density has the method.
package logdensity

import (
	"fmt"

	"github.com/ebb-sampler/ebb/pkg/codec"
	"github.com/ebb-sampler/ebb/pkg/density"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// batchValues sizes a batch. A density is often Python, in which a call costs far more than a row.
const batchValues, mostBatchRows = 1 << 17, 8192

// New returns the model of a density. Scorers that are started with it serve it under its name. Change
// the fingerprint whenever f would change, so that no job is scored by two versions.
func New(name, fingerprint string, t density.Target, f density.Func) (model.Served, error) {
	return WithVariables(name, fingerprint, t, f, nil, nil)
}

// WithVariables is like [New], but the model's rows are named variables, which decode makes of the density's points.
func WithVariables(name, fingerprint string, t density.Target, f density.Func, variables []string, decode diffusion.VariablesFunc) (model.Served, error) {
	if err := t.Validate(); err != nil {
		return nil, err
	}
	batch := min(batchValues/max(t.Dim, min(len(variables), batchValues)), mostBatchRows)
	info := diffusion.Info{Dim: t.Dim, GivenDim: t.Dim, Batch: batch, Density: &diffusion.Density{Target: t}}
	denoiser := diffusion.DensityDenoiser(f)
	if len(variables) > 0 {
		if err := table.PointSchema(table.Float64, []int{len(variables)}, variables).Validate(); err != nil {
			return nil, fmt.Errorf("the density's variables: %w", err)
		}
		info.Decoded, info.Density.Variables = 2*len(variables), variables
		denoiser = diffusion.VariablesDenoiser(denoiser, len(variables), decode)
	}
	return described{model.FromDenoiser(name, fingerprint, info, denoiser), info}, nil
}

// Explored returns the model of a density with a sampler from [density.Explore], so that jobs can draw from it.
func Explored(m model.Served, s *density.Sampler) model.Served {
	info := m.Info()
	info.Shift, info.Density = s.Shift, &diffusion.Density{Target: s.Target, Sampler: s, Variables: info.Density.Variables}
	return described{m, info}
}

type described struct {
	model.Served
	info diffusion.Info
}

func (d described) Info() diffusion.Info { return d.info }

func (d described) Codec() *codec.Codec {
	return codec.Points([]int{d.info.Dim}, d.info.Density.Target.Names, d.info.Shift, 1).InFloat64().WithVariables(d.info.Density.Variables)
}
