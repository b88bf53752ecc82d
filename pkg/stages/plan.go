package stages

import (
	"context"
	"fmt"
	"slices"

	"github.com/ebb-sampler/ebb/internal/cluster/broker"
	"github.com/ebb-sampler/ebb/pkg/messages"
	"github.com/ebb-sampler/ebb/pkg/solver"
)

// freeze returns a job's plan, and makes it first if nobody has. From then
// on the record names all that decides the output, and no worker has a say.
func (n *Noiser) freeze(ctx context.Context, job *messages.Job) (*messages.Job, *messages.Plan, error) {
	if !job.Planned() {
		var order messages.Order
		if err := n.broker.DecodeBlob(ctx, job.Order, &order); err != nil {
			return nil, nil, fmt.Errorf("the job's order: %w", err)
		}
		steps, err := solver.NewPlan(order.Request, order.Info)
		if err != nil {
			return nil, nil, err
		}
		workers, _ := n.roster.Workers()
		capacity := broker.Capacity{MaxPayload: n.conn.MaxPayload(), Remote: allRemote(workers, job.Model.Service())}
		capacity.Width, _ = share(workers, nil, job.Model.Service())
		rows, err := broker.BatchRows(job, order.Info, steps.Evaluations(), capacity)
		if err != nil {
			return nil, nil, err
		}
		data := messages.Encode(&messages.Plan{Dim: order.Info.Dim, Steps: *steps})
		blob := messages.BlobOf(data)
		if err := n.broker.PutBlob(ctx, blob, data); err != nil {
			return nil, nil, err
		}
		job, err = n.broker.UpdateKnownJob(ctx, *job, func(job *messages.Job) bool {
			if job.Planned() {
				return false
			}
			job.Plan, job.BatchRows = blob, rows
			if job.State == messages.Queued && !job.Detached {
				job.State = messages.Running
			}
			return true
		})
		if err == nil { // until the record named it, the plan could be deleted with another job
			err = n.broker.KeepBlobs(ctx, map[messages.Blob][]byte{blob: data})
		}
		if err != nil {
			return nil, nil, err
		}
	}
	plan, err := n.plan(ctx, job.Plan)
	if err != nil {
		return nil, nil, err
	}
	if most, err := broker.RowsThatFit(job, plan.Dim, n.conn.MaxPayload()); err != nil || job.BatchRows > most {
		return nil, nil, fmt.Errorf("the job's batches are too large for this server's max_payload of %d bytes", n.conn.MaxPayload())
	}
	return job, plan, nil
}

// allRemote reports whether a service has scorers, and none of them is in an integrator.
func allRemote(workers []messages.Worker, service string) (remote bool) {
	for _, w := range workers {
		if slices.Contains(w.Serves, service) {
			remote = !w.Paired
			if !remote {
				break
			}
		}
	}
	return remote
}
