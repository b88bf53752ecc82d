package cli

import (
	"github.com/ebb-sampler/ebb"
	"github.com/ebb-sampler/ebb/internal/app/command"
)

// traceFlags record the path of a job's first rows.
type traceFlags struct {
	Trace     string `placeholder:"FILE" group:"Solver" help:"Record the state and barycentre of the first rows at every step."`
	TraceRows count  `placeholder:"N" default:"8" group:"Solver" help:"How many rows --trace follows."`
}

func (f traceFlags) trace() (ebb.Trace, error) {
	t := ebb.Trace{Rows: f.TraceRows.int()}
	if f.Trace == "-" {
		return t, command.Usage("--trace needs a file of its own")
	}
	if f.Trace != "" {
		t.Output = ebb.To(f.Trace)
	}
	return t, nil
}
