//go:build full && unix

package test

import (
	"context"
	"io"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/time/rate"
)

// A relay carries connections to the servers, and can cut or throttle them.
type relay struct {
	carried atomic.Int64 // bytes, in both directions
	perSec  atomic.Int64 // bytes a second in each direction of a connection, or 0 for no limit

	mu    sync.Mutex
	links []*link
}

type link struct {
	near, far net.Conn
	stalled   sync.Mutex
}

// throughRelay makes the processes that start from now on connect through a relay.
func (c *cluster) throughRelay() *relay {
	r := &relay{}
	// Loopback has segments of 64 KiB, and so takes megabytes before a sender notices anything.
	ethernet := net.ListenConfig{Control: func(_, _ string, socket syscall.RawConn) error {
		return socket.Control(func(fd uintptr) {
			check(syscall.SetsockoptInt(int(fd), syscall.IPPROTO_TCP, syscall.TCP_MAXSEG, 1460))
			check(syscall.SetsockoptInt(int(fd), syscall.SOL_SOCKET, syscall.SO_RCVBUF, 64<<10))
		})
	}}
	ethernet.SetMultipathTCP(false)
	var urls []string
	for _, n := range c.nodes {
		listener := must(ethernet.Listen(context.Background(), "tcp", "127.0.0.1:0"))
		c.Cleanup(func() { listener.Close() })
		urls = append(urls, listener.Addr().String())
		go func() {
			for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
				r.carry(near, n.address)
			}
		}()
	}
	c.url = "nats://" + strings.Join(urls, ",nats://")
	return r
}

func (r *relay) carry(near net.Conn, address string) {
	far, err := net.Dial("tcp", address)
	if err != nil {
		near.Close()
		return
	}
	l := &link{near: near, far: far}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.links = append(r.links, l)
	for _, ends := range [][2]net.Conn{{near, far}, {far, near}} {
		go func() {
			r.copy(gated{ends[0], &l.stalled}, ends[1])
			l.close()
		}()
	}
}

func (r *relay) copy(dst io.Writer, src io.Reader) {
	buffer := make([]byte, 16<<10)
	pace := rate.NewLimiter(1, 2*len(buffer))
	for {
		n, err := src.Read(buffer)
		if perSec := r.perSec.Load(); perSec > 0 {
			pace.SetLimit(rate.Limit(perSec))
			check(pace.WaitN(context.Background(), n))
		}
		r.carried.Add(int64(n))
		if _, failed := dst.Write(buffer[:n]); err != nil || failed != nil {
			return
		}
	}
}

// throttle limits every connection, and returns a function that lifts the limit.
func (r *relay) throttle(bitsPerSecond int64) (lift func()) {
	r.perSec.Store(bitsPerSecond / 8)
	return func() { r.perSec.Store(0) }
}

func (l *link) close() {
	l.near.Close()
	l.far.Close()
}

// cut silences every connection, and returns a function that closes them.
func (r *relay) cut() (closeAll func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	links := r.links
	r.links = nil
	for _, l := range links {
		l.stalled.Lock()
	}
	return func() {
		for _, l := range links {
			l.close()
			l.stalled.Unlock()
		}
	}
}

// A gated writer waits while its gate is locked.
type gated struct {
	w    io.Writer
	gate *sync.Mutex
}

func (g gated) Write(p []byte) (int, error) {
	g.gate.Lock()
	g.gate.Unlock() //nolint:staticcheck // passing through is the point
	return g.w.Write(p)
}
