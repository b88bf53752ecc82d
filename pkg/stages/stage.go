// Package stages holds the four workers of the pipeline:
//
//	client → Noiser → Integrator → Collector → client, watchers
//	                      ↕
//	                    Scorer
//
// Any number of each may run, in any processes, and start or die in any order.
// A worker lets go of a batch only after what follows from it is stored, and a
// batch that is lost all the same is made again, with the same bytes.
package stages

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/ebb-sampler/ebb/internal/cluster/broker"
	"github.com/ebb-sampler/ebb/internal/lru"
	"github.com/ebb-sampler/ebb/internal/wait"
	"github.com/ebb-sampler/ebb/pkg/messages"
	"github.com/ebb-sampler/ebb/pkg/solver"
)

// A Stage is one worker.
type Stage interface {
	// Run works until ctx ends, and then returns nil. It waits for a server that is
	// not there yet, and outlasts one that goes away. It returns the reason of one
	// that refuses what the stage needs. Call it once.
	Run(ctx context.Context) error
	// Ready reports whether the stage is taking work. If not, its status may say why.
	Ready() bool
	// Status returns what the stage announces of itself.
	Status() messages.Worker
}

// Options are those that all stages share. Zero values are defaults.
type Options struct {
	Slots    int           // computations at once; the default is GOMAXPROCS
	Grace    time.Duration // how long work in hand may go on after Run's context ends
	Domain   string        // the JetStream domain, if it is not that of the server connected to
	Replicas int           // copies of each stream; the default leaves them as they are
	Memory   bool          // declare streams that keep nothing on disk
	Log      *slog.Logger
}

// All returns one of each stage, for one process: the integrator calls the
// scorer directly.
func All(conn *nats.Conn, models Models, o Options) []Stage {
	scorer := NewScorer(conn, models, o)
	return []Stage{NewNoiser(conn, o), NewIntegrator(conn, scorer, o), scorer, NewCollector(conn, o)}
}

// A worker is what the stages have in common.
type worker struct {
	conn    *nats.Conn
	options Options
	log     *slog.Logger
	broker  *broker.Broker
	quit    context.CancelCauseFunc // ends run with an error
	self    messages.Worker
	meter   meter
	plans   *lru.Cache[messages.Blob, *messages.Plan]
	running atomic.Bool

	// describe adds what is particular to a stage to its announcement.
	describe func(*messages.Worker)
}

func (w *worker) init(stage messages.Stage, conn *nats.Conn, o Options) {
	o.Slots = cmp.Or(o.Slots, runtime.GOMAXPROCS(0))
	host, _ := os.Hostname()
	w.conn, w.options, w.plans = conn, o, lru.New[messages.Blob, *messages.Plan](smallCache)
	w.self = messages.Worker{ID: messages.NewID(), Stage: stage, Host: host, Numerics: solver.Numerics, Slots: o.Slots}
	w.log = cmp.Or(o.Log, slog.New(slog.DiscardHandler)).With("stage", stage, "worker", w.self.ID)
	w.broker = broker.New(conn, broker.Options{Domain: o.Domain, Replicas: o.Replicas, Memory: o.Memory, Log: w.log})
}

// Ready implements [Stage].
func (w *worker) Ready() bool { return w.running.Load() && w.Status().Trouble == "" }

// Status implements [Stage].
func (w *worker) Status() messages.Worker {
	status := w.self
	status.Load, status.Leaving, status.Trouble = w.meter.load(), !w.running.Load(), w.broker.Trouble()
	if w.describe != nil {
		w.describe(&status)
	}
	return status
}

func (w *worker) announce() { w.broker.Tell(messages.Workers, new(w.Status())) }

// run declares the streams and calls serve. Serve calls ready once it listens,
// takes work until ctx ends, and finishes what it holds before work ends.
func (w *worker) run(outer context.Context, serve func(ctx, work context.Context, ready func()) error) (err error) {
	ctx, quit := context.WithCancelCause(outer)
	defer quit(nil)
	w.quit = quit
	defer func() {
		if outer.Err() != nil {
			err = nil
		} else if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
	}()
	if err := w.broker.Declare(ctx); err != nil {
		return err
	}
	roll, err := w.conn.Subscribe(messages.RollCall, func(*nats.Msg) { w.announce() })
	if err != nil {
		return err
	}
	defer func() { _ = roll.Unsubscribe() }()
	defer wait.Every(ctx, broker.AnnounceEvery, func(context.Context) {
		if err := w.broker.Denied(); err != nil {
			quit(err)
		}
		w.meter.sample(w.options.Slots)
		w.announce()
	})()

	work, abort := context.WithCancel(context.WithoutCancel(ctx))
	defer abort()
	left := make(chan struct{})
	leave := func() {
		defer close(left)
		w.running.Store(false)
		w.announce()
		_ = wait.Sleep(work, w.options.Grace)
		abort()
	}
	stop := context.AfterFunc(ctx, leave)
	err = serve(ctx, work, func() {
		w.running.Store(ctx.Err() == nil)
		w.announce()
		w.log.Info("ready", "slots", w.options.Slots)
	})
	abort()
	stillHere := stop()
	if stillHere {
		leave()
	}
	<-left
	return err
}

// fail ends a job with a cause.
func (w *worker) fail(ctx context.Context, job string, cause error) {
	w.log.Warn("job failed", "job", job, "cause", cause)
	_, err := w.broker.EndJob(ctx, job, messages.Failed, cause.Error())
	if errors.Is(err, nats.ErrPermissionViolation) {
		w.quit(err)
	} else if err != nil && ctx.Err() == nil {
		w.log.Warn("could not record the failure", "job", job, "error", err)
	}
}

// guard turns a panic in f into an error, so that it costs a job and not the process.
func (w *worker) guard(f func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			w.log.Error("panic", "value", p, "stack", string(debug.Stack()))
			err = fmt.Errorf("the %s panicked: %v", w.self.Stage, p)
		}
	}()
	return f()
}
