//go:build full && unix

package test

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/ebb-sampler/ebb/internal/cluster/broker"
	"github.com/ebb-sampler/ebb/pkg/messages"
)

var (
	faultCount = flag.Int("faults", 0, "faults to inject, over both clusters; by default each kind once")
	faultSeed  = flag.Uint64("fault-seed", 1, "seed of the order, timing and length of the faults")
)

// resumeWithin is how long after a repair the job may take to go on.
const resumeWithin = 10 * time.Second

// loseANode is the one fault that is never repaired while its job runs. The job
// waits for NATS to elect new leaders, which takes 4 to 9 s, or twice that on a tie.
const loseANode = "lose a node"

var faultJob = strings.Fields("sample ring8 -n 400000 --batch 2000 --steps 12 --seed 5")

// A round is one job, and one fault in the middle of it.
type round struct {
	*cluster
	relay    *relay
	random   *rand.Rand
	id       string
	detached bool
	reading  *sync.Mutex // while it is locked, the job's rows are not read

	afterwards func() // what a fault leaves to do when the job has ended
}

// A fault breaks something, and returns what mends it.
type fault func(r *round) (mend func())

func faults(nodes int) map[string]fault {
	all := map[string]fault{
		"kill a server": func(r *round) func() {
			n := r.nodes[r.random.IntN(nodes)]
			n.kill()
			return func() { r.startNode(n) }
		},
		"cut the connections": func(r *round) func() { return r.relay.cut() },
	}
	if nodes > 1 {
		all[loseANode] = func(r *round) func() {
			n := r.nodes[r.random.IntN(nodes)]
			n.kill()
			r.afterwards = func() { r.startNode(n) }
			return nil
		}
		if *faultCount == 0 {
			return all
		}
	} else {
		all["fill the store"] = fillTheStore
	}
	for _, stage := range stageNames {
		all["kill the "+stage] = func(r *round) func() {
			r.workers[stage][0].kill()
			r.workers[stage] = r.workers[stage][1:]
			return func() { r.add(stage) }
		}
		all["freeze the "+stage] = func(r *round) func() { return r.freeze(stage) }
	}
	all["delete a noised batch"] = func(r *round) func() {
		defer r.freeze("integrator")()
		return r.deleteBatch(broker.Noised)
	}
	all["delete a finished batch"] = func(r *round) func() {
		defer r.freeze("collector")()
		return r.deleteBatch(broker.Finished)
	}
	all["delete a sample"] = func(r *round) func() {
		r.reading.Lock()
		defer r.reading.Unlock()
		time.Sleep(200 * time.Millisecond) // the job gets ahead of its reader
		return r.deleteBatch(broker.SamplesOf(&messages.Job{ID: r.id, Detached: r.detached}))
	}
	all["watch and never read"] = func(r *round) func() {
		unread, rows, err := os.Pipe()
		check(err)
		watcher := start(r, rows, r.ebb("watch", r.id)...)
		r.reading.Lock()
		defer r.reading.Unlock()
		time.Sleep(300 * time.Millisecond) // it fills the pipe
		r.afterwards = func() {
			watcher.kill()
			unread.Close()
			rows.Close()
		}
		return nil
	}
	return all
}

func (r *round) freeze(stage string) (thaw func()) {
	p := r.workers[stage][0]
	p.signal(syscall.SIGSTOP)
	return func() { p.signal(syscall.SIGCONT) }
}

func (r *round) deleteBatch(lane broker.Lane) func() {
	js, ctx := r.jetStream(), context.Background()
	defer js.Conn().Close()
	eventually(r, "a batch is deleted from "+lane.Stream, func() bool {
		stream, err := js.Stream(ctx, lane.Stream)
		if err != nil {
			return false
		}
		last, err := stream.GetLastMsgForSubject(ctx, lane.Filter(r.id))
		return err == nil && stream.DeleteMsg(ctx, last.Sequence) == nil
	})
	return nil
}

