//go:build full && unix

package test

import (
	"os"
	"strings"
	"testing"
)

func TestAModelCrossesASlowLinkOnce(t *testing.T) {
	t.Parallel()
	c := newCluster(t, 1, "", "")
	c.add(stageNames...)
	model := untrained(t, 16, 820, 4)
	size, job := must(os.Stat(model)).Size(), "sample "+model+" -n 4 --steps 2 --grid karras --precision float32 --seed 1"
	relay := c.throughRelay()
	relay.throttle(10e6)
	c.client(job).gave(t, alone(t, job))
	if carried := relay.carried.Load(); size < 8e6 || carried > size*5/4 {
		t.Errorf("a model of %d bytes took %d on the link", size, carried)
	}
}

func TestASlowLinkIsNotTakenForAMissingWorker(t *testing.T) {
	t.Parallel()
	// At 2 Mbit/s the batch takes 8 s, which is longer than any heartbeat may be late.
	const job = "sample ring8 -n 250000 --batch 250000 --steps 2 --seed 1"
	want := alone(t, job+" --format npy")
	t.Run("to a reader", func(t *testing.T) {
		t.Parallel()
		c := newCluster(t, 1, "", "max_payload: 8MB")
		c.add(stageNames...)
		id := strings.TrimSpace(string(output(t, c.ebb(strings.Fields(job+" --detach")...)...)))
		relay := c.throughRelay()
		relay.throttle(2e6)
		fetch := c.client("fetch " + id + " --format npy")
		fetch.gave(t, want)
		if said := fetch.log.String(); strings.Contains(said, "noiser") || !strings.Contains(said, "link to NATS is slow") || relay.carried.Load() > 3e6 {
			t.Errorf("after %d bytes on the link it said: %s", relay.carried.Load(), said)
		}
	})
	t.Run("to and from a worker", func(t *testing.T) {
		t.Parallel()
		c := newCluster(t, 1, "", "max_payload: 8MB")
		c.add("noiser", "integrator", "scorer")
		direct := c.url
		c.throughRelay().throttle(2e6)
		c.add("collector")
		c.url = direct
		c.client(job+" --format npy").gave(t, want)
	})
}
