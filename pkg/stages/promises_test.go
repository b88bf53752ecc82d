package stages_test

import (
	"bytes"
	"context"
	"errors"
	"math"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/ebb-sampler/ebb/internal/cluster/broker"
	"github.com/ebb-sampler/ebb/internal/must"
	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/messages"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/solver"
	"github.com/ebb-sampler/ebb/pkg/stages"
)

func TestSameSeedSameBytes(t *testing.T) {
	c := newCluster(t, 1<<30)
	stop := c.together()
	want := c.rows(ring(3000, 0))
	stop()
	for _, scorers := range []int{1, 3} {
		stop := c.apart(scorers)
		for _, batch := range []int{0, 97, 5000} {
			if !bytes.Equal(c.rows(ring(3000, batch)), want) {
				t.Errorf("%d scorers and batches of %d give other bytes", scorers, batch)
			}
		}
		stop()
	}
	c.together()
	part := ring(5, 1)
	part.FirstRow = 1234
	if !bytes.Equal(c.rows(part), want[1234*8:1239*8]) {
		t.Error("rows from the middle differ")
	}
	part.Seed++
	if bytes.Equal(c.rows(part), want[1234*8:1239*8]) {
		t.Error("the seed changes nothing")
	}
}

func TestAnAttachedJobStaysInItsWindowAndPauses(t *testing.T) {
	c := newCluster(t, 1<<30)
	c.together()
	job := c.submit(ring(20_000, 100))
	var first []byte
	for chunk, err := range job.Rows(c.ctx) {
		first = must.Get(must.Get(chunk, err).AppendBinary(first))
		if chunk.FirstRow == 10_000 {
			break
		}
	}
	c.eventually("the job pauses", func() bool { return must.Get(c.Job(c.ctx, job.ID())).Record().State == messages.Paused })
	if kept := c.stored(broker.Samples.Stream); kept > 20 {
		t.Errorf("%d batches are stored", kept)
	}
	all := must.Get(c.read(must.Get(c.Job(c.ctx, job.ID()))))
	if len(all) != 20_000*8 || !bytes.HasPrefix(all, first) {
		t.Errorf("a second reader got %d bytes, which differ or fall short", len(all))
	}
	if again := must.Get(c.read(must.Get(c.Job(c.ctx, job.ID())))); !bytes.Equal(again, all) {
		t.Error("a job that is done gives other rows when it is read again")
	}
}

func TestDeletedBatchesAreMadeAgain(t *testing.T) {
	c := newCluster(t, 1<<30)
	r := ring(1000, 100)
	r.Detached = true
	stop := c.together()
	want := c.rows(r)
	stop()

	// A message that names no batch is dropped.
	for _, lane := range []broker.Lane{broker.Noised, broker.Finished} {
		if _, err := c.js.Publish(c.ctx, lane.Prefix+".not-a-batch", nil); err != nil {
			t.Fatal(err)
		}
	}
	// While the model is held up, a batch waits in the queue for the test to delete.
	gate := make(chan struct{})
	slow := model.FromDenoiser("ring", "1", r.Model.Info(), diffusion.DenoiserFunc(
		func(ctx context.Context, dst, x diffusion.Batch, sigma float64) error {
			<-gate
			return must.Get(r.Model.Open(model.Options{})).Denoise(ctx, dst, x, sigma)
		}))
	c.together(slow)
	gated := r
	gated.Model = slow
	job := c.submit(gated)
	c.eventually("batches queue up", func() bool { return c.stored(broker.Noised.Stream) == 4 })
	if err := c.stream(broker.Noised.Stream).Purge(c.ctx); err != nil {
		t.Fatal(err)
	}
	close(gate)
	if got := must.Get(c.read(job)); len(got) != len(want) {
		t.Errorf("got %d bytes, want %d", len(got), len(want))
	}

	job = c.submit(r)
	c.eventually("the job is done", func() bool { return must.Get(c.Job(c.ctx, job.ID())).Record().State == messages.Done })
	if err := c.stream(broker.Kept(job.ID()).Stream).DeleteMsg(c.ctx, 4); err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(must.Get(c.read(job)), want) {
		t.Error("a deleted sample came back different")
	}
}

