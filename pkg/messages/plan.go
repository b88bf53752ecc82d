package messages

import (
	"cmp"

	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/solver"
)

// An Order is what a client asks of the noiser: the input to the plan.
type Order struct {
	Info    diffusion.Info `json:"info"`
	Request solver.Request `json:"request"`
}

// Validate implements [Header].
func (o *Order) Validate() error {
	return cmp.Or(
		within("the dimension", o.Info.Dim, 1, maxDim),
		within("the number of given values", o.Info.GivenDim, 0, maxDim),
		o.Info.Validate(), o.Request.Validate())
}

// A Plan is, with its job's model and seed, all that decides the output.
type Plan struct {
	Dim   int         `json:"dim"`
	Steps solver.Plan `json:"steps"`
}

// Validate implements [Header].
func (p *Plan) Validate() error {
	if err := within("the dimension", p.Dim, 1, maxDim); err != nil {
		return err
	}
	return p.Steps.Validate(p.Dim)
}
