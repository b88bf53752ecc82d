package solver

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// A Task is what a plan does. All but Sample start from the user's rows.
type Task uint8

// The tasks.
const (
	Sample  Task = iota // draw from the model
	Noise               // run the forward process
	Denoise             // the posterior mean of x₀
	Draw                // a draw from the posterior of x₀
	Score               // the score of the noised law
	Reverse             // run any solver down from the rows, as they are
	Invert              // undo Reverse: run an ODE solver up from the rows to their noise
)

// A Request is what a user asks of a solver. Zero values are defaults. Levels
// and times are in the user's units.
type Request struct {
	Task                  Task
	Solver, Grid, Process string
	Steps                 int // the last one removes the noise that is left

	// Sigma or Time, not both, is the noise that Noise adds, or the noise at
	// which Sample stops early. With Time the result is the process's state
	// α(t)·(x₀ + σ(t)·ε); with Sigma it is x₀ + σε. The other tasks take Sigma
	// as the noise that the rows hold, or that Invert gives them. Where the noise depends
	// on the state, Score takes a Time in its place.
	Sigma, Time float64

	// SigmaMin and SigmaMax replace the model's range of levels. Each reaches at
	// most a hundred times beyond a range that the model states.
	SigmaMin, SigmaMax float64

	// Sigmas spells the grid out: falling levels, one more than the steps.
	// The last is 0, unless the solve is to stop early. Rising levels turn Reverse into Invert.
	Sigmas []float64

	// Leans move unipc's coefficients on the levels of Sigmas from their published
	// values. Fit sets them for few steps, if the request names no solver.
	Leans []float64

	// Start replaces the law that Sample starts from, which is otherwise the
	// normal law with the mean and covariance of the noised data.
	Start *Normal

	// Filter conditions Sample on an observation.
	Filter *Filter `json:",omitempty"`

	// Latents keeps the samples of a model of latents as they are, and does not decode them.
	Latents bool `json:",omitempty"`

	// Verdict is set by Fit, for whoever asked. It changes no plan.
	Verdict Verdict `json:"-"`
}

// Validate reports what is wrong with the request whatever the model.
func (r Request) Validate() error {
	r = r.falling()
	if r.Task > Invert {
		return fmt.Errorf("unknown task %d", r.Task)
	}
	if r.Steps < 0 || r.Steps > MaxSteps {
		return fmt.Errorf("%d steps: the number must be from 1 to %d", r.Steps, MaxSteps)
	}
	for _, v := range []float64{r.Sigma, r.Time, r.SigmaMin, r.SigmaMax} {
		if !(v >= 0 && v <= math.MaxFloat64) {
			return fmt.Errorf("a noise level or time must be positive and finite, not %g", v)
		}
	}
	if err := r.validateNames(); err != nil {
		return err
	}
	if len(r.Sigmas) > 0 {
		if err := validateLevels(r.Sigmas); err != nil {
			return err
		}
		if r.Steps != 0 && r.Steps != len(r.Sigmas)-1 {
			return fmt.Errorf("%d levels make %d steps, not %d", len(r.Sigmas), len(r.Sigmas)-1, r.Steps)
		}
	}
	if len(r.Leans) > 0 && (len(r.Leans) != leansIn(len(r.Sigmas)-1) || r.Solver != uniPC.name || !finite(r.Leans...)) {
		return fmt.Errorf("leans need the solver %s, and 4n − 5 finite numbers for n given steps", uniPC)
	}
	return r.validateTask()
}

func (r Request) validateNames() error {
	if _, err := find(methods, "solver", cmp.Or(r.Solver, ddpm.name)); err != nil {
		return err
	}
	if _, err := find(grids, "grid", cmp.Or(r.Grid, auto.name)); err != nil {
		return err
	}
	process, err := diffusion.NewProcess(r.Process, 1)
	if err == nil && r.Time > process.End {
		err = fmt.Errorf("the process %s ends at time %g, before %g", process.Name, process.End, r.Time)
	}
	return err
}

func (r Request) validateTask() error {
	switch {
	case r.Sigma > 0 && r.Time > 0:
		return errors.New("give a noise level or a time, not both")
	case r.Start != nil && r.Task != Sample:
		return errors.New("only sampling has a starting law: the other tasks start from rows")
	case !r.Task.solves() && (r.Solver != "" || r.Grid != "" || r.Steps != 0 || len(r.Sigmas) > 0 || r.SigmaMin+r.SigmaMax > 0):
		return errors.New("noising, a posterior mean and a score take no steps: a solver, grid or step count does not apply")
	case r.Task == Sample, r.Task == Score && r.Time > 0:
		return nil
	case r.Task == Noise && r.Sigma == 0 && r.Time == 0:
		return errors.New("noising needs a positive time or noise level")
	case r.Task == Invert && r.Sigma == 0 && len(r.Sigmas) == 0:
		return errors.New("inverting needs the positive noise level σ to run up to")
	case r.Task != Noise && (r.Time > 0 || r.Sigma == 0 && len(r.Sigmas) == 0):
		return errors.New("denoising needs the positive noise level σ that the rows hold")
	}
	return nil
}

// solves says whether the task runs a solver over a grid.
func (t Task) solves() bool { return t == Sample || t == Draw || t == Reverse || t == Invert }

func validateLevels(sigmas []float64) error {
	if len(sigmas) < 2 || len(sigmas) > MaxSteps+1 {
		return fmt.Errorf("a grid has from 2 to %d levels, not %d", MaxSteps+1, len(sigmas))
	}
	above := math.Inf(1)
	for i, sigma := range sigmas {
		if !(sigma >= 0 && sigma < above) {
			return fmt.Errorf("levels must be finite, fall strictly and not pass 0, but level %d is %g", i, sigma)
		}
		above = sigma
	}
	return nil
}

// A setup is a checked request with its defaults filled in, and what it names.
type setup struct {
	Request
	info     diffusion.Info
	reversal reversal
	method   method
	grid     grid
	process  diffusion.Process
	unit     float64
	lean     bool // the solver is unipc by default, so that a fit may change its weights
	forTails bool // the request leaves its steps to an exact model

	stepsAsked bool // the request named its steps, so that a fit may not add to them
	usualSteps int  // those that it would have had otherwise
}

func newSetup(r Request, info diffusion.Info) (*setup, error) {
	if err := cmp.Or(r.Validate(), info.Validate()); err != nil {
		return nil, err
	}
	s := &setup{Request: r.falling(), info: info, reversal: (&Plan{Filter: r.Filter, Equation: info.Equation, Cells: info.Cells}).reversal(), unit: 1}
	if info.Density != nil && r.Filter == nil {
		s.reversal = rejection{}
	}
	if err := s.reversal.complete(s); err != nil {
		return nil, err
	}
	return s, nil
}

// level returns the noise that Sigma or Time names, in the model's coordinates.
func (s *setup) level() float64 {
	if s.Time > 0 {
		return s.process.Sigma(s.Time) / s.unit
	}
	return s.Sigma / s.unit
}

// stop returns the level at which the solve ends.
func (s *setup) stop() float64 {
	if s.Task == Sample {
		return s.level()
	}
	return 0
}

func (s *setup) path(sigmas []float64) path { return path{sigmas, s.process, s.unit} }
