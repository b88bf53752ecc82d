package cli

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/ebb-sampler/ebb/internal/app/command"
	"github.com/ebb-sampler/ebb/internal/app/daemon"
	"github.com/ebb-sampler/ebb/internal/cluster/broker"
	"github.com/ebb-sampler/ebb/internal/cluster/embedded"
	"github.com/ebb-sampler/ebb/pkg/stages"
)

type serveCommand struct {
	Listen      string         `env:"EBB_LISTEN" default:"127.0.0.1:4222" placeholder:"HOST:PORT" help:"Address of the NATS server (default ${default}). Beyond loopback it needs a token."`
	Token       string         `name:"nats-token" env:"EBB_NATS_TOKEN" placeholder:"TOKEN" help:"Token that clients and workers must give. The variable keeps it out of process lists."`
	TLSCert     string         `group:"Server" name:"tls-cert" env:"EBB_TLS_CERT" and:"tls" placeholder:"FILE" help:"Certificate for TLS, in PEM."`
	TLSKey      string         `group:"Server" name:"tls-key" env:"EBB_TLS_KEY" and:"tls" placeholder:"FILE" help:"Key of that certificate."`
	Store       string         `env:"EBB_STORE" placeholder:"DIR" help:"Folder for jobs, models and rows. The default is ebb/store-PORT in the user's cache folder."`
	MaxStore    count          `group:"Server" env:"EBB_MAX_STORE" placeholder:"MB" help:"Megabytes that the store may take. The default is three quarters of the free disk."`
	NoDashboard bool           `group:"Dashboard" help:"Serve no dashboard."`
	Dashboard   dashboardFlags `embed:"" prefix:"dashboard-" group:"Dashboard"`
	daemon.Flags
	daemon.ModelFlags
}

func (*serveCommand) Help() string {
	return `Examples:

  ebb serve
  EBB_NATS_TOKEN=$(cat token) ebb serve --listen 0.0.0.0:4222 --store /var/lib/ebb`
}

func (s *serveCommand) Run(ctx context.Context, c *console) error {
	settings, err := s.server()
	if err != nil {
		return err
	}
	defer s.Close()
	models, err := s.Models(ctx)
	if err != nil {
		return err
	}
	options := s.Options(c.stderr)
	settings.Log = options.Log
	server, err := embedded.Start(settings)
	if err != nil {
		return err
	}
	defer server.Close()
	conn, err := server.Connect()
	if err != nil {
		return err
	}
	defer conn.Close()

	group, ctx := errgroup.WithContext(ctx)
	if !s.NoDashboard {
		serve, err := s.Dashboard.open(broker.Connection{Conn: conn}, command.NATSFlags{URL: server.URL(), Token: s.Token}, options.Log, c.stdout)
		if err != nil {
			return err
		}
		group.Go(func() error { return serve(ctx) })
	}
	options.Log.Info("serving", "nats", server.URL(), "store", settings.StoreDir)
	group.Go(func() error { return s.Flags.Run(ctx, conn, options.Log, stages.All(conn, models, options)...) })
	return group.Wait()
}

func (s *serveCommand) server() (embedded.Options, error) {
	address, err := net.ResolveTCPAddr("tcp", s.Listen)
	if err != nil {
		return embedded.Options{}, command.Usage("--listen: %w", err)
	}
	if !address.IP.IsLoopback() && s.Token == "" {
		return embedded.Options{}, command.Usage("other machines could reach %s, so it needs credentials: set EBB_NATS_TOKEN", s.Listen)
	}
	o := embedded.Options{
		Host: "0.0.0.0", Port: address.Port, Token: s.Token, Cert: s.TLSCert, Key: s.TLSKey,
		StoreDir: s.Store, MaxStore: int64(min(s.MaxStore, 1<<40)) * 1e6,
	}
	if address.IP != nil {
		o.Host = address.IP.String()
	}
	if o.StoreDir == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return o, fmt.Errorf("%w: name a folder with --store", err)
		}
		o.StoreDir = filepath.Join(cache, "ebb", "store-"+strconv.Itoa(address.Port))
	}
	// The server opens its store before its port, which is slow and may change the store.
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return o, err
	}
	return o, listener.Close()
}
