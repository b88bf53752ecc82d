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
	asking, cancel := context.WithTimeout(ctx, answerWithin)
	defer cancel()
	job, err := e.Job(asking, r.ID)
	if err != nil {
		return err
	}
	return use(out, job)
}
