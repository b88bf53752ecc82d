//go:build full && unix

package test

import (
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

var stageNames = []string{"noiser", "integrator", "scorer", "collector"}

// A cluster is one NATS server or three, with stock limits, and stage processes.
type cluster struct {
	testing.TB
	url     string
	nodes   []*node
	workers map[string][]*process
}

type node struct {
	*process
	address, config string
}

// newCluster starts servers whose configuration has some extra lines.
func newCluster(t testing.TB, nodes int, jetStream, extra string) *cluster {
	c := &cluster{TB: t, workers: map[string][]*process{}}
	var routes, urls []string
	for range nodes {
		routes = append(routes, freeAddress())
	}
	for i := range nodes {
		dir := t.TempDir()
		n := &node{address: freeAddress(), config: filepath.Join(dir, "nats.conf")}
		config := fmt.Sprintf("server_name: n%d\nlisten: %s\njetstream { store_dir: %q\n%s\n}\n%s\n", i, n.address, dir, jetStream, extra)
		if nodes > 1 {
			config += fmt.Sprintf("cluster { name: c, listen: %s, no_advertise: true, routes: [nats://%s] }\n",
				routes[i], strings.Join(routes, ", nats://"))
		}
		check(os.WriteFile(n.config, []byte(config), 0o600))
		c.startNode(n)
		c.nodes, urls = append(c.nodes, n), append(urls, "nats://"+n.address)
	}
	c.url = strings.Join(urls, ",")
	return c
}

func (c *cluster) startNode(n *node) {
	n.process = start(c, nil, "nats-server", "-c", n.config)
	n.await(c, "Server is ready")
}

// launch starts a stage without waiting for it.
func (c *cluster) launch(stage string, args ...string) *process {
	p := start(c, nil, append([]string{"EBB_NATS=" + c.url, fmt.Sprint("EBB_REPLICAS=", len(c.nodes)), stage}, args...)...)
	c.workers[stage] = append(c.workers[stage], p)
	return p
}

// add starts stages, and waits until they are ready.
func (c *cluster) add(stages ...string) {
	var started []*process
	for _, stage := range stages {
		words := strings.Fields(stage)
		started = append(started, c.launch(words[0], words[1:]...))
	}
	for _, p := range started {
		p.await(c, "msg=ready")
	}
}

// ebb returns the command line that runs ebb against the cluster.
func (c *cluster) ebb(args ...string) []string {
	return append([]string{"EBB_NATS=" + c.url, "ebb"}, args...)
}

func (c *cluster) connect() *nats.Conn {
	var urls []string
	for _, n := range c.nodes {
		urls = append(urls, n.address)
	}
	conn := must(nats.Connect(strings.Join(urls, ",")))
	c.Cleanup(conn.Close)
	return conn
}

func (c *cluster) jetStream() jetstream.JetStream { return must(jetstream.New(c.connect())) }

// A relay carries connections to the servers, and can cut them.
type relay struct {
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
	var urls []string
	for _, n := range c.nodes {
		listener := must(net.Listen("tcp", "127.0.0.1:0"))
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
			_, _ = io.Copy(gated{ends[0], &l.stalled}, ends[1])
			l.close()
		}()
	}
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
