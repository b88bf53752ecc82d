package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"log/slog"
	"net"

	"github.com/ebb-sampler/ebb/internal/app/command"
	"github.com/ebb-sampler/ebb/internal/app/dashboard"
	"github.com/ebb-sampler/ebb/internal/cluster/broker"
)

const defaultDashboard = "127.0.0.1:4280"

type dashboardCommand struct {
	dashboardFlags
	command.NATSFlags
}

func (*dashboardCommand) Help() string {
	return `Examples:

  ebb dashboard
  ebb dashboard --nats nats://10.0.0.5:4222 --listen 127.0.0.1:8080`
}

func (d *dashboardCommand) Run(ctx context.Context, c *console) error {
	log := slog.New(slog.NewTextHandler(c.stderr, nil))
	conn, err := d.Address().Connect("ebb dashboard", true, log)
	if err != nil {
		return err
	}
	defer conn.Close()
	serve, err := d.open(conn, d.MayHoldCredentials(), log, c.stdout)
	if err != nil {
		return err
	}
	return serve(ctx)
}

// dashboardFlags are those of ebb dashboard, and with a prefix of ebb serve.
type dashboardFlags struct {
	Listen string   `env:"EBB_DASHBOARD_LISTEN" placeholder:"HOST:PORT" help:"Address of the page. The default is 127.0.0.1:4280, or a free port if that is taken."`
	Host   []string `env:"EBB_DASHBOARD_HOST" placeholder:"NAME" help:"Names that browsers may reach it by, besides localhost and IP addresses."`
	Public bool     `env:"EBB_DASHBOARD_PUBLIC" help:"Let whoever reaches the port look. Otherwise the page's address holds a random key, if it is beyond loopback or NATS needs credentials."`
}

// open takes the page's port, logs its address, and returns what serves it.
// With credentials, the cluster's rows are not for all who share the machine:
// the address then holds a key, which goes to stdout and not to the log.
func (f *dashboardFlags) open(conn broker.Connection, credentials bool, log *slog.Logger, stdout io.Writer) (func(context.Context) error, error) {
	listener, err := net.Listen("tcp", cmp.Or(f.Listen, defaultDashboard))
	if err != nil && f.Listen == "" {
		listener, err = net.Listen("tcp", "127.0.0.1:0")
	}
	if err != nil {
		return nil, fmt.Errorf("the dashboard: %w", err)
	}
	address, access := *listener.Addr().(*net.TCPAddr), dashboard.Access{Hosts: f.Host}
	if !f.Public && (credentials || !address.IP.IsLoopback()) {
		access.Key = rand.Text()
	}
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	log.Info("serving the dashboard", "url", "http://"+address.String()+"/")
	if access.Key != "" {
		fmt.Fprintf(stdout, "The dashboard is at http://%s%s\n", &address, access.Path())
	}
	return func(ctx context.Context) error {
		if err := dashboard.Serve(ctx, listener, conn, access); ctx.Err() == nil {
			return err
		}
		return nil
	}, nil
}
