// Collector turns finished batches into the user's columns and stores them as samples.
package main

import (
	"context"

	"github.com/nats-io/nats.go"

	"github.com/ebb-sampler/ebb/internal/app/daemon"
	"github.com/ebb-sampler/ebb/pkg/stages"
)

const description = `Collector turns finished batches into the user's columns and stores them as samples.

Example: collector --nats nats://127.0.0.1:4222`

func main() {
	daemon.Main("collector", description, func(_ context.Context, conn *nats.Conn, o stages.Options) ([]stages.Stage, error) {
		return []stages.Stage{stages.NewCollector(conn, o)}, nil
	})
}
