package broker

import (
	"cmp"
	"fmt"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/pkg/messages"
)

// Limits of a cluster. Each is refused at submission.
const (
	// MaxJobs bounds the jobs that have not ended.
	MaxJobs = 4096
	// MaxKeptBatches bounds a detached job, whose noiser lists every batch.
	MaxKeptBatches = 1 << 20
)

// Overhead is the room that a message keeps for its header and for NATS's own.
const Overhead = 8 << 10

// BytesPerRow returns the most that a row of dim values takes in any message.
func BytesPerRow(j *messages.Job, dim int) int {
	return max(4*(dim+j.Input.GivenDim+j.ExtraDim), j.RowBytes)
}

// RowsThatFit returns how many rows of dim values a server can carry in a message.
func RowsThatFit(j *messages.Job, dim int, maxPayload int64) (int, error) {
	size := int64(BytesPerRow(j, dim))
	if size+Overhead > maxPayload {
		return 0, fmt.Errorf("a row takes %d bytes and the NATS server's messages hold %d: set its max_payload to %dMB or more",
			size, maxPayload, (size+Overhead)>>20+1)
	}
	return int((maxPayload - Overhead) / size), nil
}

// checkBatches refuses a detached job that has too many batches, when a message
// holds at most that many rows.
func checkBatches(j *messages.Job, most int) error {
	rows := min(cmp.Or(j.BatchRows, most), most)
	if !j.Detached || (j.Rows-1)/uint64(rows) < MaxKeptBatches {
		return nil
	}
	cure := advice.Sprintf("split it with %s", advice.Field("FirstRow"))
	if rows < most {
		cure = advice.Sprintf("raise %s, or %s", advice.Field("Batch"), cure)
	}
	return advice.Errorf("a detached job is limited to %d batches, here %d rows: %s", MaxKeptBatches, int64(rows)*MaxKeptBatches, cure)
}

// KeptBytes returns the space that a detached job needs: for its samples and,
// once it is planned, for their headers and a few batches in the making.
func KeptBytes(j *messages.Job, dim int) int64 {
	const perMessage = 512
	size := float64(j.Rows) * float64(j.RowBytes)
	if j.Planned() {
		size += float64(j.Batches())*perMessage + float64(min(j.Rows, 8*uint64(j.BatchRows)))*float64(BytesPerRow(j, dim))
	}
	return int64(min(size+perMessage, 1<<62))
}
