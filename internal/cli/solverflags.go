package cli

import "github.com/ebb-sampler/ebb/pkg/solver"

// solverFlags choose how the diffusion is run backwards.
type solverFlags struct {
	Steps   count  `placeholder:"N" group:"Solver" help:"Number of steps. The default suits the model."`
	Solver  string `placeholder:"S" group:"Solver" help:"One of ${solvers}."`
	Grid    string `placeholder:"G" group:"Solver" help:"Where the steps fall: ${grids}."`
	Process string `placeholder:"P" group:"Solver" help:"Forward process: ${processes}."`
}

func (f solverFlags) request() solver.Request {
	return solver.Request{Steps: int(min(f.Steps, 1<<30)), Solver: f.Solver, Grid: f.Grid, Process: f.Process}
}
