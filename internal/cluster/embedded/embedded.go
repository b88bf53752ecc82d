// Package embedded runs a NATS server inside this process. It is apart from the
// broker so that a program that only connects to a server does not link one.
package embedded

import (
	"cmp"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

// maxPayload is the payload limit of the servers that Ebb starts.
const maxPayload = 8 << 20

// Options configure an embedded server. The zero Host opens no port.
type Options struct {
	Host      string
	Port      int // 0 takes any free one
	Token     string
	Cert, Key string // PEM files; with them, clients must use TLS
	StoreDir  string
	MaxStore  int64 // bytes on disk; 0 leaves it to the server
	Log       *slog.Logger
}

// A Server is a NATS server with JetStream inside this process.
type Server struct {
	nats  *server.Server
	token string
}

// Start returns a server that is ready for connections.
func Start(o Options) (*Server, error) {
	options := &server.Options{
		DontListen: o.Host == "", Host: o.Host, Port: cmp.Or(o.Port, server.RANDOM_PORT),
		Authorization: o.Token, MaxPayload: maxPayload, NoSigs: true,
		JetStream: true, StoreDir: o.StoreDir, JetStreamMaxStore: cmp.Or(o.MaxStore, -1), JetStreamMaxMemory: -1,
	}
	if o.Cert != "" || o.Key != "" {
		config, err := server.GenTLSConfig(&server.TLSConfigOpts{CertFile: o.Cert, KeyFile: o.Key})
		if err != nil {
			return nil, err
		}
		options.TLSConfig, options.TLSTimeout = config, 5
	}
	s, err := server.NewServer(options)
	if err != nil {
		return nil, err
	}
	log := &serverLog{log: cmp.Or(o.Log, slog.New(slog.DiscardHandler))}
	s.SetLogger(log, false, false)
	s.Start()
	if log.fatal() != nil || !s.ReadyForConnections(10*time.Second) {
		s.Shutdown()
		return nil, fmt.Errorf("cannot start the NATS server: %w", cmp.Or(log.fatal(), nats.ErrTimeout))
	}
	return &Server{nats: s, token: o.Token}, nil
}

// Connect returns a connection that does not leave the process.
func (s *Server) Connect() (*nats.Conn, error) {
	return nats.Connect("", nats.InProcessServer(s.nats), nats.Token(s.token), nats.MaxReconnects(-1),
		nats.ReconnectWait(10*time.Millisecond), nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}))
}

// URL returns where a listening server takes connections.
func (s *Server) URL() string { return s.nats.ClientURL() }

// Close stops the server, and waits until it has stopped.
func (s *Server) Close() {
	if s.nats.Addr() == nil {
		// With JetStream running, Shutdown sleeps 50 ms so that its notices to
		// consumers get out. A server with no port has nobody to tell.
		_ = s.nats.ShutdownJetStream()
	}
	s.nats.Shutdown()
	s.nats.WaitForShutdown()
}

// serverLog passes the server's warnings on, and keeps what it finds fatal.
type serverLog struct {
	log *slog.Logger
	mu  sync.Mutex
	err error
}

func (l *serverLog) Noticef(string, ...any) {}
func (l *serverLog) Debugf(string, ...any)  {}
func (l *serverLog) Tracef(string, ...any)  {}

func (l *serverLog) Warnf(format string, v ...any) {
	l.log.Warn(fmt.Sprintf(format, v...), "from", "nats")
}

func (l *serverLog) Errorf(format string, v ...any) {
	l.log.Error(fmt.Sprintf(format, v...), "from", "nats")
}

func (l *serverLog) Fatalf(format string, v ...any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.err = cmp.Or(l.err, fmt.Errorf(format, v...))
}

func (l *serverLog) fatal() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.err
}
