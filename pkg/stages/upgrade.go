package stages

import (
	"context"
	"fmt"

	"github.com/ebb-sampler/ebb/pkg/messages"
	"github.com/ebb-sampler/ebb/pkg/solver"
)

// retireAfter is the number of scans, about 10 s, for which no worker of some
// other numerics must be heard before its jobs are given up.
const retireAfter = 7

// An upgrade ends what workers of other numerics have left behind. Nobody else
// can finish their jobs with the bytes that were promised. While any of those
// workers is alive, as in a rolling upgrade, their jobs are left to them.
//
// It counts scans and not time. A scan waits while the server is away, so an
// outage is not taken for the workers' silence.
type upgrade struct {
	*Noiser
	scans     int
	lastHeard map[int]int // for each numerics version, the last scan at which it had a worker
}

// scan fails the jobs, and removes the work queues, of retired numerics.
func (u *upgrade) scan(ctx context.Context, jobs []*messages.Job) {
	u.scans++
	for _, numerics := range u.roster.OtherNumerics() {
		u.lastHeard[numerics] = u.scans
	}
	for _, job := range jobs {
		if job.State.Active() && u.retired(job.Numerics) {
			u.fail(ctx, job.ID, fmt.Errorf("it needs workers of numerics %d, and this cluster has numerics %d, which would give other rows: submit it again",
				job.Numerics, solver.Numerics))
		}
	}
	if u.scans%u.retireAfter != 0 {
		return
	}
	if err := u.broker.DeleteQueues(ctx, u.retired); err != nil && ctx.Err() == nil {
		u.log.Warn("could not remove the work queues of other numerics", "error", err)
	}
}

func (u *upgrade) retired(numerics int) bool {
	return numerics != solver.Numerics && u.scans-u.lastHeard[numerics] >= u.retireAfter
}
