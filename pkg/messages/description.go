package messages

import (
	"cmp"

	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// DescribeSubject is where one scorer takes the [Model.Service] of a model that
// it serves by name, as plain text, and replies with a [Description].
func DescribeSubject(scorer string) string { return "ebb.describe." + scorer }

// A Description is what a client needs to submit jobs for a served model. Its
// body is the model's codec, as JSON.
type Description struct {
	Info  diffusion.Info `json:"info"`
	Cause string         `json:"cause"` // why there is no description, if there is none
}

// Validate implements [Header].
func (d *Description) Validate() error {
	if d.Cause != "" {
		return within("the length of the cause", len(d.Cause), 0, maxText)
	}
	return cmp.Or(within("the dimension", d.Info.Dim, 1, maxDim), d.Info.Validate())
}
