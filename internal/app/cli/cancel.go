package cli

import (
	"context"

	"github.com/ebb-sampler/ebb/pkg/messages"
)

type cancelCommand struct{ jobList }

func (*cancelCommand) Help() string { return "Example:\n\n  ebb cancel qz4kx7m2ab3c" }

func (cmd *cancelCommand) Run(ctx context.Context, c *console) error {
	return cmd.each(ctx, func(ctx context.Context, e *cluster, id string) error {
		record, err := e.Cancel(ctx, id)
		if err == nil && record.State != messages.Cancelled {
			c.note("job %s had already ended: it is %s", id, record.State)
		}
		return err
	})
}
