package cli

import (
	"context"

	"github.com/ebb-sampler/ebb"
	"github.com/ebb-sampler/ebb/pkg/client"
)

type watchCommand struct {
	jobReader
	From string `enum:"oldest,now" default:"oldest" help:"Start at the oldest row kept, or now."`
}

func (*watchCommand) Help() string {
	return `A watcher slows nobody. If it falls behind a job that is not detached, it skips rows and says so.

Example:

  ebb watch qz4kx7m2ab3c --from now --format jsonl`
}

func (w *watchCommand) Run(ctx context.Context, c *console) error {
	from := client.Oldest
	if w.From == "now" {
		from = client.Now
	}
	return w.with(ctx, c, func(e *ebb.Engine, job *client.Job, out *ebb.Output) (ebb.Result, error) {
		return e.Watch(ctx, job, from, out)
	})
}
