// Scorer evaluates models for integrators.
package main

import (
	"context"

	"github.com/nats-io/nats.go"

	"github.com/ebb-sampler/ebb/internal/app/daemon"
	"github.com/ebb-sampler/ebb/pkg/stages"
)

const description = `Scorer evaluates models for integrators.

Example: scorer --nats nats://127.0.0.1:4222`

func main() {
	var flags daemon.ModelFlags
	daemon.Main("scorer", description, func(ctx context.Context, conn *nats.Conn, o stages.Options) ([]stages.Stage, error) {
		models, err := flags.Models(ctx)
		if err != nil {
			return nil, err
		}
		return []stages.Stage{stages.NewScorer(conn, models, o)}, nil
	}, &flags)
}
