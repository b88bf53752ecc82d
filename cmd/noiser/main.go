// Noiser plans jobs, cuts them into batches and gives each batch its starting point.
package main

import (
	"context"

	"github.com/nats-io/nats.go"

	"github.com/ebb-sampler/ebb/internal/app/daemon"
	"github.com/ebb-sampler/ebb/pkg/stages"
)

const description = `Noiser plans jobs, cuts them into batches and gives each batch its starting point.

Example: noiser --nats nats://127.0.0.1:4222`

func main() {
	daemon.Main("noiser", description, func(_ context.Context, conn *nats.Conn, o stages.Options) ([]stages.Stage, error) {
		return []stages.Stage{stages.NewNoiser(conn, o)}, nil
	})
}
