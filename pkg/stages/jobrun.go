package stages

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/ebb-sampler/ebb/internal/cluster/broker"
	"github.com/ebb-sampler/ebb/internal/wait"
	"github.com/ebb-sampler/ebb/pkg/messages"
	"github.com/ebb-sampler/ebb/pkg/solver"
)

const (
	// reportEvery is how often a job's noiser says how the job stands.
	reportEvery = time.Second
	// waitingForSpace is the status of a detached job that has no reservation yet.
	waitingForSpace = "the NATS store has no room for its rows until other detached jobs are removed"
)

// A jobRun is the state of a job that this noiser leads.
type jobRun struct {
	*Noiser
	job    *messages.Job
	plan   *messages.Plan // nil until it is frozen
	window *window

	progress atomic.Pointer[messages.Progress] // as last reported

	heard   map[queued]time.Time // when each was first listed, or last said to be in hand
	dropped map[queued]bool      // those that were stranded once

	auditAt  time.Time // when to compare the window with the streams again
	lastRead time.Time // when the job last had a reader
	blocked  string    // why the store takes no batch, until the next audit
	missing  string    // which stage is missing
	stale    bool      // the record must be read again
}

// lead runs a job until it ends or ctx does. An error fails the job.
func (n *Noiser) lead(ctx context.Context, id string, start *messages.Start) (err error) {
	var job *messages.Job
	if start != nil {
		job = &start.Job
	} else {
		job, err = n.broker.Job(ctx, id)
	}
	if err != nil || !job.State.Active() || job.Numerics != solver.Numerics {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	news, err := broker.Subscribe[messages.News](ctx, n.broker, messages.NewsSubject(id))
	if err != nil {
		return err
	}
	demands, err := broker.Subscribe[messages.Demand](ctx, n.broker, messages.DemandSubject(id))
	if err != nil {
		return err
	}
	r := &jobRun{Noiser: n, job: job, lastRead: time.Now(), heard: map[queued]time.Time{}, dropped: map[queued]bool{}}
	r.progress.Store(&messages.Progress{Rows: job.Progress.Rows, Delivered: job.Progress.Delivered})
	defer wait.Every(ctx, reportEvery, func(context.Context) { r.tell(id) })()
	if err := r.freeze(ctx); err != nil || !r.job.State.Active() {
		return err
	}
	n.log.Debug("leading a job", "job", id, "rows", job.Rows, "batch", r.job.BatchRows)
	if start != nil {
		r.window.onDemand(messages.Demand{Reader: start.Reader}, time.Now())
	} else if r.job.State == job.State { // or its readers have been told of the change, and speak up for that
		n.broker.TellState(r.job)
	}
	if start != nil || !job.Planned() && !job.Detached { // the streams hold nothing of it yet
		r.auditAt = time.Now().Add(auditEvery)
	}

	ticks := time.NewTicker(reportEvery)
	defer ticks.Stop()
	for roster := r.resize(); r.job.State.Active(); {
		if len(news)+len(demands) == 0 {
			err = r.advance(ctx)
			if err != nil || !r.job.State.Active() {
				break
			}
		}
		select {
		case item := <-news:
			r.onNews(item)
		case demand := <-demands:
			if !r.job.Detached {
				r.window.onDemand(demand, time.Now())
			}
		case <-roster:
			roster = r.resize()
		case <-ticks.C:
			r.window.pressure(r.storeFullWithin(reportEvery))
			roster = r.resize()
			if err := r.report(ctx); err != nil {
				return err
			}
		case <-ctx.Done():
			return nil
		}
	}
	if err == nil && !r.job.Detached && r.job.State != messages.Done {
		return n.broker.DeleteBatches(ctx, id)
	}
	return err
}

// freeze gets the plan, and waits while the store has no room for it and the job is wanted.
func (r *jobRun) freeze(ctx context.Context) error {
	for {
		job, plan, err := r.Noiser.freeze(ctx, r.job)
		if err == nil {
			r.job, r.plan, r.window = job, plan, newWindow(job, plan.Dim)
		}
		if !errors.Is(err, broker.ErrFull) {
			return err
		}
		r.progress.Store(&messages.Progress{Waiting: err.Error()})
		if err := wait.Sleep(ctx, reportEvery); err != nil {
			return err
		}
		r.job, err = r.broker.Job(ctx, r.job.ID)
		if err != nil || !r.job.State.Active() {
			return err
		}
	}
}

func (r *jobRun) onNews(news messages.News) {
	switch news.Event {
	case messages.Stored:
		r.window.finish(news.Batch)
	case messages.Held:
		r.onHeld(news.Batch)
	case messages.Changed:
		if news.State == messages.Done && r.job.Small { // if that is wrong, the next scan adopts the job again
			r.job.State = messages.Done
		}
		r.stale = r.stale || news.State != r.job.State
	case messages.Returned:
		// The next audit finds it missing, and admits it again.
		r.blocked = cmp.Or(news.Progress.Waiting, r.blocked)
		if r.blocked == "" {
			r.auditAt = time.Time{}
		}
	}
}

// idle reports whether the job has had no reader for a while.
func (r *jobRun) idle() bool { return !r.job.Detached && time.Since(r.lastRead) > readerTimeout }

// resize fits the window to the live workers, and returns a channel that closes
// when they change.
func (r *jobRun) resize() <-chan struct{} {
	r.window.expireReaders(time.Now())
	if len(r.window.readers) > 0 {
		r.lastRead = time.Now()
	}
	service := r.job.Model.Service()
	if r.plan.Steps.Evaluations() == 0 {
		service = ""
	}
	if r.idle() || r.blocked != "" {
		r.setService(r.job.ID, "")
	} else {
		r.setService(r.job.ID, service)
	}
	jobs, _ := r.jobCounts()
	workers, changed := r.roster.Workers()
	for _, w := range workers {
		if w.ID != r.self.ID {
			for service, n := range w.Jobs {
				jobs[service] += n
			}
		}
	}
	width, missing := share(workers, jobs, service)
	if service != "" && missing == noScorer+service {
		missing += messages.OutageOf(workers, service)
	}
	r.window.width, r.missing = min(width, r.window.widest), missing
	return changed
}

// advance does what the news and the demands so far call for.
func (r *jobRun) advance(ctx context.Context) (err error) {
	if r.stale {
		r.stale = false
		job, err := r.broker.Job(ctx, r.job.ID)
		if err != nil {
			return err
		}
		r.job = job
		if !job.State.Active() {
			return nil
		}
	}
	complete := func() bool { return r.job.Detached && uint64(len(r.window.stored)) == r.window.batches }
	if complete() || time.Now().After(r.auditAt) && (!r.idle() || len(r.window.readers) > 0 || r.window.spare == 0) {
		if err := r.audit(ctx); err != nil {
			return err
		}
	}
	if complete() {
		job, err := r.broker.EndJob(ctx, r.job.ID, messages.Done, "")
		if err == nil {
			r.job = job
		}
		return r.unlessFull(err)
	}
	if r.blocked == "" {
		err = r.unlessFull(r.admit(ctx))
	}
	for _, batch := range r.window.evict() {
		err = cmp.Or(err, r.broker.DeleteBatch(ctx, broker.Samples, r.job.ID, batch))
	}
	return err
}
