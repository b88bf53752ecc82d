package cli

import (
	"context"
	"os"

	"github.com/ebb-sampler/ebb/internal/app/bridge"
	"github.com/ebb-sampler/ebb/internal/app/command"
)

type bridgeCommand struct{ command.NATSFlags }

func (*bridgeCommand) Help() string {
	return "The Python package starts this command, and talks to it over its pipes.\n\nExample:\n\n  ebb bridge"
}

func (b *bridgeCommand) Run(ctx context.Context, c *console) error {
	e, err := openEngine(ctx, c, b.NATSFlags, nil)
	if err != nil {
		return err
	}
	defer e.close()
	server := bridge.Server{Engine: e.Engine, Describe: printInspection}
	return server.Serve(ctx, os.Stdin, c.stdout)
}
