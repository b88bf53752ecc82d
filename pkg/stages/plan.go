package stages

import (
	"context"
	"fmt"
	"slices"

	"github.com/ebb-sampler/ebb/internal/cluster/broker"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/messages"
	"github.com/ebb-sampler/ebb/pkg/solver"
)

// freeze returns a job's plan, and makes it first if no noiser has. From then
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
		rows, err := batchRows(job, order.Info, steps.Evaluations(), workers, n.conn.MaxPayload())
		if err != nil {
			return nil, nil, err
		}
		data := messages.Encode(&messages.Plan{Dim: order.Info.Dim, Steps: *steps})
		blob := messages.BlobOf(data)
		if err := n.broker.PutBlob(ctx, blob, data); err != nil {
			return nil, nil, err
		}
		job, err = n.broker.UpdateJob(ctx, job.ID, func(job *messages.Job) bool {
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
	plan := &messages.Plan{}
	if err := n.broker.DecodeBlob(ctx, job.Plan, plan); err != nil {
		return nil, nil, fmt.Errorf("the job's plan: %w", err)
	}
	if most, err := broker.RowsThatFit(job, plan.Dim, n.conn.MaxPayload()); err != nil || job.BatchRows > most {
		return nil, nil, fmt.Errorf("the job's batches are too large for this server's max_payload of %d bytes", n.conn.MaxPayload())
	}
	return job, plan, nil
}

const (
	// batchWork is the number of multiply-adds in about 100 ms of one core.
	batchWork = 8e9
	// requestWork is enough multiply-adds to repay sending one step to a scorer.
	requestWork = 4e9
	// valueWork is what one step of one value costs beside the model, likewise.
	valueWork = 40
	// usualBatchBytes caps a batch whose size nobody has asked for.
	usualBatchBytes = 512 << 10
	// rowTile is a number of rows that the kernels take without a remainder.
	rowTile = 96
)

// batchRows sizes a job's batches, which are larger if every step goes to a
// remote scorer. The size never changes the output.
func batchRows(job *messages.Job, info diffusion.Info, evaluations int, workers []messages.Worker, maxPayload int64) (int, error) {
	most, err := broker.RowsThatFit(job, info.Dim, maxPayload)
	if err != nil {
		return 0, err
	}
	rows := job.BatchRows
	switch {
	case rows > 0:
	case info.Batch > 0:
		rows = info.Batch
	case !(info.Cost > 0) && evaluations > 0:
		rows = min(2*rowTile, max(1, usualBatchBytes/broker.BytesPerRow(job, info.Dim)))
	default:
		fit := batchWork / (float64(evaluations)*info.Cost + float64((evaluations+1)*info.Dim)*valueWork)
		least, largest := fit/10, 10*fit
		if evaluations > 0 && allRemote(workers, job.Model.Service()) {
			fit = max(fit, min(requestWork/info.Cost, largest))
		}
		// A short job is cut finer, to fill its window twice.
		width, _ := share(workers, nil, job.Model.Service())
		fit = min(fit, max(float64(job.Length())/float64(max(8, 2*width)), least))
		// A dear model gets a whole tile, up to ten times the work, to spread the cost of reading its weights.
		fit = max(fit, min(rowTile, 10*fit, largest))
		rows = max(1, int(min(fit, float64(usualBatchBytes/broker.BytesPerRow(job, info.Dim)))))
		if rows > rowTile {
			rows -= rows % rowTile
		}
	}
	if job.Detached && job.BatchRows == 0 {
		rows = max(rows, int(min((job.Rows-1)/broker.MaxKeptBatches+1, 1<<30)))
	}
	return min(rows, most), broker.CheckBatches(job, most)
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
