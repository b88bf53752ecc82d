package stages

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/ebb-sampler/ebb/internal/cluster/broker"
	"github.com/ebb-sampler/ebb/pkg/messages"
)

// unlessFull notes that the store is full, and passes any other error on.
func (r *jobRun) unlessFull(err error) error {
	if errors.Is(err, broker.ErrFull) {
		r.blocked = err.Error()
		return nil
	}
	return err
}

// admit makes the batches that the window has room for, and queues them.
func (r *jobRun) admit(ctx context.Context) error {
	var group errgroup.Group
	group.SetLimit(2 * r.options.Slots)
	for _, batch := range r.window.admit() {
		group.Go(func() error {
			return r.guard(func() error {
				t := task{job: r.job, batch: batch}
				err := r.meter.busy.time(func() (err error) {
					first, rows := r.job.Span(batch)
					t.message, t.rows = messages.NewBatch(r.job, rows, r.plan.Dim)
					err = r.broker.InputRows(ctx, r.job.Input, first, t.rows)
					if err == nil {
						r.plan.Steps.Start(t.rows, r.job.Seed, first)
					}
					return err
				})
				if err != nil {
					return err
				}
				return r.store(ctx, broker.Noised, t, messages.UpdateBatch(t.message, t.job, t.rows))
			})
		})
	}
	return group.Wait()
}
