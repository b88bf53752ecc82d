//go:build full && unix

package test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/ebb-sampler/ebb/internal/cluster/broker"
	"github.com/ebb-sampler/ebb/internal/wait"
)

// tmpfs returns a disk of some megabytes, or skips the test.
func tmpfs(t testing.TB, megabytes int) string {
	dir, err := tryTmpfs(t, megabytes)
	if err != nil {
		t.Skip("mounting a tmpfs needs root on Linux:", err)
	}
	return dir
}

func tryTmpfs(t testing.TB, megabytes int) (string, error) {
	dir := t.TempDir()
	err := exec.Command("mount", "-t", "tmpfs", "-o", fmt.Sprintf("size=%dm", megabytes), "ebb-test", dir).Run()
	if err == nil {
		t.Cleanup(func() { check(exec.Command("umount", "--lazy", dir).Run()) })
	}
	return dir, err
}

// fillDisk takes all of a disk's space, and whatever is freed, until free is called.
func fillDisk(dir string) (free func()) {
	ballast, block := must(os.Create(filepath.Join(dir, "ballast"))), make([]byte, 1<<20)
	fill := func(context.Context) {
		for err := error(nil); err == nil; {
			_, err = ballast.Write(block)
		}
	}
	fill(context.Background())
	stop := wait.Every(context.Background(), 10*time.Millisecond, fill)
	return func() {
		stop()
		ballast.Close()
		check(os.Remove(ballast.Name()))
	}
}

// serve starts ebb serve as a cluster of one node.
func serve(t testing.TB, store, address string, args ...string) *cluster {
	p := start(t, nil, append([]string{"ebb", "serve", "--no-dashboard", "--slots=2", "--store", store, "--listen", address}, args...)...)
	p.await(t, "(?s)(?:msg=ready.*){4}")
	return &cluster{TB: t, site: loopback{}, url: "nats://" + address, nodes: []*node{{process: p, address: address, store: store}}}
}

func TestAFullDiskIsNamedAndOutlasted(t *testing.T) {
	t.Parallel()
	const job = "sample ring8 -n 1e6 --steps 2 --batch 10000 --seed 1"
	want := alone(t, job+" --format npy")
	for _, server := range []string{"ebb serve", "ebb serve, restarted", "another server"} {
		t.Run(server, func(t *testing.T) {
			t.Parallel()
			store := tmpfs(t, 100)
			var c *cluster
			var noiser *process
			if server == "another server" {
				c = newClusterAt(t, loopback{}, func() string { return store }, 1, "", "")
				c.add(stageNames...)
				noiser = c.workers["noiser"][0]
			} else {
				c = serve(t, store, freeAddress())
				noiser = c.nodes[0].process
			}
			// One job is paced, so that it is sure to meet the full disk.
			paced := c.client(job + " --format npy --rate 4e5")
			paced.await(t, "job ")
			thaw := freeze(paced)
			id := strings.TrimSpace(string(output(t, c.ebb(strings.Fields(job+" --detach")...)...)))
			free := fillDisk(store)
			thaw()
			fetch := c.client("fetch " + id + " --format npy")

			paced.await(t, "waiting: .*the NATS store is full: its disk has no space")
			noiser.awaitReadiness(t, 503, "the NATS store is full")
			switch n := c.nodes[0]; server {
			case "ebb serve":
				free()
			case "ebb serve, restarted":
				n.kill()
				free()
				noiser = serve(t, store, n.address).nodes[0].process
			default:
				free()
				n.kill()
				c.startNode(n)
			}
			paced.gave(t, want)
			fetch.gave(t, want)
			noiser.awaitReadiness(t, 200, "ready")
		})
	}
}

// A failed write can leave a queue whose consumer has passed a stored batch. Here it
// has passed every batch that the job will ever publish.
func TestABatchThatItsQueueNeverDeliversIsMadeAgain(t *testing.T) {
	t.Parallel()
	c := newCluster(t, 1, "", "")
	c.add("noiser", "scorer", "collector")
	const job = "sample ring8 -n 300 --batch 100 --steps 2 --seed 1"
	js, ctx := c.jetStream(), context.Background()
	must(js.CreateConsumer(ctx, broker.Noised.Stream, jetstream.ConsumerConfig{
		Durable: strings.ReplaceAll(broker.Noised.Prefix, ".", "-"), FilterSubject: broker.Noised.Prefix + ".nothing",
	}))
	c.add("integrator")
	c.client(job).gave(t, alone(t, job))
	c.workers["noiser"][0].await(t, "making a batch again")
}

func TestAttachedJobsShareAStoreThatIsTooSmallForTheirWindows(t *testing.T) {
	t.Parallel()
	c := serve(t, t.TempDir(), freeAddress(), "--max-store=2")
	// A batch is a fortieth of the store, and a job's usual window a dozen batches or more.
	const job = "sample ring8 -n 2e5 --batch 6250 --steps 2 --seed 1 --format npy"
	want := alone(t, job)
	var clients []*process
	for range 8 {
		clients = append(clients, c.client(job+" --rate 1e5"))
	}
	for _, client := range clients {
		client.gave(t, want)
	}
	c.nodes[0].await(t, "(?i)resource")
}

func TestTwoServersDoNotShareAStore(t *testing.T) {
	store := t.TempDir()
	first := serve(t, store, freeAddress())
	id := strings.TrimSpace(string(output(t, first.ebb("sample", "ring8", "--detach")...)))
	want := output(t, first.ebb("fetch", id)...)
	if said := failure(t, "ebb", "serve", "--store", store, "--listen", freeAddress()); !strings.Contains(said, "another server is using it") {
		t.Errorf("the second server said: %s", said)
	}
	first.nodes[0].kill()
	if got := output(t, serve(t, store, freeAddress()).ebb("fetch", id)...); !slices.Equal(got, want) {
		t.Error("the job did not outlast the first server")
	}
}
