//go:build full && unix

package test

import (
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

var stageNames = []string{"noiser", "integrator", "scorer", "collector"}

// A cluster is one NATS server or three, with stock limits, and stage processes.
type cluster struct {
	testing.TB
	site    site
	url     string
	nodes   []*node
	workers map[string][]*process
}

// A site is where a cluster's hosts are. Each server is a host, as are each kind
// of stage, "client", and "test" for the test's own connections.
type site interface {
	// within calls f, whose sockets and child processes are then that host's.
	within(host string, f func())
	// address returns a new address on which a host can listen.
	address(host string) string
}

type loopback struct{}

func (loopback) within(_ string, f func()) { f() }
func (loopback) address(string) string     { return freeAddress() }

type node struct {
	*process
	name, address, config, store string
}

// newCluster starts servers whose configuration has some extra lines.
func newCluster(t testing.TB, nodes int, jetStream, extra string) *cluster {
	return newClusterAt(t, loopback{}, t.TempDir, nodes, jetStream, extra)
}

// newClusterAt is newCluster at any site, with each store in a folder of newStore's.
func newClusterAt(t testing.TB, at site, newStore func() string, nodes int, jetStream, extra string) *cluster {
	c := &cluster{TB: t, site: at, workers: map[string][]*process{}}
	var routes, urls []string
	for i := range nodes {
		name := fmt.Sprint("n", i)
		c.nodes = append(c.nodes, &node{name: name, address: at.address(name), store: newStore()})
		routes = append(routes, at.address(name))
	}
	for i, n := range c.nodes {
		config := fmt.Sprintf("server_name: %s\nlisten: %s\njetstream { store_dir: %q\n%s\n}\n%s\n", n.name, n.address, n.store, jetStream, extra)
		if nodes > 1 {
			config += fmt.Sprintf("cluster { name: c, listen: %s, no_advertise: true, routes: [nats://%s] }\n",
				routes[i], strings.Join(routes, ", nats://"))
		}
		n.config = writeFile(t, "nats.conf", []byte(config))
		c.startNode(n)
		urls = append(urls, "nats://"+n.address)
	}
	c.url = strings.Join(urls, ",")
	return c
}

func (c *cluster) startOn(host string, stdout io.Writer, words ...string) *process {
	return startWithin(c, func(f func()) { c.site.within(host, f) }, stdout, words...)
}

func (c *cluster) startNode(n *node) {
	n.process = c.startOn(n.name, nil, "nats-server", "-c", n.config)
	n.await(c, "Server is ready")
}

// launch starts a stage without waiting for it.
func (c *cluster) launch(stage string, args ...string) *process {
	p := c.startOn(stage, nil, append([]string{"EBB_NATS=" + c.url, fmt.Sprint("EBB_REPLICAS=", len(c.nodes)), stage}, args...)...)
	c.workers[stage] = append(c.workers[stage], p)
	return p
}

// client starts a line of ebb's against the cluster, and keeps its output.
func (c *cluster) client(line string) *process {
	return c.startOn("client", &arrivals{}, c.ebb(strings.Fields(line)...)...)
}

// alone returns what a line of ebb's prints with no cluster.
func alone(t testing.TB, line string) []byte { return output(t, strings.Fields("ebb "+line)...) }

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

// Dial implements [nats.CustomDialer].
func (c *cluster) Dial(network, address string) (conn net.Conn, err error) {
	c.site.within("test", func() { conn, err = net.DialTimeout(network, address, 2*time.Second) })
	return conn, err
}

func (c *cluster) connect() *nats.Conn {
	var urls []string
	for _, n := range c.nodes {
		urls = append(urls, n.address)
	}
	conn := must(nats.Connect(strings.Join(urls, ","), nats.SetCustomDialer(c), nats.MaxReconnects(-1),
		nats.ReconnectWait(100*time.Millisecond), nats.PingInterval(2*time.Second)))
	c.Cleanup(conn.Close)
	return conn
}

func (c *cluster) jetStream() jetstream.JetStream { return must(jetstream.New(c.connect())) }
