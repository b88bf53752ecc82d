package cli

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/ebb-sampler/ebb/internal/app/command"
	"github.com/ebb-sampler/ebb/internal/app/daemon"
	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/local"
	"github.com/ebb-sampler/ebb/pkg/model"
)

// answerWithin is how long a cluster may take over a question that has no long work behind it.
const answerWithin = 15 * time.Second

// An engine is a client of a cluster: the user's, or one inside this process.
type engine struct {
	*client.Client
	conn  *nats.Conn // nil inside this process
	close func()

	served []model.Served // by this process's --exec
}

// connect reaches the cluster that the flags name, or the default one.
func connect(ctx context.Context, flags command.NATSFlags) (*engine, error) {
	conn, err := interruptible(ctx, func() (*nats.Conn, error) {
		return flags.Address().Connect("ebb", false, slog.New(slog.DiscardHandler))
	})
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, answerWithin)
	defer cancel()
	c, err := client.New(ctx, conn)
	if err != nil {
		conn.Close()
		return nil, fmt.Errorf("%s: %w", flags.Address(), err)
	}
	return &engine{Client: c, conn: conn, close: func() {
		c.Close()
		conn.Close()
	}}, nil
}

// startEngine is openEngine, which also starts a cluster in this process if the
// flags name none. The caller defers close.
func startEngine(ctx context.Context, c *console, flags command.NATSFlags, runtime *daemon.RuntimeFlags) (*engine, error) {
	e, err := openEngine(ctx, c, flags, runtime)
	if err != nil || e.Client != nil {
		return e, err
	}
	closeModels := e.close
	cluster, err := local.Start(ctx, e.served...)
	if err != nil {
		closeModels()
		return nil, err
	}
	e.Client, e.close = cluster.Client, func() {
		_ = cluster.Close()
		closeModels()
	}
	return e, nil
}

// start submits a job, and says so if that takes a while.
func (e *engine) start(ctx context.Context, c *console, p client.Request) (*client.Job, error) {
	defer time.AfterFunc(5*time.Second, func() { c.warn("waiting: NATS has not stored the job yet") }).Stop()
	return e.Submit(ctx, p)
}

// attached runs a job for as long as use reads it, and cancels it if use stops early.
func (e *engine) attached(ctx context.Context, c *console, p client.Request, use func(*client.Job) error) error {
	job, err := e.start(ctx, c, p)
	if err != nil {
		return err
	}
	if e.conn == nil {
		return use(job)
	}
	c.note("job %s", job.ID())
	if err = use(job); err != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 500*time.Millisecond)
		defer cancel()
		_, _ = e.Cancel(ctx, job.ID()) // or it pauses, and expires
	}
	return err
}
