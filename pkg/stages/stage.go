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
	"fmt"
	"log/slog"
	"os"
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/ebb-sampler/ebb/internal/cluster/broker"
	"github.com/ebb-sampler/ebb/internal/wait"
	"github.com/ebb-sampler/ebb/pkg/messages"
	"github.com/ebb-sampler/ebb/pkg/solver"
)

// A Stage is one worker.
type Stage interface {
	// Run works until ctx ends, and then returns nil. It waits for a server
	// that is not there yet, and outlasts one that goes away. Call it once.
	Run(ctx context.Context) error
	// Ready reports whether the stage is connected and taking work.
	Ready() bool
	// Status returns what the stage announces of itself.
	Status() messages.Worker
}

// Options are those that all stages share. Zero values are defaults.
type Options struct {
	Slots    int           // computations at once; the default is GOMAXPROCS
	Grace    time.Duration // how long work in hand may go on after Run's context ends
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
	broker  *broker.Broker // set by run
	self    messages.Worker
	meter   meter
	running atomic.Bool

	// describe adds what is particular to a stage to its announcement.
	describe func(*messages.Worker)
}

func (w *worker) init(stage messages.Stage, conn *nats.Conn, o Options) {
	o.Slots = cmp.Or(o.Slots, runtime.GOMAXPROCS(0))
	host, _ := os.Hostname()
	w.conn, w.options = conn, o
	w.self = messages.Worker{ID: messages.NewID(), Stage: stage, Host: host, Numerics: solver.Numerics, Slots: o.Slots}
	w.log = cmp.Or(o.Log, slog.New(slog.DiscardHandler)).With("stage", stage, "worker", w.self.ID)
}

// Ready implements [Stage].
func (w *worker) Ready() bool { return w.running.Load() && w.conn.IsConnected() }

// Status implements [Stage].
func (w *worker) Status() messages.Worker {
	status := w.self
	status.Load, status.Leaving = w.meter.load(), !w.running.Load()
	if w.describe != nil {
		w.describe(&status)
	}
	return status
}

// run declares the streams and calls serve. Serve calls ready once it listens,
// takes work until ctx ends, and finishes what it holds before work ends.
func (w *worker) run(ctx context.Context, serve func(work context.Context, ready func()) error) (err error) {
	defer func() {
		if ctx.Err() != nil {
			err = nil
		}
	}()
	w.broker, err = broker.Open(ctx, w.conn, broker.Options{Replicas: w.options.Replicas, Memory: w.options.Memory, Log: w.log})
	if err != nil {
		return err
	}
	announce := func() { w.broker.Tell(messages.Workers, new(w.Status())) }
	roll, err := w.conn.Subscribe(messages.RollCall, func(*nats.Msg) { announce() })
	if err != nil {
		return err
	}
	defer func() { _ = roll.Unsubscribe() }()
	defer wait.Every(ctx, broker.AnnounceEvery, func(context.Context) {
		w.meter.sample(w.options.Slots)
		announce()
	})()

	work, abort := context.WithCancel(context.WithoutCancel(ctx))
	defer abort()
	left := make(chan struct{})
	leave := func() {
		defer close(left)
		w.running.Store(false)
		announce()
		_ = wait.Sleep(work, w.options.Grace)
		abort()
	}
	stop := context.AfterFunc(ctx, leave)
	err = serve(work, func() {
		w.running.Store(ctx.Err() == nil)
		announce()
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
	if _, err := w.broker.EndJob(ctx, job, messages.Failed, cause.Error()); err != nil && ctx.Err() == nil {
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
