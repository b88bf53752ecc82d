package cli

import "context"

type rmCommand struct{ jobList }

func (*rmCommand) Help() string {
	return "Models that no other job uses are deleted too.\n\nExample:\n\n  ebb rm qz4kx7m2ab3c"
}

func (cmd *rmCommand) Run(ctx context.Context) error {
	return cmd.each(ctx, func(ctx context.Context, e *cluster, id string) error { return e.Remove(ctx, id) })
}
