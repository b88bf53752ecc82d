package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/ebb-sampler/ebb/internal/app/command"
	"github.com/ebb-sampler/ebb/internal/app/dashboard"
	"github.com/ebb-sampler/ebb/internal/cluster/broker"
)

const dashboardPort = 4280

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
	serve, err := d.open(conn, d.NATSFlags, log, c.stdout)
	if err != nil {
		return err
	}
	return serve(ctx)
}

// dashboardFlags are those of ebb dashboard, and with a prefix of ebb serve.
type dashboardFlags struct {
	Listen    string   `env:"EBB_DASHBOARD_LISTEN" placeholder:"HOST:PORT" help:"Address of the page. The default is 127.0.0.1:4280, or the next free port."`
	Host      []string `env:"EBB_DASHBOARD_HOST" placeholder:"NAME" help:"Names that browsers may reach it by, besides localhost and IP addresses."`
	Advertise string   `env:"EBB_DASHBOARD_ADVERTISE" placeholder:"URL" help:"The NATS URL that the page tells its readers, if they reach the cluster by another than the dashboard does."`
	Public    bool     `env:"EBB_DASHBOARD_PUBLIC" help:"Let whoever reaches the port look. Otherwise the page's address holds a random key, if it is beyond loopback or NATS needs credentials."`
}

// open takes the page's port, logs its address, and returns what serves it.
// With credentials, the cluster's rows are not for all who share the machine:
// the address then holds a key, which goes to stdout and not to the log.
func (f *dashboardFlags) open(conn broker.Connection, nats command.NATSFlags, log *slog.Logger, stdout io.Writer) (func(context.Context) error, error) {
	listener, err := f.listen()
	if err != nil {
		return nil, fmt.Errorf("the dashboard: %w", err)
	}
	cluster := dashboard.Address{URL: nats.Address().String(), Domain: conn.Domain, Credentials: nats.MayHoldCredentials()}
	if nats.URL == "" && nats.Context != "" {
		cluster.URL = broker.Address{URL: strings.Join(conn.Servers(), ",")}.String()
	}
	cluster.URL = cmp.Or(f.Advertise, cluster.URL)
	address, access := *listener.Addr().(*net.TCPAddr), dashboard.Access{Hosts: f.Host}
	if !f.Public && (cluster.Credentials || !address.IP.IsLoopback()) {
		access.Key = dashboardKey(nats, log)
	}
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	log.Info("serving the dashboard", "url", "http://"+address.String()+"/")
	if access.Key != "" {
		fmt.Fprintf(stdout, "The dashboard is at http://%s%s\n", &address, access.Path())
	}
	return func(ctx context.Context) error {
		if err := dashboard.Serve(ctx, listener, conn, access, cluster); ctx.Err() == nil {
			return err
		}
		return nil
	}, nil
}

// listen takes the first free port from the default on, which is likely to be the same after a restart.
func (f *dashboardFlags) listen() (listener net.Listener, err error) {
	if f.Listen != "" {
		return net.Listen("tcp", f.Listen)
	}
	for port := dashboardPort; listener == nil && port < dashboardPort+100; port++ {
		listener, err = net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
	}
	return listener, err
}

// dashboardKey returns the key that this cluster's page had before, unless there is nowhere to keep it.
func dashboardKey(nats command.NATSFlags, log *slog.Logger) (key string) {
	cache, err := os.UserCacheDir()
	if err == nil {
		key, err = dashboard.StableKey(filepath.Join(cache, "ebb", "dashboard-secret"), fmt.Sprintf("%q", []string{nats.URL, nats.Context, nats.Token}))
	}
	if err != nil {
		log.Warn("the dashboard's address will change at a restart", "error", err)
		return rand.Text()
	}
	return key
}
