// Package statedependent has the models whose forward process has noise that
// depends on the state: geometric Brownian motion, CIR and Jacobi. Each is the
// starting law of its process, and answers with that process's exact score.
package statedependent

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/ebb-sampler/ebb/pkg/codec"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/diffusion/sde"
	"github.com/ebb-sampler/ebb/pkg/model"
)

// The kinds. A spec has the fields of the equation, and optionally a horizon.
var (
	GBM    = kind[sde.GBM]("gbm")
	CIR    = kind[sde.CIR]("cir")
	Jacobi = kind[sde.Jacobi]("jacobi")
)

// Solved is an equation whose law is known at all times.
type Solved interface {
	sde.Equation
	// Score returns ∇log p_t, as a function for one goroutine.
	Score(t float64) func(dst, x []float64)
	// Times returns how soon the starting law changes, and the longest horizon.
	Times() (onset, limit float64)
}

// A Model is the starting law of a solved equation.
type Model struct {
	equation Solved
	info     diffusion.Info
}

// New returns the model of an equation that package sde knows by name, to be
// reversed from a horizon. A horizon of 0 is 1, or less for a fast process.
func New(name string, e Solved, horizon float64) (*Model, error) {
	dim, err := e.Init()
	if err != nil {
		return nil, err
	}
	onset, limit := e.Times()
	if horizon == 0 {
		horizon = min(1, limit/4)
	}
	if !(horizon > 0 && horizon <= limit) {
		return nil, fmt.Errorf("the horizon must be positive, and at most %.4g for a process this fast", limit)
	}
	parameters, err := json.Marshal(e)
	if err != nil {
		return nil, err
	}
	equation := &diffusion.Equation{Name: name, Parameters: string(parameters), Horizon: horizon, Onset: onset}
	if _, _, err := sde.Open(equation); err != nil {
		return nil, err
	}
	// Scalar float64 arithmetic costs about 30 vector multiply-adds an operation.
	return &Model{e, diffusion.Info{Dim: dim, Equation: equation, Cost: float64(1000*dim + 100*dim*dim)}}, nil
}

// Info implements [model.Model].
func (m *Model) Info() diffusion.Info { return m.info }

// Codec implements [model.Model].
func (m *Model) Codec() *codec.Codec { return codec.Points([]int{m.info.Dim}, nil, nil, 1) }

// Open implements [model.Model]. The result takes a time, and gives the score.
func (m *Model) Open(o model.Options) (diffusion.Denoiser, error) {
	if err := o.Check("a model of kind " + m.info.Equation.Name); err != nil {
		return nil, err
	}
	return diffusion.DenoiserFunc(func(_ context.Context, dst, x diffusion.Batch, t float64) error {
		if x.Dim != m.info.Dim {
			return fmt.Errorf("the rows have %d values, and the model's have %d", x.Dim, m.info.Dim)
		}
		score, in, out := m.equation.Score(t), make([]float64, x.Dim), make([]float64, x.Dim)
		for at := 0; at < len(x.Data); at += x.Dim {
			for j := range in {
				in[j] = float64(x.Data[at+j])
			}
			score(out, in)
			for j, v := range out {
				dst.Data[at+j] = float32(v)
			}
		}
		return nil
	}), nil
}

// File implements [model.Stored].
func (m *Model) File() *model.File {
	f := model.NewFile(m.info.Equation.Name)
	f.SetEntry("parameters", m.equation)
	f.SetEntry("horizon", m.info.Equation.Horizon)
	return f
}

func kind[T any, P interface {
	*T
	Solved
}](name string) model.Kind {
	type spec struct {
		Kind     string
		Horizon  float64
		Equation T `yaml:",inline"`
	}
	build := func(s *spec, err error) (model.Model, error) {
		if err != nil {
			return nil, err
		}
		m, err := New(name, P(&s.Equation), s.Horizon)
		if err != nil {
			return nil, err
		}
		return m, nil
	}
	return model.Kind{
		Name: name,
		FromSpec: func(text model.Spec) (model.Model, error) {
			s := new(spec)
			return build(s, text.Decode(s))
		},
		FromFile: func(f *model.File) (model.Model, error) {
			s := new(spec)
			return build(s, cmp.Or(f.Entry("parameters", &s.Equation), f.Entry("horizon", &s.Horizon)))
		},
	}
}
