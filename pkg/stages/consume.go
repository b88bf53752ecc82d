package stages

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/ebb-sampler/ebb/internal/cluster/broker"
	"github.com/ebb-sampler/ebb/internal/cluster/scoring"
	"github.com/ebb-sampler/ebb/internal/wait"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/messages"
)

const (
	// A batch that has outlived suspectAttempts workers runs alone in its process,
	// so that if it is deadly, it takes no other job's batch with it.
	suspectAttempts = 3
	// A batch that has outlived maxAttempts workers fails its job.
	maxAttempts = 8
	// recheckEvery is how often a worker checks that its batch is still wanted.
	recheckEvery = 500 * time.Millisecond
	// holdEvery is how often a worker tells a job's noiser that it still has a batch.
	holdEvery = time.Second
)

// A task is one batch of a job, in a worker's hands.
type task struct {
	job     *messages.Job
	batch   uint64
	rows    diffusion.Batch
	message []byte // the one that the rows came in
}

// A consumer feeds the batches of a lane to a stage.
type consumer struct {
	*worker
	lane   broker.Lane
	room   func() int // how many batches the stage can hold now
	handle func(context.Context, task) error

	isolation sync.RWMutex
	inHand    sync.Map // the subjects of the batches that it holds
}

// consume pulls a batch whenever there is room for one, until ctx ends. The
// batches in hand then go on for as long as work lasts.
func (c *consumer) consume(ctx, work context.Context) error {
	var group sync.WaitGroup
	defer group.Wait()
	var held atomic.Int64
	freed, queue := make(chan struct{}, 1), c.broker.Queue(c.lane)
	defer queue.Close()
	for ctx.Err() == nil {
		room := c.room() - int(held.Load())
		if room <= 0 {
			select {
			case <-freed:
			case <-time.After(broker.AnnounceEvery): // new scorers make room
			case <-ctx.Done():
			}
			continue
		}
		deliveries, err := queue.Next(ctx, room)
		if err != nil {
			return err
		}
		if deliveries == nil {
			c.meter.backlog.Store(0)
		}
		for _, delivery := range deliveries {
			c.meter.backlog.Store(delivery.Backlog)
			// Behind a slow link, the word that a batch is in hand can come too late.
			subject := c.lane.Subject(delivery.Job, delivery.Batch)
			_, again := c.inHand.LoadOrStore(subject, nil)
			if again {
				delivery.Ignore()
				continue
			}
			held.Add(1)
			group.Go(func() {
				err := c.guard(func() error { return c.process(work, delivery) })
				c.inHand.Delete(subject)
				c.settle(work, delivery, err)
				held.Add(-1)
				select {
				case freed <- struct{}{}:
				default:
				}
			})
		}
	}
	return nil
}

// process handles one delivery, and stops early if its job ends.
func (c *consumer) process(work context.Context, d *broker.Delivery) error {
	hold := func(context.Context) {
		c.broker.Tell(messages.NewsSubject(d.Job), &messages.News{Event: messages.Held, Batch: d.Batch})
	}
	if d.Attempt > 1 {
		hold(work) // it may not live to say so later
	}
	defer wait.Every(work, holdEvery, hold)()
	t, err := c.newTask(work, d)
	if t.job == nil || err != nil {
		return err
	}
	if d.Attempt > 1 {
		c.meter.retries.Add(1)
	}

	ctx, cancel := context.WithCancel(work)
	defer cancel()
	defer wait.Every(ctx, recheckEvery, func(ctx context.Context) {
		if !wanted(c.broker.Job(ctx, d.Job)) {
			cancel()
		}
	})()
	lock := c.isolation.RLocker()
	if d.Attempt > suspectAttempts {
		lock = &c.isolation
	}
	lock.Lock()
	defer lock.Unlock()
	if err := c.handle(ctx, t); ctx.Err() == nil || work.Err() != nil {
		return err
	}
	return nil
}

// wanted reports whether a job may still need its batches, given the result of reading its record.
func wanted(job *messages.Job, err error) bool {
	return !errors.Is(err, broker.ErrAbsent) && (err != nil || job.State.Active())
}

// newTask checks a delivery against its job. The task has no job if that has ended.
func (c *consumer) newTask(ctx context.Context, d *broker.Delivery) (t task, err error) {
	job, x, malformed := messages.DecodeBatchOf(d.Data)
	if job == nil || job.ID != d.Job || d.Attempt > 1 {
		job, err = c.broker.Job(ctx, d.Job)
		if !wanted(job, err) {
			return t, nil
		} else if err != nil {
			return t, err
		}
	}
	if d.Lost {
		return t, broker.ErrLost
	}
	if d.Attempt > maxAttempts {
		return t, fmt.Errorf("%d workers died while they held batch %d", maxAttempts, d.Batch)
	}
	if !job.Planned() || d.Batch >= job.Batches() {
		return t, fmt.Errorf("batch %d is not in the job's plan", d.Batch)
	}
	first, rows := job.Span(d.Batch)
	if malformed == nil && (x.Rows != rows || x.GivenDim() != job.Input.GivenDim) {
		malformed = fmt.Errorf("%w: it does not have the planned shape", messages.ErrMalformed)
	}
	if malformed != nil {
		return t, fmt.Errorf("batch %d: %w", d.Batch, malformed)
	}
	x.Seed, x.FirstRow = job.Seed, first
	return task{job: job, batch: d.Batch, rows: x, message: d.Data}, nil
}

// settle takes a batch off its queue. One that cannot be finished here and now
// goes back to its noiser, which admits it again when it can be: so the queue's
// count of attempts is a count of deaths.
func (c *consumer) settle(work context.Context, d *broker.Delivery, err error) {
	if err == nil && work.Err() == nil {
		d.Done()
		return
	}
	denied := errors.Is(err, nats.ErrPermissionViolation) // the fault is this worker's, and not the job's
	if denied {
		c.quit(err)
	}
	passing := errors.Is(err, broker.ErrFull) || errors.Is(err, broker.ErrLost) || errors.Is(err, scoring.ErrNoScorer)
	returned := err != nil && (denied || work.Err() != nil || passing)
	if err != nil && !returned {
		c.fail(work, d.Job, err)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(work), 500*time.Millisecond)
	defer cancel()
	d.Drop(ctx)
	if returned {
		news := &messages.News{Event: messages.Returned, Batch: d.Batch}
		if errors.Is(err, broker.ErrFull) {
			news.Progress.Waiting = err.Error()
		}
		c.broker.Tell(messages.NewsSubject(d.Job), news)
	}
}

// store puts what follows from a batch in a lane, unless it is there already.
func (w *worker) store(ctx context.Context, lane broker.Lane, t task, data []byte) error {
	return w.meter.waiting.time(func() error {
		fresh, err := w.broker.PutBatch(ctx, lane, t.job.ID, t.batch, data)
		if err == nil && fresh {
			w.meter.count(1, t.rows.Rows)
		} else if err == nil {
			w.meter.duplicate.Add(1)
		}
		return err
	})
}
