//go:build full && unix

package test

import (
	"bytes"
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

type jobKind string

const (
	attached jobKind = "attached"
	detached jobKind = "detached"
	streamed jobKind = "streamed"
)

// The jobs are small and paced, or in many batches, so that they last a while and cost little.
var faultJobs = map[jobKind]string{
	attached: "sample ring8 -n 20000 --batch 250 --steps 3 --seed 5 --format npy",
	detached: "sample ring8 -n 20000 --batch 125 --steps 3 --seed 6 --format npy",
	streamed: "sample ring8 -n 1500 --batch 25 --steps 3 --seed 7 --format jsonl",
}

// A round is one job, and what befalls it.
type round struct {
	*cluster
	js     jetstream.JetStream
	random *rand.Rand
	kind   jobKind
	id     string
	reader *process

	missed     bool     // the job was too far on for a fault
	afterwards []func() // what the faults leave to do when the job has ended
}

func pick[T any](r *round, among ...T) T { return among[r.random.IntN(len(among))] }

// waits are the longest times that a job went without a row.
type waits struct{ afterRepair, unexplained time.Duration }

// run injects faults in mid-job, mends them after a time, and checks the job's output.
func (r *round) run(what string, faults []fault, hold time.Duration, want []byte) waits {
	rows := &arrivals{}
	r.begin(rows)
	began := time.Now()
	r.missed = r.reader.ended()
	var mends []func()
	for _, f := range faults {
		mends = append(mends, f.inject(r))
	}
	mends = slices.DeleteFunc(mends, func(mend func()) bool { return mend == nil })
	if len(mends) > 0 {
		select {
		case <-time.After(hold):
		case <-r.reader.exited:
		}
	}
	for _, mend := range slices.Backward(mends) {
		mend()
	}
	repaired := time.Now()
	eventually(r, what+" ends", r.reader.ended)
	for _, f := range r.afterwards {
		f()
	}
	if r.kind == streamed && r.reader.wait(r) == 0 {
		rows = r.takeRows(r.js, len(r.nodes) == 1)
	}
	if r.reader.wait(r) != 0 || !bytes.Equal(rows.data, want) {
		r.Fatalf("%s gave %d bytes of %d, or other ones: %s", what, len(rows.data), len(want), r.reader.log.String())
	}
	eventually(r, "the job is removed", func() bool {
		rm := r.client("rm " + r.id)
		return rm.wait(r) == 0 || strings.Contains(rm.log.String(), "no such job")
	})
	return measure(append(rows.times, r.reader.exitedAt), r.reader.log.waits, began, repaired)
}

// begin starts the job, and returns at a random moment in its first eighth.
func (r *round) begin(rows *arrivals) {
	line := faultJobs[r.kind]
	plain, _, _ := strings.Cut(line, " --format")
	moment := r.random.Float64() / 8
	underWay := func() bool { return float64(rows.size()) > moment*160_000 }
	switch r.kind {
	case attached:
		line += " --rate 15000"
	case detached:
		submission := r.client(plain + " --detach")
		if submission.wait(r) != 0 {
			r.Fatal(submission.log.String())
		}
		r.id = strings.TrimSpace(string(submission.Stdout.(*arrivals).data))
		line = "fetch " + r.id + " --format npy"
	case streamed:
		line = plain + " --rate 1000 --stream " + rowSubject
		underWay = func() bool { return float64(storedRows(r.js)) > moment*1500 }
	}
	r.reader = r.startOn("client", rows, r.ebb(strings.Fields(line)...)...)
	if r.kind != detached {
		r.id = r.reader.await(r, `(?m)^job (\w+)`)
	}
	eventually(r, "the job is under way", underWay)
}

// measure goes through the gaps between rows. A gap is explained from the moment
// at which the client, within that gap, says what it waits for.
func measure(rows, explanations []time.Time, began, repaired time.Time) (w waits) {
	slices.SortFunc(rows, time.Time.Compare)
	last := began
	for _, row := range rows {
		if row.Before(last) {
			continue
		}
		explained := row
		if i, _ := slices.BinarySearchFunc(explanations, last, time.Time.Compare); i < len(explanations) && explanations[i].Before(row) {
			explained = explanations[i]
		}
		w.unexplained = max(w.unexplained, explained.Sub(last).Round(10*time.Millisecond))
		w.afterRepair = max(w.afterRepair, min(row.Sub(last), row.Sub(repaired)).Round(10*time.Millisecond))
		last = row
	}
	return w
}

// insist repeats a call to the servers until it succeeds.
func (c *cluster) insist(what string, call func(context.Context) error) {
	c.Helper()
	eventually(c, what, func() bool {
		ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		defer cancel()
		return call(ctx) == nil
	})
}

// arrivals keeps a job's output, and when each part of it came.
type arrivals struct {
	mu    sync.Mutex
	data  []byte
	times []time.Time
}

func (a *arrivals) Write(p []byte) (int, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.data, a.times = append(a.data, p...), append(a.times, time.Now())
	return len(p), nil
}

func (a *arrivals) size() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return len(a.data)
}