func TestAJobSaysWhatItWaitsFor(t *testing.T) {
	c := newCluster(t, 1<<30)
	job := c.submit(ring(10, 0))
	cures := map[string]func() stages.Stage{
		"no noiser is leading the job": func() stages.Stage { return stages.NewNoiser(c.connect(), twoSlots) },
		"no integrator is running":     func() stages.Stage { return stages.NewIntegrator(c.connect(), nil, twoSlots) },
		"no scorer serves mixture":     func() stages.Stage { return stages.NewScorer(c.connect(), models(), twoSlots) },
		"no collector is running":      func() stages.Stage { return stages.NewCollector(c.connect(), twoSlots) },
	}
	job.OnWait = func(reason string) {
		if cure := cures[reason]; cure != nil {
			delete(cures, reason)
			c.start(cure())
		}
	}
	if _, err := c.read(job); err != nil || len(cures) > 0 {
		t.Errorf("error %v, with %d reasons never given", err, len(cures))
	}
}

func TestAFaultFailsItsOwnJobWithACause(t *testing.T) {
	faulty := map[string]model.Served{
		"row 0": custom("nan", func(_ context.Context, dst, _ diffusion.Batch, _ float64) error {
			dst.Data[0] = float32(math.NaN())
			return nil
		}),
		"out of cheese": custom("error", func(context.Context, diffusion.Batch, diffusion.Batch, float64) error {
			return errors.New("out of cheese")
		}),
		"panicked: boom": custom("panic", func(context.Context, diffusion.Batch, diffusion.Batch, float64) error { panic("boom") }),
	}
	var served []model.Served
	for _, m := range faulty {
		served = append(served, m)
	}
	c := newCluster(t, 1<<30)
	for _, start := range []func() func(){func() func() { return c.together(served...) }, func() func() { return c.apart(1, served...) }} {
		stop := start()
		for cause, m := range faulty {
			_, err := c.read(c.submit(client.Request{Model: m, Rows: 10}))
			if !errors.Is(err, client.ErrFailed) || !strings.Contains(err.Error(), cause) {
				t.Errorf("%s: error %v, want %q in it", m.Name(), err, cause)
			}
		}
		c.rows(ring(10, 0))
		stop()
	}
}

func TestMalformedMessagesHarmNoOtherJob(t *testing.T) {
	c := newCluster(t, 1<<30)
	c.apart(1)
	conn := c.connect()
	for _, lane := range []broker.Lane{broker.Noised, broker.Finished} {
		for _, data := range [][]byte{[]byte("junk"), messages.EncodeBatch(diffusion.NewBatch(10, 3))} {
			job := c.submit(ring(1e6, 10))
			c.eventually("the job is planned", func() bool { return new(must.Get(c.Job(c.ctx, job.ID())).Record()).Planned() })
			must.Get(c.js.Publish(c.ctx, lane.Subject(job.ID(), 5000), data))
			if _, err := c.read(job); !errors.Is(err, client.ErrFailed) {
				t.Errorf("%.8q in %s: error %v", data, lane.Stream, err)
			}
		}
	}
	bystander := c.submit(ring(1000, 10))
	subjects := []string{messages.Workers, messages.Wake, messages.NewsSubject(bystander.ID()), messages.DemandSubject(bystander.ID()), "$KV.EBB_JOBS.abcdefgh2345"}
	for _, w := range must.Get(c.Workers(c.ctx)) {
		subjects = append(subjects, messages.ScoreSubject(w.ID))
	}
	for _, subject := range subjects {
		if err := conn.PublishRequest(subject, "nobody", []byte("ebb\x01junk")); err != nil {
			t.Fatal(err)
		}
	}
	must.Get(c.read(bystander))
	if _, err := c.Job(c.ctx, "abcdefgh2345"); !errors.Is(err, client.ErrFailed) {
		t.Errorf("a record of junk: error %v", err)
	}
}

