// Package embedded runs a NATS server inside this process. It is apart from the
// broker so that a program that only connects to a server does not link one.
package embedded

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

const (
	// maxPayload is the payload limit of the servers that Ebb starts.
	maxPayload = 8 << 20
	// writeDeadline lets a message of that size through a link of 1 Mbit/s.
	writeDeadline = 90 * time.Second
)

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
	options Options
	nats    atomic.Pointer[server.Server]
	failed  chan struct{} // has an element when a write to the store has failed
	release func()        // stops the server, and lets go of its store
}

// Start returns a server that is ready for connections. One that listens keeps
// its store for others, so it locks that, and mends it after a failed write.
func Start(o Options) (*Server, error) {
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	s := &Server{options: o, failed: make(chan struct{}, 1)}
	if o.Host == "" {
		s.release = s.stop
		return s, s.start()
	}
	lock, err := lockStore(o.StoreDir)
	if err != nil {
		return nil, err
	}
	if err := s.start(); err != nil {
		return nil, errors.Join(err, lock.Unlock())
	}
	// A restart keeps the port, and the limit, which would otherwise follow the free space.
	s.options.Port, s.options.MaxStore = s.nats.Load().Addr().(*net.TCPAddr).Port, s.nats.Load().JetStreamConfig().MaxStore
	ctx, cancel := context.WithCancel(context.Background())
	var watching sync.WaitGroup
	watching.Go(func() { s.mendStore(ctx) })
	s.release = func() {
		cancel()
		watching.Wait()
		s.stop()
		_ = lock.Unlock()
	}
	return s, nil
}

func (s *Server) start() error {
	o := s.options
	options := &server.Options{
		DontListen: o.Host == "", Host: o.Host, Port: cmp.Or(o.Port, server.RANDOM_PORT),
		Authorization: o.Token, MaxPayload: maxPayload, WriteDeadline: writeDeadline, NoSigs: true,
		JetStream: true, StoreDir: o.StoreDir, JetStreamMaxStore: cmp.Or(o.MaxStore, -1), JetStreamMaxMemory: -1,
	}
	if o.Cert != "" || o.Key != "" {
		config, err := server.GenTLSConfig(&server.TLSConfigOpts{CertFile: o.Cert, KeyFile: o.Key})
		if err != nil {
			return err
		}
		options.TLSConfig, options.TLSTimeout = config, 5
	}
	started, err := server.NewServer(options)
	if err != nil {
		return err
	}
	log := &serverLog{log: o.Log, failed: s.failed}
	started.SetLogger(log, false, false)
	started.Start()
	if log.fatal() != nil || !started.ReadyForConnections(10*time.Second) {
		started.Shutdown()
		return fmt.Errorf("cannot start the NATS server: %w", cmp.Or(log.fatal(), nats.ErrTimeout))
	}
	s.nats.Store(started)
	return nil
}

// Connect returns a connection that does not leave the process.
func (s *Server) Connect() (*nats.Conn, error) { return s.ConnectThrough(s) }

// ConnectThrough is Connect by way of something that stands in front of the server.
func (s *Server) ConnectThrough(front nats.InProcessConnProvider) (*nats.Conn, error) {
	return nats.Connect("", nats.InProcessServer(front), nats.Token(s.options.Token), nats.MaxReconnects(-1), nats.ReconnectBufSize(-1),
		nats.ReconnectWait(10*time.Millisecond), nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}))
}

// InProcessConn implements [nats.InProcessConnProvider], across restarts.
func (s *Server) InProcessConn() (net.Conn, error) {
	current := s.nats.Load()
	if !current.Running() {
		return nil, net.ErrClosed
	}
	return current.InProcessConn()
}

// URL returns where a listening server takes connections.
func (s *Server) URL() string { return s.nats.Load().ClientURL() }

// Close stops the server, and waits until it has stopped.
func (s *Server) Close() {
	if s.options.Host == "" {
		// With JetStream running, Shutdown sleeps 50 ms so that its notices to
		// consumers get out. A server with no port has nobody to tell.
		_ = s.nats.Load().ShutdownJetStream()
	}
	s.release()
}

func (s *Server) stop() {
	s.nats.Load().Shutdown()
	s.nats.Load().WaitForShutdown()
}
