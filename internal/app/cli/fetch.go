package cli

import (
	"context"

	"github.com/ebb-sampler/ebb"
	"github.com/ebb-sampler/ebb/pkg/client"
)

type fetchCommand struct{ jobReader }

func (*fetchCommand) Help() string {
	return `It waits for a job that is still running. Rows that were delivered to another client, or lost, are made again.

Example:

  ebb fetch $(ebb sample ring8 -n 1e7 --detach) -o rows.npy`
}

func (f *fetchCommand) Run(ctx context.Context, c *console) error {
	return f.with(ctx, c, func(e *ebb.Engine, job *client.Job, out *ebb.Output) (ebb.Result, error) {
		return e.Fetch(ctx, job, out)
	})
}