func TestABatchThatKeepsKillingItsWorkerFailsItsJob(t *testing.T) {
	c := newCluster(t, 1<<30)
	c.start(stages.NewNoiser(c.connect(), twoSlots), stages.NewScorer(c.connect(), models(), twoSlots))
	c.start(stages.NewIntegrator(c.connect(), nil, twoSlots))
	stop := c.start(stages.NewCollector(c.connect(), twoSlots))
	c.rows(ring(1, 0))
	stop()

	// The test is a collector that dies each time, without the wait for its silence to be noticed.
	conn, job := c.connect(), c.submit(ring(1, 0))
	queue := must.Get(c.js.Consumer(c.ctx, broker.Finished.Stream, strings.ReplaceAll(broker.Finished.Prefix, ".", "-")))
	failed := make(chan error)
	go func() {
		_, err := c.read(job)
		failed <- err
	}()
	for deaths := 0; deaths < 8; {
		_ = conn.Publish(messages.Workers, messages.Encode(&messages.Worker{ID: "abcdefgh2345", Stage: messages.Collector, Slots: 1, Numerics: solver.Numerics}))
		if batch, err := queue.Next(jetstream.FetchMaxWait(time.Second)); err == nil && batch.Nak() == nil {
			deaths++
		}
	}
	c.start(stages.NewCollector(c.connect(), twoSlots))
	if err := <-failed; !errors.Is(err, client.ErrFailed) || !strings.Contains(err.Error(), "8 workers died") {
		t.Errorf("error %v", err)
	}
}

func TestCancelFreesTheScorers(t *testing.T) {
	var busy atomic.Int64
	endless := custom("endless", func(ctx context.Context, _, _ diffusion.Batch, _ float64) error {
		busy.Add(1)
		defer busy.Add(-1)
		<-ctx.Done()
		return ctx.Err()
	})
	c := newCluster(t, 1<<30)
	c.apart(1, endless)
	job := c.submit(client.Request{Model: endless, Rows: 1e6, Detached: true})
	c.eventually("both slots are taken", func() bool { return busy.Load() == 2 })
	must.Get(c.Cancel(c.ctx, job.ID()))
	if _, err := c.read(job); !errors.Is(err, client.ErrCancelled) {
		t.Errorf("error %v", err)
	}
	c.eventually("the queue is empty", func() bool { return busy.Load() == 0 && c.stored(broker.Noised.Stream) == 0 })
}

func TestAScorerCountsTheSameInProcessAndApart(t *testing.T) {
	c := newCluster(t, 1<<30)
	c.start(stages.NewNoiser(c.connect(), twoSlots), stages.NewCollector(c.connect(), twoSlots))
	count := func(inProcess bool) [2]int64 {
		scorer := stages.NewScorer(c.connect(), models(), twoSlots)
		var local *stages.Scorer
		if inProcess {
			local = scorer
		}
		defer c.start(scorer, stages.NewIntegrator(c.connect(), local, twoSlots))()
		c.rows(ring(200, 100))
		return [2]int64{scorer.Status().Load.Batches, scorer.Status().Load.Rows}
	}
	if inProcess, apart := count(true), count(false); inProcess != apart {
		t.Errorf("batches and rows: %v in process, %v apart", inProcess, apart)
	}
}

func TestAScorerThatFailsAloneFailsNoJob(t *testing.T) {
	c := newCluster(t, 1<<30)
	var asked atomic.Bool
	sound := custom("m", func(context.Context, diffusion.Batch, diffusion.Batch, float64) error { return nil })
	broken := stages.NewScorer(c.connect(), models(custom("m", func(context.Context, diffusion.Batch, diffusion.Batch, float64) error {
		asked.Store(true)
		return errors.New("the device is out of memory")
	})), twoSlots)
	healthy := stages.NewScorer(c.connect(), models(sound), twoSlots)
	c.start(broken, healthy)
	c.eventually("both serve", func() bool { return broken.Ready() && healthy.Ready() })
	c.apart(0)
	for !asked.Load() {
		c.rows(client.Request{Model: sound, Rows: 100, Batch: 10, Solver: solver.Request{Steps: 2}})
	}
}
