package cli

import (
	"context"
	"fmt"

	"github.com/ebb-sampler/ebb"
	"github.com/ebb-sampler/ebb/internal/app/command"
	"github.com/ebb-sampler/ebb/internal/app/daemon"
)

type exploreCommand struct {
	Model string `arg:"" optional:"" help:"A spec of kind external. With --exec it may be left out."`
	Seed  uint64 `placeholder:"N" help:"Seed of the exploration. The default, 0, is the one that sample uses."`
	JSON  bool   `help:"Print JSON."`
	daemon.RuntimeFlags
	command.NATSFlags
}

func (*exploreCommand) Help() string {
	return `Finds the modes of a log density and the logarithm of its integral, or says why they cannot be trusted.

Examples:

  ebb explore --exec 'python posterior.py'
  ebb sample --exec 'python posterior.py' -n 100000 -o draws.csv`
}

func (x *exploreCommand) Run(ctx context.Context, c *console) error {
	if x.Model == "" && len(x.Exec) == 0 {
		return command.Usage("name a model, or give the program that serves one to --exec")
	}
	e, err := openEngine(ctx, c, x.NATSFlags, &x.RuntimeFlags)
	if err != nil {
		return err
	}
	defer e.close()
	m, err := e.openModel(ctx, x.Model, ebb.OpenOptions{})
	if err != nil {
		return err
	}
	found, err := e.Explore(ctx, m, ebb.ExploreOptions{Seed: x.Seed})
	if err != nil {
		return err
	}
	out := pipe{ctx, c.stdout}
	if x.JSON {
		return printJSON(out, found)
	}
	return printColumns(out, [][]string{
		{"log Z", fmt.Sprintf("%.4f ± %.4f", found.LogZ, found.LogZError)},
		{"calls", fmt.Sprintf("%d to explore, and %.1f for each row", found.Calls, found.CallsPerRow)},
		{"proposal", fmt.Sprintf("components: %d; steps of annealing: %d; accepted: %.0f%%", found.Components, found.AnnealingSteps, 100*found.Acceptance)},
		{"error of the rows", fmt.Sprintf("about %.1f%% in total variation, over the modes that were found", 100*found.TotalVariation)},
	})
}
