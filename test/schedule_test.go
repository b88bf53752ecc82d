//go:build full && unix

package test

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

var (
	faultCount = flag.Int("faults", 0, "faults to inject in each test; by default each kind of fault once")
	faultSeed  = flag.Uint64("fault-seed", 1, "seed of the order, timing and length of the faults")
)

// explainWithin is how long a client may go without a row, and not say why.
const explainWithin = 15 * time.Second

// How long a fault lasts. Some end before any timeout, and some outlast them all.
var (
	shortHolds = []time.Duration{0, 300 * time.Millisecond, 4 * time.Second}
	longHolds  = append([]time.Duration{4 * time.Second, 8 * time.Second, explainWithin + 3*time.Second}, shortHolds...)
)

// A schedule is a seeded series of rounds on one cluster.
type schedule struct {
	stream       uint64 // of random numbers
	count        int    // faults, or 0 for each fault once and one pair
	holds        []time.Duration
	resumeWithin time.Duration // if above 0, how long a job may stand still after a single fault is repaired
}

// draw returns the names of each round's faults: each in turn, and a pair for every four.
func (s schedule) draw(random *rand.Rand, all map[string]fault) (rounds [][]string) {
	for len(rounds) < max(1, s.count) { // more than enough
		names := slices.Sorted(maps.Keys(all))
		random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
		for i, name := range names {
			rounds = append(rounds, []string{name})
			pair := []string{names[random.IntN(len(names))], name}
			for all[pair[0]].target == all[name].target {
				pair[0] = names[random.IntN(len(names))]
			}
			if all[name].target == inStore {
				slices.Reverse(pair)
			}
			if i == 3 || i%4 == 3 && s.count > 0 {
				rounds = append(rounds, pair)
			}
		}
	}
	for i := range rounds {
		if s.count > 0 && len(slices.Concat(rounds[:i]...)) >= s.count {
			return rounds[:i]
		}
	}
	return rounds
}

func (s schedule) run(c *cluster, all map[string]fault, total *tally) {
	c.add(stageNames...)
	random, js := rand.New(rand.NewPCG(*faultSeed, s.stream)), c.jetStream()
	c.insist("the rows have a stream", func(ctx context.Context) error {
		_, err := js.CreateStream(ctx, jetstream.StreamConfig{Name: rowStream, Subjects: []string{rowSubject}, Replicas: len(c.nodes)})
		return err
	})
	want := map[jobKind][]byte{}
	for kind, line := range faultJobs {
		want[kind] = alone(c, line)
	}
	for i, names := range s.draw(random, all) {
		r := &round{cluster: c, js: js, random: random, kind: []jobKind{attached, detached, streamed}[(i+int(*faultSeed))%3]}
		if slices.Contains(names, "fill the store") && r.kind == streamed {
			r.kind = attached // a stream that refuses a row ends the job
		}
		var faults []fault
		for _, name := range names {
			faults = append(faults, all[name])
		}
		hold := pick(r, s.holds...)
		what := fmt.Sprintf("round %d: %s for %v, %s job", i, strings.Join(names, " and "), hold, r.kind)
		began := time.Now()
		w := r.run(what, faults, hold, want[r.kind])
		c.Logf("%s: took %v, still for %v after the repair, and %v with no reason given",
			what, time.Since(began).Round(time.Second/10), w.afterRepair, w.unexplained)
		if w.unexplained > explainWithin {
			c.Errorf("%s: it stood still for %v and did not say why: %s", what, w.unexplained, r.reader.log.String())
		}
		if s.resumeWithin > 0 && len(names) == 1 && names[0] != loseANode && w.afterRepair > s.resumeWithin {
			c.Errorf("%s: it stood still for %v after the repair", what, w.afterRepair)
		}
		total.add(r, len(names), w)
	}
}

// A tally sums rounds up.
type tally struct {
	mu                     sync.Mutex
	rounds, faults, missed int
	longest                waits
}

func (t *tally) add(r *round, faults int, w waits) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.rounds++
	t.faults += faults
	if r.missed {
		t.missed++
	}
	t.longest = waits{max(t.longest.afterRepair, w.afterRepair), max(t.longest.unexplained, w.unexplained)}
}

func (t *tally) String() string {
	return fmt.Sprintf("%d faults in %d jobs, of which %d came too late to matter; the longest wait after a repair was %v, and the longest with no reason given %v",
		t.faults, t.rounds, t.missed, t.longest.afterRepair, t.longest.unexplained)
}