func fillTheStore(r *round) func() {
	js, ctx := r.jetStream(), context.Background()
	defer r.freeze("noiser")() // or the job would end first
	must(js.CreateStream(ctx, jetstream.StreamConfig{Name: "BALLAST", Subjects: []string{"ballast"}}))
	fill := func() {
		for size := 1 << 19; size > 0; {
			if _, err := js.Publish(ctx, "ballast", make([]byte, size)); err != nil {
				size /= 8
			}
		}
	}
	fill()
	var group sync.WaitGroup
	until := time.Now().Add(2 * time.Second)
	group.Go(func() { // take whatever the job frees
		for ; time.Now().Before(until); time.Sleep(10 * time.Millisecond) {
			fill()
		}
	})
	return func() {
		group.Wait()
		check(js.DeleteStream(ctx, "BALLAST"))
		js.Conn().Close()
	}
}

func TestFaultsChangeNoByte(t *testing.T) {
	want := output(t, slices.Concat([]string{"ebb"}, faultJob, []string{"--format=npy"})...)
	for _, nodes := range []int{1, 3} {
		t.Run(fmt.Sprint(nodes, " servers"), func(t *testing.T) {
			t.Parallel()
			c := newCluster(t, nodes, "max_file_store: 48MB", "")
			relay := c.throughRelay()
			c.add(stageNames...)
			random, all := rand.New(rand.NewPCG(*faultSeed, uint64(nodes))), faults(nodes)
			var order []string
			for len(order) < max(1, *faultCount/2) {
				names := slices.Sorted(maps.Keys(all))
				random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
				order = append(order, names...)
			}
			if *faultCount > 0 {
				order = order[:*faultCount/2]
			}
			var slowest, failover time.Duration
			for i, name := range order {
				r := &round{cluster: c, relay: relay, random: random, detached: random.IntN(3) == 0, reading: &sync.Mutex{}}
				took := r.run(all[name], want)
				t.Logf("%d: %s (detached: %v): rows came again after %v", i, name, r.detached, took.Round(10*time.Millisecond))
				if name == loseANode {
					failover = max(failover, took)
				} else if slowest = max(slowest, took); took > resumeWithin {
					t.Errorf("after fault %d, %q, the job stood still for %v", i, name, took)
				}
			}
			t.Logf("%d faults; the longest wait after a repair was %v, and with a node away %v", len(order), slowest, failover)
		})
	}
}

// run returns the longest that the job went without a row, once the fault was mended.
func (r *round) run(inject fault, want []byte) time.Duration {
	rows := &arrivals{}
	var client *process
	if r.detached {
		r.id = strings.TrimSpace(string(output(r, r.ebb(append(slices.Clone(faultJob), "--detach")...)...)))
		client = start(r, gated{rows, r.reading}, r.ebb("fetch", r.id, "--format=npy")...)
	} else {
		client = start(r, gated{rows, r.reading}, r.ebb(append(slices.Clone(faultJob), "--format=npy")...)...)
		r.id = client.await(r, `job (\w+)`)
	}
	moment := 1 + r.random.IntN(len(want)/8)
	eventually(r, "the job is under way", func() bool { return rows.size() >= moment })

	// Some faults outlast every timeout, and some end before any.
	hold := []time.Duration{0, 300 * time.Millisecond, 4 * time.Second}[r.random.IntN(3)]
	if mend := inject(r); mend != nil {
		time.Sleep(hold)
		mend()
	}
	rows.restart()
	eventually(r, "the job ends", func() bool { return rows.size() >= len(want) || isClosed(client.exited) })
	if client.wait(r) != 0 || !bytes.Equal(rows.data, want) {
		r.Fatalf("the job gave %d bytes of %d, or other ones: %s", len(rows.data), len(want), client.log.String())
	}
	if r.afterwards != nil {
		r.afterwards()
	}
	output(r, r.ebb("rm", r.id)...)
	return rows.longest
}

func isClosed(c chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// arrivals keeps a job's output, and the longest gap in it.
type arrivals struct {
	mu      sync.Mutex
	data    []byte
	last    time.Time
	longest time.Duration
}

func (a *arrivals) Write(p []byte) (int, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.data, a.longest, a.last = append(a.data, p...), max(a.longest, time.Since(a.last)), time.Now()
	return len(p), nil
}

func (a *arrivals) size() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return len(a.data)
}

func (a *arrivals) restart() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.last, a.longest = time.Now(), 0
}
