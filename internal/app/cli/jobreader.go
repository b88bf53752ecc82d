package cli

import (
	"context"
	"errors"

	"github.com/ebb-sampler/ebb"
	"github.com/ebb-sampler/ebb/internal/app/command"
	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/messages"
)

// jobReader is what fetch and watch share.
type jobReader struct {
	ID string `arg:"" help:"The job's id."`
	outputFlags
	command.NATSFlags
}

// Validate is called by the parser, even before it finds that the id is missing.
func (r *jobReader) Validate() error {
	if r.ID == "" {
		return errors.New(`expected "<id>"`)
	}
	return messages.CheckID(r.ID)
}

func (r *jobReader) with(ctx context.Context, c *console, use func(*ebb.Engine, *client.Job, *ebb.Output) (ebb.Result, error)) error {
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
	result, err := use(c.newEngine(), job, &out.Output)
	return out.report(c, result, err)
}
