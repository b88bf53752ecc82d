package solver

import "github.com/ebb-sampler/ebb/pkg/diffusion"

// A reversal is one family of reverse processes: how it is planned, where its
// rows start, and the step that each of its updates takes.
type reversal interface {
	step
	// complete fills in the defaults of the request, or says why it cannot be served.
	complete(*setup) error
	plan(*setup, *Plan) error
	validate(p *Plan, dim int) error
	start(*Plan, diffusion.Batch)
	// describe adds the noise level and the process's scale to a snapshot.
	describe(*Plan, *Update, *Snapshot)
	evaluations(*Plan) int
	// answer names what the model returns.
	answer() Answer
}

// An Answer is what a model returns at each step.
type Answer string

// The answers.
const (
	AnswerBarycentre Answer = "barycentre" // E[x₀ | x]
	AnswerDraw       Answer = "draw"       // the finished row
	AnswerScore      Answer = "score"      // ∇log p
)

// Answer says what the Barycentre of the plan's snapshots holds.
func (p *Plan) Answer() Answer { return p.reversal().answer() }

func (p *Plan) reversal() reversal {
	switch {
	case p.Filter != nil:
		return particleFilter{}
	case p.Sampler != nil:
		return rejection{}
	case p.Equation != nil:
		return stateDependent{}
	case p.Cells > 0:
		return erasure{}
	}
	return gaussian{}
}
