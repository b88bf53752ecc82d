package cli

import (
	"context"
	"fmt"
	"log/slog"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/ebb-sampler/ebb/internal/command"
	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/local"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/solver"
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

// startEngine reaches the cluster that the flags name, or starts one in this
// process, with the served models, if they name none. The caller defers close.
func startEngine(ctx context.Context, flags command.NATSFlags, served ...model.Served) (*engine, error) {
	if flags.URL != "" {
		return connect(ctx, flags)
	}
	e, err := local.Start(ctx, served...)
	if err != nil {
		return nil, err
	}
	return &engine{Client: e.Client, close: func() { _ = e.Close() }}, nil
}

// start submits a job, and says so if that takes a while.
func (e *engine) start(ctx context.Context, c *console, p *client.Prepared) (*client.Job, error) {
	defer time.AfterFunc(5*time.Second, func() { c.note("waiting: NATS has not stored the job yet") }).Stop()
	return e.Start(ctx, p)
}

// attached runs a job for as long as use reads it, and cancels it if use stops early.
func (e *engine) attached(ctx context.Context, c *console, p *client.Prepared, use func(*client.Job) error) error {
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

// jobFlags are those of every command that runs a job.
type jobFlags struct {
	Seed *uint64 `placeholder:"N" help:"The same seed gives the same bytes. By default one is drawn and printed."`
	solverFlags
	Precision string `placeholder:"P" group:"Solver" help:"Arithmetic of a network: int16 or float32. By default int16, where a trial finds it as good."`
	Batch     count  `placeholder:"N" group:"Cluster" help:"Rows in a batch. It never changes the result."`
	command.NATSFlags
}

// request returns a request with all that the flags say, and a seed.
// It refuses what is wrong whatever the model.
func (f *jobFlags) request() (client.Request, error) {
	r := client.Request{
		Seed: uint64(rand.Uint32()), Solver: f.solverFlags.request(), Grids: solver.UserCache(),
		Options: model.Options{Precision: f.Precision}, Batch: int(min(f.Batch, 1<<30)),
	}
	if f.Seed != nil {
		r.Seed = *f.Seed
	}
	if err := r.Solver.Validate(); err != nil {
		return r, command.Usage("%w", err)
	}
	return r, nil
}

// prepare checks a request against its model, and prints its seed if that was drawn.
func (f *jobFlags) prepare(ctx context.Context, c *console, r client.Request) (*client.Prepared, error) {
	p, err := client.Prepare(ctx, r)
	if err == nil && f.Seed == nil {
		c.note("seed %d", r.Seed)
	}
	return p, err
}

// A count is a positive whole number, which may be written as 1e8 or 100_000.
type count uint64

func (n *count) UnmarshalText(text []byte) error {
	v, err := strconv.ParseFloat(strings.ReplaceAll(string(text), "_", ""), 64)
	if err != nil || v < 1 || v > 1<<53 || v != math.Trunc(v) {
		return fmt.Errorf("%q is not a whole number from 1 to 2^53", text)
	}
	*n = count(v)
	return nil
}
