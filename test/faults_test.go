//go:build full && unix

package test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/ebb-sampler/ebb/internal/cluster/broker"
	"github.com/ebb-sampler/ebb/pkg/messages"
)

// The faults that a schedule knows by name.
const (
	// loseANode is the one fault that is never repaired while its job runs. The job
	// waits for NATS to elect new leaders, which takes 4 to 9 s, or twice that on a tie.
	loseANode     = "lose a node"
	fillADisk     = "fill a disk"
	throttleALink = "throttle a link"
)

// A fault breaks something, and returns what mends it. Two at once have different targets.
type fault struct {
	target string
	inject func(r *round) (mend func())
}

// inStore is the target of the faults that are made through JetStream. They also
// hold a stage still for a moment, and so go first.
const inStore = "the store"

func serverFaults(nodes int) map[string]fault {
	all := map[string]fault{
		"kill a server": {"server", func(r *round) func() {
			n := pick(r, r.nodes...)
			n.kill()
			return func() { r.startNode(n) }
		}},
	}
	if nodes > 1 {
		all[loseANode] = fault{"server", func(r *round) func() {
			n := pick(r, r.nodes...)
			n.kill()
			r.afterwards = append(r.afterwards, func() { r.startNode(n) })
			return nil
		}}
	}
	return all
}

func processFaults(nodes int) map[string]fault {
	all := serverFaults(nodes)
	all["freeze a server"] = fault{"server", func(r *round) func() { return freeze(pick(r, r.nodes...).process) }}
	for _, stage := range stageNames {
		all["kill the "+stage] = fault{stage, func(r *round) func() {
			r.workers[stage][0].kill()
			r.workers[stage] = r.workers[stage][1:]
			return func() { r.launch(stage) }
		}}
		all["freeze the "+stage] = fault{stage, func(r *round) func() { return freeze(r.workers[stage][0]) }}
	}
	all["delete a noised batch"] = fault{inStore, func(r *round) func() {
		defer freeze(r.workers["integrator"][0])()
		return r.deleteBatch(broker.Noised)
	}}
	all["delete a finished batch"] = fault{inStore, func(r *round) func() {
		defer freeze(r.workers["collector"][0])()
		return r.deleteBatch(broker.Finished)
	}}
	all["delete a sample"] = fault{inStore, func(r *round) func() {
		defer freeze(r.reader)()
		time.Sleep(200 * time.Millisecond) // the job gets ahead of its reader
		return r.deleteBatch(broker.SamplesOf(&messages.Job{ID: r.id, Detached: r.kind == detached}))
	}}
	all["watch and never read"] = fault{"watcher", func(r *round) func() {
		unread, rows, err := os.Pipe()
		check(err)
		watcher := r.startOn("client", rows, r.ebb("watch", r.id)...)
		r.afterwards = append(r.afterwards, func() {
			watcher.kill()
			unread.Close()
			rows.Close()
		})
		return nil
	}}
	return all
}

// diskFault needs stores that are a [tmpfs]. A stock server is restarted afterwards, as the manual says.
var diskFault = fault{"server", func(r *round) func() {
	n := pick(r, r.nodes...)
	free := fillDisk(n.store)
	return func() {
		free()
		n.kill()
		r.startNode(n)
	}
}}

func freeze(p *process) (thaw func()) {
	p.signal(syscall.SIGSTOP)
	return func() { p.signal(syscall.SIGCONT) }
}

// deleteBatch deletes nothing if the job's batches have all passed the lane.
func (r *round) deleteBatch(lane broker.Lane) func() {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	for ; ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
		stream, err := r.js.Stream(ctx, lane.Stream)
		if err != nil {
			continue
		}
		last, err := stream.GetLastMsgForSubject(ctx, lane.Filter(r.id))
		if err == nil && stream.DeleteMsg(ctx, last.Sequence) == nil {
			return nil
		}
	}
	r.missed = true
	return nil
}

func fillTheStore(r *round) func() {
	ctx, cancel := context.WithCancel(context.Background())
	defer freeze(r.workers["noiser"][0])() // or the job would end first
	must(r.js.CreateStream(ctx, jetstream.StreamConfig{Name: "BALLAST", Subjects: []string{"ballast"}}))
	fill := func() {
		for size := 1 << 19; size > 0; {
			if _, err := r.js.Publish(ctx, "ballast", make([]byte, size)); err != nil {
				size /= 8
			}
		}
	}
	fill()
	var group sync.WaitGroup
	group.Go(func() { // take whatever the job frees
		for ; ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
			fill()
		}
	})
	return func() {
		cancel()
		group.Wait()
		r.insist("the ballast goes", func(ctx context.Context) error {
			if err := r.js.DeleteStream(ctx, "BALLAST"); !errors.Is(err, jetstream.ErrStreamNotFound) {
				return err
			}
			return nil
		})
	}
}

func TestFaultsChangeNoByte(t *testing.T) {
	t.Parallel()
	for _, nodes := range []int{1, 3} {
		t.Run(fmt.Sprint(nodes, " servers"), func(t *testing.T) {
			t.Parallel()
			all, newStore := processFaults(nodes), t.TempDir
			switch _, err := tryTmpfs(t, 1); {
			case nodes > 1 && *faultCount == 0:
				all = serverFaults(nodes)
			case err != nil:
				t.Log("no disk is filled, as that needs a tmpfs:", err)
			default:
				all[fillADisk], newStore = diskFault, func() string { return tmpfs(t, 200) }
			}
			c := newClusterAt(t, loopback{}, newStore, nodes, "max_file_store: 16MB", "")
			relay := c.throughRelay()
			all["cut the connections"] = fault{"links", func(*round) func() { return relay.cut() }}
			if nodes == 1 {
				all["fill the store"] = fault{inStore, fillTheStore}
				all[throttleALink] = fault{"rate", func(*round) func() { return relay.throttle(256e3) }}
			}
			var total tally
			schedule{stream: uint64(nodes), count: *faultCount / 2, holds: shortHolds, resumeWithin: 10 * time.Second}.run(c, all, &total)
			t.Log(&total)
		})
	}
}
