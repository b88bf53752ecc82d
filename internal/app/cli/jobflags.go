package cli

import (
	"math/rand/v2"

	"github.com/ebb-sampler/ebb"
	"github.com/ebb-sampler/ebb/internal/app/command"
)

// runFlags are those of every command that runs a job.
type runFlags struct {
	Seed  *uint64 `placeholder:"N" help:"The same seed gives the same bytes. By default one is drawn and printed."`
	Batch count   `placeholder:"N" group:"Cluster" help:"Rows in a batch. It never changes the result."`
	command.NATSFlags

	drawn bool // the seed was, and is not printed yet
}

// seed returns the seed of the flag, or else draws one.
func (f *runFlags) seed() uint64 {
	if f.Seed == nil {
		f.Seed, f.drawn = new(uint64(rand.Uint32())), true
	}
	return *f.Seed
}

// noteSeed prints a seed that was drawn, once.
func (f *runFlags) noteSeed(c *console) {
	if f.drawn {
		c.note("seed %d", *f.Seed)
	}
	f.drawn = false
}

// started returns what announces a job.
func (f *runFlags) started(c *console) func(id string) {
	return func(id string) {
		f.noteSeed(c)
		if f.NamesCluster() {
			c.note("job %s", id)
		}
	}
}

// jobFlags are those of every command that evaluates a model.
type jobFlags struct {
	solverFlags
	Precision string `placeholder:"P" group:"Solver" help:"Arithmetic of a network: int16 or float32. By default int16, where a trial finds it as good."`
	runFlags
}

func (f *jobFlags) job(c *console) ebb.JobOptions {
	return ebb.JobOptions{Solver: f.request(), Precision: f.Precision, Batch: f.Batch.int(), Started: f.started(c)}
}
