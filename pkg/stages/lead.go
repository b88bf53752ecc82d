package stages

import (
	"cmp"
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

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

// A lead is a noiser's hold on one job.
type lead struct {
	*Noiser
	job    *messages.Job
	plan   *messages.Plan // nil until it is frozen
	window *window

	auditAt  time.Time // when to compare the window with the streams again
	attended time.Time // when the job last had a reader
	blocked  string    // why the store takes no batch, until the next audit
	lacking  string    // which stage is missing
	stale    bool      // the record must be read again
}

// lead runs a job until it ends or ctx does. An error fails the job.
func (n *Noiser) lead(ctx context.Context, id string) error {
	job, err := n.broker.Job(ctx, id)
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
	l := &lead{Noiser: n, job: job, attended: time.Now()}
	if err := l.freeze(ctx); err != nil || !l.job.State.Active() {
		return err
	}
	n.log.Debug("leading a job", "job", id, "rows", job.Rows, "batch", l.job.BatchRows)
	n.broker.Tell(messages.NewsSubject(id), &messages.News{Event: messages.Changed}) // its readers speak up

	ticks := time.NewTicker(reportEvery)
	defer ticks.Stop()
	for roster := l.resize(); l.job.State.Active(); {
		if len(news)+len(demands) == 0 {
			err = l.act(ctx)
			if err != nil || !l.job.State.Active() {
				break
			}
		}
		select {
		case item := <-news:
			l.hear(item)
		case demand := <-demands:
			if !l.job.Detached {
				l.window.hear(demand, time.Now())
			}
		case <-roster:
			roster = l.resize()
		case <-ticks.C:
			roster = l.resize()
			if err := l.report(ctx); err != nil {
				return err
			}
		case <-ctx.Done():
			return nil
		}
	}
	if err == nil && !l.job.Detached && l.job.State != messages.Done {
		return n.broker.DeleteBatches(ctx, id)
	}
	return err
}

// freeze gets the plan, and waits while the store has no room for it and the job is wanted.
func (l *lead) freeze(ctx context.Context) error {
	for {
		job, plan, err := l.Noiser.freeze(ctx, l.job)
		if err == nil {
			l.job, l.plan, l.window = job, plan, newWindow(job, plan.Dim)
		}
		if !errors.Is(err, broker.ErrFull) {
			return err
		}
		l.broker.Tell(messages.NewsSubject(l.job.ID), &messages.News{Event: messages.Report, Progress: messages.Progress{Waiting: err.Error()}})
		if err := wait.Sleep(ctx, reportEvery); err != nil {
			return err
		}
		l.job, err = l.broker.Job(ctx, l.job.ID)
		if err != nil || !l.job.State.Active() {
			return err
		}
	}
}

func (l *lead) hear(news messages.News) {
	switch news.Event {
	case messages.Stored:
		l.window.finish(news.Batch)
	case messages.Changed:
		l.stale = true
	case messages.Returned:
		// The next audit finds it missing, and admits it again.
		l.blocked = cmp.Or(news.Progress.Waiting, l.blocked)
		if l.blocked == "" {
			l.auditAt = time.Time{}
		}
	}
}

// idle reports whether the job has had no reader for a while.
func (l *lead) idle() bool { return !l.job.Detached && time.Since(l.attended) > readerTimeout }

// resize fits the window to the live workers, and returns a channel that closes
// when they change.
func (l *lead) resize() <-chan struct{} {
	l.window.forgetSilent(time.Now())
	if len(l.window.readers) > 0 {
		l.attended = time.Now()
	}
	service := l.job.Model.Service()
	if l.plan.Steps.Evaluations() == 0 {
		service = ""
	}
	if l.idle() || l.blocked != "" {
		l.setService(l.job.ID, "")
	} else {
		l.setService(l.job.ID, service)
	}
	jobs, _ := l.jobCounts()
	workers, changed := l.roster.Workers()
	for _, w := range workers {
		if w.ID != l.self.ID {
			for service, n := range w.Jobs {
				jobs[service] += n
			}
		}
	}
	width, lacking := share(workers, jobs, service)
	l.window.width, l.lacking = min(width, l.window.widest), lacking
	return changed
}

// act does what the news and the demands so far call for.
func (l *lead) act(ctx context.Context) (err error) {
	if l.stale {
		l.stale = false
		job, err := l.broker.Job(ctx, l.job.ID)
		if err != nil {
			return err
		}
		l.job = job
		if !job.State.Active() {
			return nil
		}
	}
	complete := func() bool { return l.job.Detached && uint64(len(l.window.stored)) == l.window.batches }
	if complete() || time.Now().After(l.auditAt) && (!l.idle() || len(l.window.readers) > 0) {
		if err := l.audit(ctx); err != nil {
			return err
		}
	}
	if complete() {
		job, err := l.broker.EndJob(ctx, l.job.ID, messages.Done, "")
		if err == nil {
			l.job = job
		}
		return l.unlessFull(err)
	}
	if l.blocked == "" {
		err = l.unlessFull(l.admit(ctx))
	}
	for _, batch := range l.window.evict() {
		err = cmp.Or(err, l.broker.DeleteBatch(ctx, messages.Samples, l.job.ID, batch))
	}
	return err
}

// unlessFull notes that the store is full, and passes any other error on.
func (l *lead) unlessFull(err error) error {
	if errors.Is(err, broker.ErrFull) {
		l.blocked = err.Error()
		return nil
	}
	return err
}

// audit rebuilds the window from the streams, which is how a lost batch comes
// to be made again. It reads them in the order in which batches move, so one
// that moves meanwhile is still seen.
func (l *lead) audit(ctx context.Context) error {
	var making, stored []uint64
	for _, lane := range []messages.Lane{messages.Noised, messages.Finished} {
		batches, err := l.broker.Batches(ctx, lane, l.job.ID)
		if err != nil {
			return err
		}
		making = append(making, batches...)
	}
	l.blocked = ""
	stored, err := l.broker.Batches(ctx, l.job.Lane(), l.job.ID)
	if errors.Is(err, broker.ErrAbsent) {
		err = l.broker.Reserve(ctx, l.job.ID, l.job.KeptBytes(l.plan.Dim))
		if errors.Is(err, broker.ErrFull) {
			l.blocked, err = waitingForSpace, nil
		}
	}
	believed := len(l.window.making) + len(l.window.stored)
	l.window.reset(making, stored)
	l.meter.retries.Add(int64(max(0, believed-len(l.window.making)-len(l.window.stored))))
	// An audit costs in proportion to the job's batches, and to the noiser's jobs.
	_, jobs := l.jobCounts()
	l.auditAt = time.Now().Add(reportEvery*9/10 + time.Duration(len(stored))*50*time.Microsecond + time.Duration(jobs)*2*time.Millisecond)
	return err
}

func (l *lead) admit(ctx context.Context) error {
	var group errgroup.Group
	group.SetLimit(2 * l.options.Slots)
	for _, batch := range l.window.admit() {
		group.Go(func() error {
			return l.guard(func() error {
				t := task{job: l.job, batch: batch}
				err := l.meter.busy.time(func() (err error) {
					first, rows := l.job.Span(batch)
					t.rows, err = l.broker.InputRows(ctx, l.job.Input, l.plan.Dim, first, rows)
					if err == nil {
						l.plan.Steps.Start(t.rows, l.job.Seed, first)
					}
					return err
				})
				if err != nil {
					return err
				}
				return l.store(ctx, messages.Noised, t, messages.EncodeBatch(t.rows))
			})
		})
	}
	return group.Wait()
}

// report tells the job's followers how it stands, and writes that to its record.
func (l *lead) report(ctx context.Context) error {
	state, progress := messages.Running, l.job.Progress
	l.window.advance(&progress, l.job)
	progress.Waiting = messages.Clip(cmp.Or(l.blocked, l.lacking))
	if l.idle() {
		state, progress.Waiting = messages.Paused, "nobody is reading its rows"
	} else if l.blocked == waitingForSpace {
		state = messages.Queued
	}
	l.broker.Tell(messages.NewsSubject(l.job.ID), &messages.News{Event: messages.Report, Progress: progress})
	job, err := l.broker.UpdateJob(ctx, l.job.ID, func(job *messages.Job) bool {
		if !job.State.Active() || job.State == state && job.Progress == progress {
			return false
		}
		job.State, job.Progress = state, progress
		return true
	})
	if err == nil {
		l.job = job
	}
	return l.unlessFull(err)
}
