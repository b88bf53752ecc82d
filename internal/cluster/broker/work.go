package broker

import (
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/messages"
)

const (
	// batchWork is the number of multiply-adds in about 100 ms of one core.
	batchWork = 8e9
	// requestWork is enough multiply-adds to repay sending one step to a scorer.
	requestWork = 4e9
	// ValueWork is what one step of one value costs beside the model, likewise.
	ValueWork = 40
	// usualBatchBytes caps a batch whose size nobody has asked for.
	usualBatchBytes = 512 << 10
	// RowTile is a number of rows that the kernels take without a remainder.
	RowTile = 96
)

// Capacity is what a cluster has for a job. A client knows only MaxPayload.
type Capacity struct {
	MaxPayload int64
	Width      int  // the batches that it would have in the making, if it were alone
	Remote     bool // none of its scorers is in an integrator
}

// rowWork returns the multiply-adds that take one row through a plan.
func rowWork(info diffusion.Info, evaluations int) float64 {
	return float64(evaluations)*info.Cost + float64((evaluations+1)*info.Dim)*ValueWork
}

// IsSmall reports whether a job is attached, and no more work in all than a usual
// batch. Its round trips would then take longer than its arithmetic. A served model
// is left out, since it may be on a device whose time its cost does not tell.
func IsSmall(job *messages.Job, info diffusion.Info, evaluations int) bool {
	return !job.Detached && job.Model.Kind != "" && info.Cost > 0 && float64(job.Length())*rowWork(info, evaluations) <= batchWork
}

// BatchRows sizes a job's batches, which are larger if every step goes to a
// remote scorer. The size never changes the output.
func BatchRows(job *messages.Job, info diffusion.Info, evaluations int, c Capacity) (int, error) {
	most, err := RowsThatFit(job, info.Dim, c.MaxPayload)
	if err != nil {
		return 0, err
	}
	rows := job.BatchRows
	switch {
	case rows > 0:
	case info.Batch > 0:
		rows = info.Batch
	case !(info.Cost > 0) && evaluations > 0:
		rows = min(2*RowTile, max(1, usualBatchBytes/BytesPerRow(job, info.Dim)))
	default:
		fit := batchWork / rowWork(info, evaluations)
		least, largest := fit/10, 10*fit
		if evaluations > 0 && c.Remote {
			fit = max(fit, min(requestWork/info.Cost, largest))
		}
		// A short job is cut finer, to fill its window twice.
		fit = min(fit, max(float64(job.Length())/float64(max(8, 2*c.Width)), least))
		// A dear model gets a whole tile, up to ten times the work, to spread the cost of reading its weights.
		fit = max(fit, min(RowTile, 10*fit, largest))
		rows = max(1, int(min(fit, float64(usualBatchBytes/BytesPerRow(job, info.Dim)))))
		if rows > RowTile {
			rows -= rows % RowTile
		}
	}
	if job.Detached && job.BatchRows == 0 {
		rows = max(rows, int(min((job.Rows-1)/MaxKeptBatches+1, 1<<30)))
	}
	return min(rows, most), checkBatches(job, most)
}
