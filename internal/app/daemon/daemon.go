// Package daemon runs stages as a long-lived process: flags, logs, health checks
// and metrics, and an orderly stop.
package daemon

import (
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/alecthomas/kong"
	"github.com/nats-io/nats.go"
	"github.com/oklog/run"

	"github.com/ebb-sampler/ebb/internal/app/command"
	"github.com/ebb-sampler/ebb/pkg/stages"
)

// Flags are those of every process that runs stages.
type Flags struct {
	Slots     int           `group:"Running" env:"EBB_SLOTS" placeholder:"N" help:"Computations at once. The default is the number of cores."`
	Grace     time.Duration `group:"Running" env:"EBB_GRACE" default:"5s" help:"How long work in hand may go on after SIGTERM."`
	HTTP      string        `group:"Running" env:"EBB_HTTP" default:"127.0.0.1:0" placeholder:"HOST:PORT" help:"Address of /healthz, /readyz and /metrics. The default is a free port on 127.0.0.1, which the log names."`
	LogLevel  slog.Level    `group:"Running" env:"EBB_LOG_LEVEL" default:"info" help:"debug, info, warn or error."`
	LogFormat string        `group:"Running" env:"EBB_LOG_FORMAT" default:"text" enum:"text,json" help:"text or json."`
}

// Validate is called by the parser.
func (f *Flags) Validate() error {
	if f.Slots < 0 || f.Slots > 1<<16 {
		return command.Usage("--slots must be from 1 to 65536")
	}
	return nil
}

// Options returns the stages' options, with a log that writes to w.
func (f *Flags) Options(w io.Writer) stages.Options {
	var handler slog.Handler = slog.NewTextHandler(w, &slog.HandlerOptions{Level: f.LogLevel})
	if f.LogFormat == "json" {
		handler = slog.NewJSONHandler(w, &slog.HandlerOptions{Level: f.LogLevel})
	}
	return stages.Options{Slots: f.Slots, Grace: f.Grace, Log: slog.New(handler)}
}

// Run runs some stages and their HTTP endpoints until ctx ends or one of them fails.
func (f *Flags) Run(ctx context.Context, conn *nats.Conn, log *slog.Logger, all ...stages.Stage) error {
	listener, err := net.Listen("tcp", f.HTTP)
	if err != nil {
		return err
	}
	log.Info("serving health checks and metrics", "http", listener.Addr().String())
	server := &http.Server{Handler: endpoints(all), ReadHeaderTimeout: 5 * time.Second}

	defer spareProcessor()()

	// Interrupts are called one after another, so each only starts a stop.
	var group run.Group
	running, stop := context.WithCancel(ctx)
	defer stop()
	for _, stage := range all {
		group.Add(func() error { return stage.Run(running) }, func(error) { stop() })
	}
	group.Add(func() error { return server.Serve(listener) }, func(error) { _ = server.Close() })
	err = group.Run()
	_ = conn.FlushTimeout(time.Second) // the last replies, and the word that we have left
	log.Info("stopped")
	return err
}

// A Build makes a program's stages, once its flags are parsed.
type Build func(context.Context, *nats.Conn, stages.Options) ([]stages.Stage, error)

type stageCommand struct {
	kong.Plugins
	Flags
	command.NATSFlags
	Replicas int  `env:"EBB_REPLICAS" placeholder:"N" group:"Cluster" help:"Copies of each stream, on a NATS cluster. By default they stay as they are, and new ones get 1."`
	Probe    bool `help:"Ask the process that serves --http whether it is ready, and exit with 0 or 1. For container health checks. It needs a fixed port."`

	name  string
	build Build
	log   io.Writer
}

func (c *stageCommand) Run(ctx context.Context) error {
	if c.Probe {
		return probe(ctx, c.HTTP)
	}
	o := c.Options(c.log)
	o.Replicas = c.Replicas
	o.Log.Info("connecting", "nats", c.Address().String())
	conn, err := c.Address().Connect("ebb "+c.name, true, o.Log)
	if err != nil {
		return err
	}
	defer conn.Close()
	o.Domain = conn.Domain
	for _, flags := range c.Plugins {
		if closer, ok := flags.(io.Closer); ok {
			defer closer.Close()
		}
	}
	all, err := c.build(ctx, conn.Conn, o)
	if err != nil {
		return err
	}
	return c.Flags.Run(ctx, conn.Conn, o.Log, all...)
}

// Main is the whole of a stage's program. Each of flags points to a struct of
// further flags, for build to read, which is closed at the end if it can be.
func Main(name, description string, build Build, flags ...any) {
	command.Main(func(ctx context.Context, args []string, stdout, stderr io.Writer) int {
		grammar := &stageCommand{Plugins: flags, name: name, build: build, log: stderr}
		return command.Program{Name: name, Description: description, Grammar: grammar, Stdout: stdout, Stderr: stderr}.Run(ctx, args)
	})
}
