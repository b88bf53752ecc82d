package external

import (
	"context"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/raw"
	"github.com/ebb-sampler/ebb/pkg/density"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/model/logdensity"
)

// A densityGreeting describes a log density, in place of a network. A bound that is null is none.
type densityGreeting struct {
	Dim      int         `json:"dim"`
	Names    []string    `json:"names,omitempty"`
	Lower    []*float64  `json:"lower,omitempty"`
	Upper    []*float64  `json:"upper,omitempty"`
	Gradient bool        `json:"gradient"`
	Starts   [][]float64 `json:"starts,omitempty"`
	// Variables, if set, name what a call with Decode makes of a finished row.
	Variables []string `json:"variables,omitempty"`
}

func (g *densityGreeting) target() density.Target {
	bounds := func(given []*float64, none float64) (all []float64) {
		for _, bound := range given {
			if bound == nil {
				bound = &none
			}
			all = append(all, *bound)
		}
		return all
	}
	return density.Target{
		Dim: g.Dim, Names: g.Names, Lower: bounds(g.Lower, math.Inf(-1)), Upper: bounds(g.Upper, math.Inf(1)),
		Gradient: g.Gradient, Starts: slices.Concat(g.Starts...),
	}
}

// A densityCall is the header of a request, whose body is rows of float64. Each row of the
// answer is the log density, and then the gradient if that is asked for. With Decode it is the row's variables.
type densityCall struct {
	Shape    []int `json:"shape"`
	Gradient bool  `json:"gradient"`
	Decode   bool  `json:"decode,omitempty"`
}

func (g *densityGreeting) served(name, fingerprint string, send sender) (model.Served, error) {
	decode := func(ctx context.Context, dst, x []float64) error {
		rows := len(x) / g.Dim
		frame := newFrame(densityCall{Shape: []int{rows, g.Dim}, Decode: true}, raw.Bytes(x))
		return send(ctx, raw.Bytes(dst), request{frame, []int{rows, len(g.Variables)}, 8 * int64(len(dst))})
	}
	return logdensity.WithVariables(name, fingerprint, g.target(), send.density, g.Variables, decode)
}

func (send sender) density(ctx context.Context, logp, gradient, x []float64) error {
	rows, width := len(logp), 1+len(gradient)/len(logp)
	frame := newFrame(densityCall{Shape: []int{rows, len(x) / rows}, Gradient: gradient != nil}, raw.Bytes(x))
	answer := make([]float64, rows*width)
	if err := send(ctx, raw.Bytes(answer), request{frame, []int{rows, width}, 8 * int64(len(answer))}); err != nil {
		return err
	}
	for i := range logp {
		logp[i] = answer[i*width]
		copy(gradient[i*(width-1):], answer[i*width+1:(i+1)*width])
	}
	return nil
}
