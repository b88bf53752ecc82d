package stages

import (
	"cmp"
	"context"

	"github.com/ebb-sampler/ebb/pkg/messages"
)

// report notes how the job stands, and writes that to its record.
func (r *jobRun) report(ctx context.Context) error {
	state, progress := messages.Running, r.job.Progress
	r.window.advance(&progress, r.job)
	progress.Waiting = messages.Clip(cmp.Or(r.blocked, r.missing))
	if r.idle() {
		state, progress.Waiting = messages.Paused, "nobody is reading its rows"
	} else if r.blocked == waitingForSpace {
		state = messages.Queued
	}
	before := r.progress.Swap(&progress)
	if before.Waiting != progress.Waiting {
		r.tell(r.job.ID)
	}
	job, err := r.broker.UpdateJob(ctx, r.job.ID, func(job *messages.Job) bool {
		if !job.State.Active() || job.State == state && job.Progress == progress {
			return false
		}
		job.State, job.Progress = state, progress
		return true
	})
	if err == nil {
		r.job = job
	}
	return r.unlessFull(err)
}

// tell gives the job's followers the last report. It runs beside the job's own
// goroutine, so that they also hear from a noiser that the store holds up.
func (r *jobRun) tell(id string) {
	progress := *r.progress.Load()
	workers, _ := r.roster.Workers()
	var trouble string
	if own := r.broker.Trouble(); own != "" {
		trouble = "the noiser on " + r.self.Host + ": " + own
	}
	trouble = cmp.Or(trouble, messages.TroubleOf(workers, messages.Collector), messages.TroubleOf(workers, messages.Integrator))
	progress.Waiting = messages.Clip(cmp.Or(trouble, progress.Waiting))
	r.broker.Tell(messages.NewsSubject(id), &messages.News{Event: messages.Report, Progress: progress})
}
