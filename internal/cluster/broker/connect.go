package broker

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/synadia-io/orbit.go/natscontext"
	"golang.org/x/time/rate"
)

// An Address says how to reach a NATS server.
type Address struct {
	URL   string // one URL, or several separated by commas; each may hold a user and password
	Creds string // a credentials file
	NKey  string // a file with a user's nkey seed
	Token string
	CA    string // a PEM file of the authorities to trust
	Cert  string // a PEM client certificate
	Key   string // and its key

	Domain      string // a JetStream domain
	InboxPrefix string // starts the subjects of replies, in place of _INBOX
	Context     string // a context of the nats command, by name or absolute path, for whatever is not given above
}

// String returns the URLs without their secrets.
func (a Address) String() string {
	if a.URL == "" && a.Context != "" {
		return "the context " + a.Context
	}
	servers, err := a.servers()
	if err != nil {
		return "an invalid URL"
	}
	return strings.Join(servers, ",")
}

// errInvalidURL stands for the parser's own error, which would quote the URL, password and all.
var errInvalidURL = errors.New("the NATS URL is not of the form nats://[USER:PASSWORD@]HOST:PORT " +
	"(write / ? # , % in a password as %2F %3F %23 %2C %25)")

func (a Address) servers() ([]string, error) {
	var servers []string
	for server := range strings.SplitSeq(a.URL, ",") {
		server = strings.TrimSpace(server)
		if !strings.Contains(server, "://") {
			if len(servers) > 0 && strings.Contains(server, "@") {
				return nil, errInvalidURL // more likely the tail of a password than a server
			}
			server = "nats://" + server
		}
		u, err := url.Parse(server)
		if err != nil || u.Hostname() == "" || strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") {
			return nil, errInvalidURL
		}
		servers = append(servers, u.Scheme+"://"+u.Host)
	}
	return servers, nil
}

// A Connection is one that reconnects for as long as it is open.
type Connection struct {
	*nats.Conn
	Domain string // the JetStream domain, from the address or its context
}

// Connect reaches the server. With patient set it does not need that to be up yet.
func (a Address) Connect(name string, patient bool, log *slog.Logger) (Connection, error) {
	if _, err := a.servers(); err != nil && (a.URL != "" || a.Context == "") {
		return Connection{}, err
	}
	if strings.ContainsAny(a.Domain, ".*> \t\r\n") {
		return Connection{}, fmt.Errorf("%.80q is not a JetStream domain: that is one word, with no dot or wildcard", a.Domain)
	}
	options, err := a.credentials()
	if err != nil {
		return Connection{}, err
	}
	c, err := a.connect(append(options, a.behaviour(name, patient, log)...))
	if _, malformed := errors.AsType[*url.Error](err); malformed {
		err = errInvalidURL
	}
	if err != nil {
		return c, fmt.Errorf("cannot connect to NATS at %s: %s", a, strings.TrimPrefix(err.Error(), "nats: "))
	}
	return c, nil
}

func (a Address) connect(options []nats.Option) (Connection, error) {
	if a.Context == "" {
		nc, err := nats.Connect(a.URL, options...)
		return Connection{nc, a.Domain}, err
	}
	if a.URL != "" {
		options = append(options, func(o *nats.Options) error {
			o.Servers = strings.Split(strings.ReplaceAll(a.URL, " ", ""), ",")
			return nil
		})
	}
	nc, settings, err := natscontext.Connect(a.Context, options...)
	if err == nil && settings.JSAPIPrefix != "" {
		nc.Close()
		err = errors.New("it has a JetStream API prefix, and Ebb needs JetStream in its user's own account")
	}
	return Connection{nc, cmp.Or(a.Domain, settings.JSDomain)}, err
}

func (a Address) behaviour(name string, patient bool, log *slog.Logger) []nats.Option {
	complaints := rate.Sometimes{Interval: complainEvery}
	complain := func(_ *nats.Conn, err error) {
		complaints.Do(func() { log.Warn("cannot use NATS at "+a.String(), "error", err) })
	}
	return []nats.Option{
		nats.Name(name),
		nats.RetryOnFailedConnect(patient),
		nats.MaxReconnects(-1),
		nats.ReconnectWait(250 * time.Millisecond),
		nats.ReconnectBufSize(-1), // every sender retries, and stale requests help nobody
		nats.IgnoreAuthErrorAbort(),
		watchTheLink,
		nats.ErrorHandler(func(nc *nats.Conn, _ *nats.Subscription, err error) { complain(nc, err) }),
		nats.ReconnectErrHandler(complain),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) {
			if err != nil {
				log.Warn("lost the connection to NATS", "error", err)
			}
		}),
		nats.ReconnectHandler(func(*nats.Conn) { log.Info("connected to NATS") }),
	}
}

func (a Address) credentials() (options []nats.Option, err error) {
	if a.NKey != "" {
		option, err := nats.NkeyOptionFromSeed(a.NKey)
		if err != nil {
			return nil, fmt.Errorf("the nkey file: %w", err)
		}
		options = append(options, option)
	}
	if a.InboxPrefix != "" {
		options = append(options, nats.CustomInboxPrefix(a.InboxPrefix))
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
	return options, nil
}
