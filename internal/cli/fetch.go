package cli

import (
	"context"

	"github.com/ebb-sampler/ebb/internal/command"
	"github.com/ebb-sampler/ebb/pkg/client"
)

// jobReader is what fetch and watch share.
type jobReader struct {
	ID string `arg:"" help:"The job's id."`
	outputFlags
	command.NATSFlags
}

func (r *jobReader) with(ctx context.Context, c *console, use func(*output, *client.Job) error) error {
	out, err := r.open(ctx, c)
	if err != nil {
		return err
	}
	defer out.discard()
	e, err := connect(ctx, r.NATSFlags)
	if err != nil {
		return err
	}
	defer e.close()
	job, err := e.Job(ctx, r.ID)
	if err != nil {
		return err
	}
	return use(out, job)
}

type fetchCommand struct{ jobReader }

func (*fetchCommand) Help() string {
	return `It waits for a job that is still running. Rows that were delivered to another client, or lost, are made again.

Example:

  ebb fetch $(ebb sample ring8 -n 1e7 --detach) -o rows.npy`
}

func (f *fetchCommand) Run(ctx context.Context, c *console) error {
	return f.with(ctx, c, func(out *output, job *client.Job) error { return out.writeJob(ctx, c, "fetching", job) })
}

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
	return w.with(ctx, c, func(out *output, job *client.Job) error {
		return out.write(c, "watching", job, 0, job.Watch(ctx, from))
	})
}
