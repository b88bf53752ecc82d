package cli

import (
	"context"
	"errors"

	"github.com/ebb-sampler/ebb/internal/command"
	"github.com/ebb-sampler/ebb/pkg/messages"
)

// jobList is what cancel and rm share.
type jobList struct {
	IDs []string `arg:"" name:"id" help:"The jobs' ids."`
	command.NATSFlags
}

// each goes through every job, whether or not an earlier one failed.
func (l *jobList) each(ctx context.Context, do func(context.Context, *engine, string) error) error {
	e, err := connect(ctx, l.NATSFlags)
	if err != nil {
		return err
	}
	defer e.close()
	for _, id := range l.IDs {
		ctx, cancel := context.WithTimeout(ctx, answerWithin)
		err = errors.Join(err, do(ctx, e, id))
		cancel()
	}
	return err
}

type cancelCommand struct{ jobList }

func (*cancelCommand) Help() string { return "Example:\n\n  ebb cancel qz4kx7m2ab3c" }

func (cmd *cancelCommand) Run(ctx context.Context, c *console) error {
	return cmd.each(ctx, func(ctx context.Context, e *engine, id string) error {
		record, err := e.Cancel(ctx, id)
		if err == nil && record.State != messages.Cancelled {
			c.note("job %s had already ended: it is %s", id, record.State)
		}
		return err
	})
}

type rmCommand struct{ jobList }

func (*rmCommand) Help() string {
	return "Models that no other job uses are deleted too.\n\nExample:\n\n  ebb rm qz4kx7m2ab3c"
}

func (cmd *rmCommand) Run(ctx context.Context) error {
	return cmd.each(ctx, func(ctx context.Context, e *engine, id string) error { return e.Remove(ctx, id) })
}
