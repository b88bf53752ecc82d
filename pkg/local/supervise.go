package local

import (
	"context"
	"fmt"
	"time"

	"github.com/ebb-sampler/ebb/internal/cluster/broker"
	"github.com/ebb-sampler/ebb/internal/wait"
	"github.com/ebb-sampler/ebb/pkg/messages"
	"github.com/ebb-sampler/ebb/pkg/stages"
)

// sweepEvery is how often an engine that has lost a stage looks for new jobs to fail.
const sweepEvery = 50 * time.Millisecond

// supervise runs a stage until ctx ends. No other worker can replace one that
// fails, so from then on it fails every job, which would otherwise wait for ever.
func supervise(ctx context.Context, b *broker.Broker, stage stages.Stage) error {
	err := stage.Run(ctx)
	if err == nil {
		return nil
	}
	err = fmt.Errorf("the %s stopped: %w", stage.Status().Stage, err)
	for {
		jobs, _ := b.Jobs(ctx) // the next sweep tries again
		for _, job := range jobs {
			if job.State.Active() {
				_, _ = b.EndJob(ctx, job.ID, messages.Failed, err.Error())
			}
		}
		if wait.Sleep(ctx, sweepEvery) != nil {
			return err
		}
	}
}
