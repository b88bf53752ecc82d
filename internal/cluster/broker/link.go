package broker

import (
	"math"
	"net"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
)

const (
	// deadAfter is how long a link may carry nothing before it is dropped.
	deadAfter = 6 * time.Second
	// piece is how much must be written to count as progress. A dead link takes
	// pings for ever, but soon has no room for pieces.
	piece = 16 << 10
)

// watchTheLink drops a connection when its bytes stop moving. The library's own
// rule is that pings are answered in time, which a slow link with a large message
// on it never meets. Here pings only keep an idle link moving.
func watchTheLink(o *nats.Options) error {
	dialer := o.CustomDialer // a context's proxy
	if dialer == nil {
		dialer = &net.Dialer{Timeout: o.Timeout}
	}
	o.CustomDialer = watchingDialer{dialer}
	o.PingInterval, o.MaxPingsOut, o.FlusherTimeout = deadAfter/4, math.MaxInt, 0
	return nil
}

type watchingDialer struct{ nats.CustomDialer }

func (d watchingDialer) Dial(network, address string) (net.Conn, error) {
	conn, err := d.CustomDialer.Dial(network, address)
	if err != nil {
		return nil, err
	}
	return watch(conn, deadAfter), nil
}

// A watchedConn closes itself after a time without progress.
type watchedConn struct {
	net.Conn
	limit time.Duration
	timer *time.Timer
	stale atomic.Bool
}

func watch(conn net.Conn, limit time.Duration) *watchedConn {
	c := &watchedConn{Conn: conn, limit: limit}
	c.timer = time.AfterFunc(limit, func() {
		c.stale.Store(true)
		_ = conn.Close()
	})
	return c
}

func (c *watchedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if n > 0 {
		c.timer.Reset(c.limit)
	}
	if err != nil && c.stale.Load() {
		err = nats.ErrStaleConnection
	}
	return n, err
}

func (c *watchedConn) Write(p []byte) (written int, err error) {
	// Pieces grow while they leave at once, so that a fast link pays for few calls.
	for size := piece; written < len(p) && err == nil; {
		var n int
		began := time.Now()
		n, err = c.Conn.Write(p[written:min(written+size, len(p))])
		written += n
		if n >= piece {
			c.timer.Reset(c.limit)
		}
		size = min(4*size, 8*piece)
		if time.Since(began) > c.limit/100 {
			size = piece
		}
	}
	return written, err
}

func (c *watchedConn) Close() error {
	c.timer.Stop()
	return c.Conn.Close()
}
