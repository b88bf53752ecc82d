package broker

import (
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"golang.org/x/time/rate"
)

// An Address says how to reach a NATS server.
type Address struct {
	URL   string // one URL, or several separated by commas; each may hold a user and password
	Creds string // a credentials file
	Token string
	CA    string // a PEM file of the authorities to trust
	Cert  string // a PEM client certificate
	Key   string // and its key
}

// String returns the URLs without their secrets.
func (a Address) String() string {
	servers, err := a.servers()
	if err != nil {
		return "an invalid URL"
	}
	return strings.Join(servers, ",")
}

func (a Address) servers() ([]string, error) {
	// The parser's own error would quote the URL, password and all.
	invalid := errors.New("the NATS URL is not of the form nats://[USER:PASSWORD@]HOST:PORT " +
		"(write / ? # , % in a password as %2F %3F %23 %2C %25)")
	var servers []string
	for server := range strings.SplitSeq(a.URL, ",") {
		server = strings.TrimSpace(server)
		if !strings.Contains(server, "://") {
			if len(servers) > 0 && strings.Contains(server, "@") {
				return nil, invalid // more likely the tail of a password than a server
			}
			server = "nats://" + server
		}
		u, err := url.Parse(server)
		if err != nil || u.Hostname() == "" || strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") {
			return nil, invalid
		}
		servers = append(servers, u.Scheme+"://"+u.Host)
	}
	return servers, nil
}

// Connect returns a connection that reconnects for as long as it is open. With
// patient set it does not need the server to be up yet.
func (a Address) Connect(name string, patient bool, log *slog.Logger) (*nats.Conn, error) {
	if _, err := a.servers(); err != nil {
		return nil, err
	}
	complaints := rate.Sometimes{Interval: complainEvery}
	complain := func(_ *nats.Conn, err error) {
		complaints.Do(func() { log.Warn("cannot use NATS at "+a.String(), "error", err) })
	}
	options := []nats.Option{
		nats.Name(name),
		nats.RetryOnFailedConnect(patient),
		nats.MaxReconnects(-1),
		nats.ReconnectWait(250 * time.Millisecond),
		nats.ReconnectBufSize(-1), // every sender retries, and stale requests help nobody
		nats.IgnoreAuthErrorAbort(),
		nats.PingInterval(2 * time.Second), // a silent link is dropped after 6 s, not minutes
		nats.MaxPingsOutstanding(2),
		nats.FlusherTimeout(10 * time.Second),
		nats.ErrorHandler(func(nc *nats.Conn, _ *nats.Subscription, err error) { complain(nc, err) }),
		nats.ReconnectErrHandler(complain),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) {
			if err != nil {
				log.Warn("lost the connection to NATS", "error", err)
			}
		}),
		nats.ReconnectHandler(func(*nats.Conn) { log.Info("connected to NATS") }),
	}
	if a.Creds != "" {
		options = append(options, nats.UserCredentials(a.Creds))
	}
	if a.Token != "" {
		options = append(options, nats.Token(a.Token))
	}
	if a.CA != "" {
		options = append(options, nats.RootCAs(a.CA))
	}
	if a.Cert != "" || a.Key != "" {
		options = append(options, nats.ClientCert(a.Cert, a.Key))
	}
	nc, err := nats.Connect(a.URL, options...)
	if err != nil {
		return nil, fmt.Errorf("cannot connect to NATS at %s: %s", a, strings.TrimPrefix(err.Error(), "nats: "))
	}
	return nc, nil
}
