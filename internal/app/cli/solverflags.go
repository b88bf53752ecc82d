package cli

import (
	"github.com/ebb-sampler/ebb/pkg/solver"
)

// solverFlags choose how the diffusion is run backwards.
type solverFlags struct {
	Steps    count     `placeholder:"N" group:"Solver" help:"Number of steps. The default suits the model."`
	Solver   string    `placeholder:"S" group:"Solver" help:"One of ${solvers}."`
	Grid     string    `placeholder:"G" group:"Solver" xor:"grid" help:"Where the steps fall: ${grids}."`
	Process  string    `placeholder:"P" group:"Solver" help:"Forward process: ${processes}."`
	SigmaMax float64   `placeholder:"S" group:"Solver" xor:"top" help:"The grid's first noise level. The default suits the model."`
	SigmaMin float64   `placeholder:"S" group:"Solver" xor:"bottom" help:"The grid's last noise level above 0."`
	Sigmas   []float64 `placeholder:"S" group:"Solver" xor:"grid,top,bottom" help:"The whole grid: falling noise levels, down to 0. Rising ones invert ebb denoise --reverse."`
}

func (f solverFlags) request() solver.Request {
	return solver.Request{
		Steps: f.Steps.int(), Solver: f.Solver, Grid: f.Grid, Process: f.Process,
		SigmaMin: f.SigmaMin, SigmaMax: f.SigmaMax, Sigmas: f.Sigmas,
	}
}
