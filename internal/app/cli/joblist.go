package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/ebb-sampler/ebb/internal/app/command"
	"github.com/ebb-sampler/ebb/pkg/messages"
)

// jobList is what cancel and rm share.
type jobList struct {
	IDs []string `arg:"" name:"id" help:"The jobs' ids."`
	command.NATSFlags
}

// Validate is called by the parser.
func (l *jobList) Validate() (err error) {
	for _, id := range l.IDs {
		err = cmp.Or(err, messages.CheckID(id))
	}
	return err
}

// each goes through every job, whether or not an earlier one failed.
func (l *jobList) each(ctx context.Context, do func(context.Context, *cluster, string) error) error {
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
