package solver

import (
	"errors"
	"fmt"
	"math"

	"github.com/ebb-sampler/ebb/pkg/density"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// An Update is one call of the denoiser and what is done with its answer:
//
//	x ← X·x + D[0]·d₀ + D[1]·d₁ + D[2]·d₂ + Z·ε
//
// where d₀ is the denoiser's estimate for x at Sigma, d₁ and d₂ are the two
// estimates before it, and ε is standard normal.
type Update struct {
	_msgpack struct{} `msgpack:",as_array"` //nolint:unused // keeps long plans small on the wire

	Step  int // of the grid
	Sigma float64
	X     float64
	D     [3]float64
	Z     float64
}

// A Plan is all that decides a job's rows, besides the model and the seed.
// Its levels are in the model's coordinates.
type Plan struct {
	Task                  Task
	Solver, Grid, Process string

	// A row starts at Keep times itself plus a draw from Law; as it is, if Law is nil.
	Keep float64
	Law  *Normal

	Sigmas  []float64 // the levels, one more than the steps; none for Noise
	Times   []float64 // the process's time at each level
	Updates []Update

	// Equation, if set, takes the place of Law and of the updates' coefficients,
	// and the levels are its times.
	Equation *diffusion.Equation

	// Cells, if set, is the number of cells that the steps reveal. The levels are the shares still hidden.
	Cells int `json:",omitempty"`

	// Sampler, if set, draws the rows of a density in one step.
	Sampler *density.Sampler `json:",omitempty"`

	// Filter, if set, takes particles through the updates for each row.
	Filter *Filter `json:",omitempty"`

	// Spins and Mirror finish a row as [diffusion.Info] describes.
	Spins, Mirror bool

	// Extra names the output columns that are not coordinates.
	Extra []string `json:",omitempty"`
	// Decoded, if above 0, is the number of values that a finished row is decoded to.
	Decoded int `json:",omitempty"`
	// Tallies is the number of further columns, which are no output. A reader gets their sums.
	Tallies int `json:",omitempty"`

	Unit                 float64 // a level times this is in the user's units
	ShiftGain, ScaleGain float64 // see Output
}

// NewPlan freezes a request for a model, or says why it makes no sense. It is
// cheap and needs no denoiser: an auto grid that [Fit] has not spelled out is
// chosen from info alone.
func NewPlan(r Request, info diffusion.Info) (*Plan, error) {
	s, err := newSetup(r, info)
	if err != nil {
		return nil, err
	}
	return s.plan()
}

func (s *setup) plan() (*Plan, error) {
	p := &Plan{Task: s.Task, Solver: s.Solver, Grid: s.Grid, Process: s.Process, Unit: s.unit, ShiftGain: 1, ScaleGain: 1}
	if s.Task.solves() {
		p.Extra = s.info.Extra
	}
	if err := s.reversal.plan(s, p); err != nil {
		return nil, err
	}
	if s.Task == Sample && !s.Latents && p.Sigmas[p.Steps()] == 0 {
		p.Decoded = s.info.Decoded
	}
	if err := p.Validate(s.info.Dim); err != nil {
		return nil, err
	}
	return p, nil
}

// Evaluations returns the number of times that a row is denoised.
func (p *Plan) Evaluations() int { return p.reversal().evaluations(p) }

// Steps returns the number of steps.
func (p *Plan) Steps() int { return max(len(p.Sigmas)-1, 0) }

// Output turns the map shift + scale·x from the model's coordinates to the
// user's units into the one for this plan's finished rows.
func (p *Plan) Output(shift []float64, scale float64) ([]float64, float64) {
	return scaled(shift, p.ShiftGain), scale * p.ScaleGain
}

var errRange = errors.New("beyond the range of the arithmetic: the noise is too large or too small for the data's scale")

func fitFloat32(values ...float64) bool { return within(math.MaxFloat32, values) }

func finite(values ...float64) bool { return within(math.MaxFloat64, values) }

func within(limit float64, values []float64) bool {
	for _, v := range values {
		if !(math.Abs(v) <= limit) {
			return false
		}
	}
	return true
}

// Validate reports why the plan cannot run on rows of dim values.
func (p *Plan) Validate(dim int) error {
	switch {
	case p == nil:
		return errors.New("there is no plan")
	case dim < 1 || dim > math.MaxInt32:
		return fmt.Errorf("a row cannot have %d values", dim)
	case p.Decoded < 0 || p.Decoded > 1<<20 || p.Tallies < 0 || p.Tallies > 16 || p.Decoded > 0 && len(p.Extra) > 0:
		return errors.New("the plan's extra columns are out of range")
	case p.Task > Invert:
		return fmt.Errorf("unknown task %d", p.Task)
	case !finite(p.Unit, p.ShiftGain, p.ScaleGain) || !finite(p.Times...) || !fitFloat32(p.Keep) || p.Unit <= 0 || p.ScaleGain <= 0:
		return fmt.Errorf("the plan is %w", errRange)
	case len(p.Times) != len(p.Sigmas):
		return fmt.Errorf("the plan has %d times for %d levels", len(p.Times), len(p.Sigmas))
	case len(p.Updates) < p.Steps() || len(p.Updates) > 2*p.Steps() || (p.Task == Noise) != (len(p.Sigmas) == 0):
		return fmt.Errorf("the plan has %d updates for %d levels", len(p.Updates), len(p.Sigmas))
	}
	if err := p.reversal().validate(p, dim); err != nil {
		return err
	}
	if p.Task == Noise {
		return nil
	}
	if err := validateLevels(Request{Task: p.Task, Sigmas: p.Sigmas}.falling().Sigmas); err != nil {
		return err
	}
	return p.validateUpdates()
}

func (p *Plan) validateUpdates() error {
	step := -1
	for i, u := range p.Updates {
		if u.Step != step+1 && (u.Step != step || i == 0) || u.Step >= p.Steps() {
			return fmt.Errorf("update %d of the plan is out of order", i)
		}
		step = u.Step
		if !fitFloat32(u.Sigma, u.X, u.D[0], u.D[1], u.D[2], u.Z) || float32(u.Sigma) <= 0 {
			return fmt.Errorf("step %d is %w", step+1, errRange)
		}
		if i < 1 && u.D[1] != 0 || i < 2 && u.D[2] != 0 {
			return fmt.Errorf("update %d of the plan uses an estimate that is not yet made", i)
		}
	}
	if step != p.Steps()-1 {
		return errors.New("the plan's updates end before its levels do")
	}
	return nil
}
