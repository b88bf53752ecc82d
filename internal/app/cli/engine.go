package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/ebb-sampler/ebb"
	"github.com/ebb-sampler/ebb/internal/app/command"
	"github.com/ebb-sampler/ebb/internal/app/daemon"
	"github.com/ebb-sampler/ebb/internal/cluster/broker"
	"github.com/ebb-sampler/ebb/internal/wait"
	"github.com/ebb-sampler/ebb/pkg/client"
)

// answerWithin is how long a cluster may take over a question that has no long work behind it.
const answerWithin = 15 * time.Second

// A cluster is a client of the user's cluster.
type cluster struct {
	*client.Client
	conn *nats.Conn
}

// connect reaches the cluster that the flags name, or the default one. The caller defers close.
func connect(ctx context.Context, flags command.NATSFlags) (*cluster, error) {
	conn, err := wait.Call(ctx, func() (broker.Connection, error) {
		return flags.Address().Connect("ebb", false, slog.New(slog.DiscardHandler))
	})
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, answerWithin)
	defer cancel()
	c, err := client.New(ctx, conn.Conn, client.InDomain(conn.Domain))
	if err != nil {
		conn.Close()
		return nil, fmt.Errorf("%s: %w", flags.Address(), err)
	}
	return &cluster{c, conn.Conn}, nil
}

func (c *cluster) close() {
	c.Close()
	c.conn.Close()
}

// An engine is an [ebb.Engine], with the connection or the commands behind it.
type engine struct {
	*ebb.Engine
	close func()
}

// openEngine reaches the cluster that the flags name. If they name none, it works
// in this process, with the models of --exec. Runtime is nil for a command that
// has no such flags. The caller defers close.
func openEngine(ctx context.Context, c *console, flags command.NATSFlags, runtime *daemon.RuntimeFlags) (engine, error) {
	e := c.newEngine()
	if runtime != nil {
		if err := runtime.Check(); err != nil {
			return engine{}, err
		}
	}
	switch {
	case flags.NamesCluster() && runtime != nil && len(runtime.Exec) > 0:
		return engine{}, command.Usage("a job on a cluster cannot bring a command: give --exec to a scorer, and name its model in a spec of kind external")
	case flags.NamesCluster():
		remote, err := connect(ctx, flags)
		if err != nil {
			return engine{}, err
		}
		e.Cluster = remote.Client
		return engine{e, remote.close}, nil
	case runtime == nil:
		return engine{e, func() { _ = e.Close() }}, nil
	}
	output := c.stderr
	if *c.quiet {
		output = io.Discard
	}
	var err error
	if e.Served, err = runtime.Start(ctx, output); err != nil {
		return engine{}, errors.Join(err, runtime.Close())
	}
	return engine{e, func() { _, _ = e.Close(), runtime.Close() }}, nil
}

// openModel returns the model that a command's MODEL stands for. No name stands
// for the model of the only --exec.
func (e engine) openModel(ctx context.Context, name string, o ebb.OpenOptions) (*ebb.Model, error) {
	switch {
	case name != "" || len(e.Served) == 0:
		return e.Open(ctx, name, o)
	case len(e.Served) > 1:
		return nil, command.Usage("there is more than one --exec: name a model in a spec of kind external")
	}
	m := ebb.NewModel(e.Served[0])
	m.Name = "the model of --exec"
	return m, nil
}
