// Integrator takes batches through the reverse steps, and asks scorers for each step.
package main

import (
	"context"

	"github.com/nats-io/nats.go"

	"github.com/ebb-sampler/ebb/internal/app/daemon"
	"github.com/ebb-sampler/ebb/pkg/stages"
)

const description = `Integrator takes batches through the reverse steps, and asks scorers for each step.

Example: integrator --nats nats://127.0.0.1:4222`

func main() {
	var flags struct {
		LocalScorer bool `env:"EBB_LOCAL_SCORER" help:"Run a scorer in this process too, and call it directly. Best for cheap models. --exec implies it."`
		daemon.ModelFlags
	}
	daemon.Main("integrator", description, func(ctx context.Context, conn *nats.Conn, o stages.Options) ([]stages.Stage, error) {
		if !flags.LocalScorer && len(flags.Exec) == 0 {
			return []stages.Stage{stages.NewIntegrator(conn, nil, o)}, nil
		}
		models, err := flags.Models(ctx)
		if err != nil {
			return nil, err
		}
		scorer := stages.NewScorer(conn, models, o)
		return []stages.Stage{stages.NewIntegrator(conn, scorer, o), scorer}, nil
	}, &flags)
}
