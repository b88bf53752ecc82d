package cli

import (
	"context"
	"math/rand/v2"

	"github.com/ebb-sampler/ebb/internal/app/command"
	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/solver"
)

// jobFlags are those of every command that runs a job.
type jobFlags struct {
	Seed *uint64 `placeholder:"N" help:"The same seed gives the same bytes. By default one is drawn and printed."`
	solverFlags
	Precision string `placeholder:"P" group:"Solver" help:"Arithmetic of a network: int16 or float32. By default int16, where a trial finds it as good."`
	Batch     count  `placeholder:"N" group:"Cluster" help:"Rows in a batch. It never changes the result."`
	command.NATSFlags
}

// request returns a request with all that the flags say, and a seed.
// It refuses what is wrong whatever the model.
func (f *jobFlags) request() (client.Request, error) {
	r := client.Request{
		Seed: uint64(rand.Uint32()), Solver: f.solverFlags.request(), Grids: solver.UserCache(),
		Options: model.Options{Precision: f.Precision}, Batch: int(min(f.Batch, 1<<30)),
	}
	if f.Seed != nil {
		r.Seed = *f.Seed
	}
	if err := r.Solver.Validate(); err != nil {
		return r, command.Usage("%w", err)
	}
	return r, nil
}

// requestFor is request for a task at a noise level or a time.
func (f *jobFlags) requestFor(task solver.Task, sigma, time float64) (client.Request, error) {
	r, err := f.request()
	if err != nil {
		return r, err
	}
	r.Solver.Task, r.Solver.Sigma, r.Solver.Time = task, sigma, time
	if err := r.Solver.Validate(); err != nil {
		return r, command.Usage("%w", err)
	}
	return r, nil
}

// prepare checks a request against its model, and prints its seed if that was drawn.
func (f *jobFlags) prepare(ctx context.Context, c *console, r client.Request) (client.Request, error) {
	r.Model = client.Prepare(r.Model)
	err := r.Check(ctx)
	if err == nil && f.Seed == nil {
		c.note("seed %d", r.Seed)
	}
	return r, err
}
