//go:build full

package test

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"
	"time"
)

var serverNames = []string{"n0", "n1", "n2"}

// networkFaults spare no host but the test's own, except that a server is cut off from that too.
func networkFaults(n *lan) map[string]fault {
	of := func(host string) func(from, to string) bool {
		return func(from, to string) bool { return from == host || to == host }
	}
	all := func(from, to string) bool { return from != "test" && to != "test" }
	machines := append([]string{"client"}, stageNames...)
	return map[string]fault{
		"cut a server off": {"partition", func(r *round) func() {
			return n.impose(rule{applies: of(pick(r, serverNames...)), loss: 1})
		}},
		"cut a server off from its peers": {"partition", func(r *round) func() {
			server := of(pick(r, serverNames...))
			return n.impose(rule{loss: 1, applies: func(from, to string) bool {
				return server(from, to) && slices.Contains(serverNames, from) && slices.Contains(serverNames, to)
			}})
		}},
		"cut a stage or the client off": {"partition", func(r *round) func() {
			return n.impose(rule{applies: of(pick(r, machines...)), loss: 1})
		}},
		"split the network in two": {"partition", func(r *round) func() {
			minority := []string{pick(r, serverNames...), pick(r, machines...), pick(r, machines...)}
			return n.impose(rule{loss: 1, applies: func(from, to string) bool {
				return slices.Contains(minority, from) != slices.Contains(minority, to)
			}})
		}},
		"delay every packet": {"delay", func(r *round) func() {
			return n.impose(rule{applies: all, delay: pick[time.Duration](r, 10, 50, 150) * time.Millisecond})
		}},
		"lose packets": {"loss", func(r *round) func() {
			return n.impose(rule{applies: all, loss: pick(r, 0.01, 0.05, 0.2)})
		}},
		throttleALink: {"rate", func(r *round) func() {
			return n.impose(rule{applies: of(pick(r, append(machines, serverNames...)...)), perSec: pick(r, 256e3, 1e6) / 8})
		}},
	}
}

// Every server, every stage and the client is a host of its own.
func TestFaultsBetweenHostsChangeNoByte(t *testing.T) {
	t.Parallel()
	// Most of a round is waiting, so many faults are shared among clusters.
	clusters := min(1+*faultCount/25, 8)
	var total tally
	var group sync.WaitGroup
	for i := range clusters {
		group.Go(func() {
			t.Run(fmt.Sprint("cluster ", i), func(t *testing.T) {
				n := newLAN(t, *faultSeed, slices.Concat(serverNames, stageNames, []string{"client", "test"})...)
				c := newClusterAt(t, n, func() string { return tmpfs(t, 200) }, 3, "", "")
				all := networkFaults(n)
				s := schedule{stream: uint64(10 + i), count: (*faultCount + i) / clusters, holds: shortHolds}
				if *faultCount > 0 {
					s.holds = longHolds
					maps.Copy(all, processFaults(3))
					all[fillADisk] = diskFault
				}
				s.run(c, all, &total)
			})
		})
	}
	group.Wait()
	t.Log(&total)
}
