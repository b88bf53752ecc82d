package stages

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/ebb-sampler/ebb/internal/cluster/broker"
	"github.com/ebb-sampler/ebb/internal/wait"
	"github.com/ebb-sampler/ebb/pkg/messages"
	"github.com/ebb-sampler/ebb/pkg/solver"
)

// scanEvery is how often a noiser looks for jobs that have no noiser.
const scanEvery = 1500 * time.Millisecond

// A Noiser runs the forward process. It leads jobs, each under a lease: it
// freezes the plan, cuts the job into batches, gives each its starting point,
// admits them as the window allows, and makes again any that are lost.
type Noiser struct {
	worker
	roster        *broker.Roster
	group         sync.WaitGroup
	retireAfter   int          // scans; see [upgrade]
	keptDelivered int          // jobs; see [garbageCollector.expireJobs]
	fullAt        atomic.Int64 // when the store last refused anybody a write, in Unix nanoseconds

	mu    sync.Mutex
	leads map[string]string // for each job that it leads: the job's service, or "" while it is idle
}

// NewNoiser returns a noiser that works over conn.
func NewNoiser(conn *nats.Conn, o Options) *Noiser {
	n := &Noiser{leads: map[string]string{}, retireAfter: retireAfter, keptDelivered: keptDelivered}
	n.init(messages.Noiser, conn, o)
	n.describe = func(w *messages.Worker) { w.Jobs, _ = n.jobCounts() }
	return n
}

// Run implements [Stage].
func (n *Noiser) Run(ctx context.Context) error {
	return n.run(ctx, func(ctx, _ context.Context, ready func()) (err error) {
		n.roster, err = n.broker.Roster()
		if err != nil {
			return err
		}
		defer n.roster.Close()
		wakes := make(chan *nats.Msg, broker.MaxJobs)
		subscription, err := n.conn.ChanQueueSubscribe(messages.Wake, broker.Noised.Prefix, wakes)
		if err != nil {
			return err
		}
		starts, err := n.conn.ChanQueueSubscribe(messages.Starts, broker.Noised.Prefix, wakes)
		if err != nil {
			return err
		}
		defer func() { _ = starts.Unsubscribe() }()
		alarms, err := n.conn.Subscribe(messages.Full, func(*nats.Msg) { n.fullAt.Store(time.Now().UnixNano()) })
		if err != nil {
			return err
		}
		defer func() { _ = alarms.Unsubscribe() }()
		defer n.group.Wait()
		// A noiser that may not take leases says so now, and not at its first job.
		if err := n.broker.WithLease(ctx, n.self.ID, func(context.Context) {}); errors.Is(err, nats.ErrPermissionViolation) {
			return err
		}
		n.group.Go(func() { n.scan(ctx) })
		ready()
		for {
			select {
			case m := <-wakes:
				n.onWake(ctx, m)
			case <-ctx.Done():
				return subscription.Unsubscribe()
			}
		}
	})
}

// scan adopts the jobs whose noiser has died or never heard of them, and tidies up.
func (n *Noiser) scan(ctx context.Context) {
	gc := garbageCollector{broker: n.broker, log: n.log, keptDelivered: n.keptDelivered}
	upgrade := upgrade{Noiser: n, lastHeard: map[int]int{}}
	for ; ctx.Err() == nil; _ = wait.Sleep(ctx, scanEvery) {
		jobs, err := n.broker.Jobs(ctx)
		if err != nil {
			if ctx.Err() == nil {
				n.log.Warn("could not list the jobs", "error", err)
			}
			continue
		}
		var queued int64
		for _, job := range jobs {
			if job.State.Active() && job.Numerics == solver.Numerics {
				n.adopt(ctx, job.ID, nil)
			}
			if job.State == messages.Queued {
				queued++
			}
		}
		n.meter.backlog.Store(queued)
		upgrade.scan(ctx, jobs)
		gc.sweep(ctx, jobs, n.storeFullWithin(2*scanEvery))
	}
}

func (n *Noiser) storeFullWithin(d time.Duration) bool {
	return time.Since(time.Unix(0, n.fullAt.Load())) < d
}

func (n *Noiser) onWake(ctx context.Context, m *nats.Msg) {
	if m.Subject == messages.Wake {
		n.adopt(ctx, string(m.Data), nil)
		return
	}
	var start messages.Start
	if _, err := messages.Decode(m.Data, &start); err != nil {
		n.log.Warn("ignored a message", "subject", m.Subject, "error", err)
	} else if start.Job.Small {
		n.adopt(ctx, start.Job.ID, &start)
	}
}

// adopt leads a job, unless some noiser does already. Start is nil except for a small
// job that is just beginning, which seldom lasts long enough to need a lease.
func (n *Noiser) adopt(ctx context.Context, id string, start *messages.Start) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if _, leading := n.leads[id]; leading || messages.CheckID(id) != nil {
		return
	}
	n.leads[id] = ""
	withLease := n.broker.WithLease
	if start != nil {
		withLease = n.broker.WithLateLease
	}
	n.group.Go(func() {
		err := withLease(ctx, id, func(ctx context.Context) { // or the next scan tries again
			err := n.guard(func() error { return n.lead(ctx, id, start) })
			if err != nil && ctx.Err() == nil && !errors.Is(err, broker.ErrAbsent) {
				n.fail(ctx, id, err)
			}
		})
		if errors.Is(err, nats.ErrPermissionViolation) {
			n.quit(err)
		}
		n.mu.Lock()
		defer n.mu.Unlock()
		delete(n.leads, id)
	})
}

func (n *Noiser) setService(id, service string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.leads[id] = service
}

// jobCounts returns the number of running jobs that it leads, by service and in all.
func (n *Noiser) jobCounts() (byService map[string]int, total int) {
	n.mu.Lock()
	defer n.mu.Unlock()
	byService = map[string]int{}
	for _, service := range n.leads {
		if service != "" {
			byService[service]++
			total++
		}
	}
	return byService, total
}
