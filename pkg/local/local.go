// Package local runs the whole pipeline inside the calling process, on an
// embedded NATS server that opens no port and keeps its streams in memory.
package local

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/nats-io/nats.go"
	"golang.org/x/sync/errgroup"

	"github.com/ebb-sampler/ebb/internal/cluster/broker"
	"github.com/ebb-sampler/ebb/internal/cluster/embedded"
	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/model/kinds"
	"github.com/ebb-sampler/ebb/pkg/stages"
)

// An Engine is a private cluster, and a client of it.
type Engine struct {
	*client.Client
	closers []func() error
}

// Start returns an engine that evaluates every kind of stored model, and the
// served models given. The caller closes it. If one of its stages fails, so do
// its jobs, with that cause.
func Start(ctx context.Context, served ...model.Served) (*Engine, error) {
	// No other scorer will come, so this one claims every kind: a job then fails
	// with the reason that its runtime is missing, and only such a job loads one.
	all := kinds.All()
	for i := range all {
		all[i].Available = nil
	}
	return start(ctx, func(conn *nats.Conn) []stages.Stage {
		return stages.All(conn, stages.Models{Kinds: all, Served: served, Sole: true}, stages.Options{Memory: true})
	})
}

func start(ctx context.Context, newStages func(*nats.Conn) []stages.Stage) (*Engine, error) {
	e := &Engine{}
	if err := e.start(ctx, newStages); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

func (e *Engine) start(ctx context.Context, newStages func(*nats.Conn) []stages.Stage) error {
	dir, err := os.MkdirTemp("", "ebb-") // JetStream wants a folder even for streams in memory
	if err != nil {
		return err
	}
	e.closers = append(e.closers, func() error { return os.RemoveAll(dir) })
	server, err := embedded.Start(embedded.Options{StoreDir: dir})
	if err != nil {
		return err
	}
	e.onClose(server.Close)
	conn, err := server.ConnectThrough(broker.NewShelf(server))
	if err != nil {
		return err
	}
	e.onClose(conn.Close)
	b, err := broker.Open(ctx, conn, broker.Options{Memory: true})
	if err != nil {
		return err
	}

	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	var group errgroup.Group
	for _, stage := range newStages(conn) {
		group.Go(func() error { return supervise(running, b, stage) })
	}
	e.closers = append(e.closers, group.Wait)
	e.onClose(stop)

	if e.Client, err = client.New(ctx, conn); err != nil {
		return err
	}
	e.onClose(e.Client.Close)
	return nil
}

func (e *Engine) onClose(f func()) {
	e.closers = append(e.closers, func() error {
		f()
		return nil
	})
}

// Close stops the engine, and leaves nothing behind.
func (e *Engine) Close() (err error) {
	for _, closer := range slices.Backward(e.closers) {
		err = errors.Join(err, closer())
	}
	e.closers = nil
	return err
}
