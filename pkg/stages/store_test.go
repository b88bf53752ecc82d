package stages_test

import (
	"bytes"
	"context"
	"errors"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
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

func TestADetachedJobReservesItsSpace(t *testing.T) {
	c := newCluster(t, 4<<20)
	c.together()
	r := ring(300_000, 5000) // 2.4 MB
	r.Detached, r.Solver.Steps = true, 1
	first := c.submit(r)
	want := must.Get(c.read(first))

	tooLarge := r
	tooLarge.Rows *= 2
	if _, err := c.Submit(c.ctx, tooLarge); err == nil || !strings.Contains(err.Error(), "cannot hold") {
		t.Errorf("a job that can never fit: error %v", err)
	}

	second, waited := c.submit(r), false
	second.OnWait = func(reason string) {
		if strings.Contains(reason, "no room") {
			waited = c.Remove(c.ctx, first.ID()) == nil
		}
	}
	if got := must.Get(c.read(second)); !waited || !bytes.Equal(got, want) {
		t.Errorf("waited for space: %v; same rows: %v", waited, bytes.Equal(got, want))
	}

	if err := c.Remove(c.ctx, second.ID()); err != nil {
		t.Fatal(err)
	}
	if info := must.Get(c.js.AccountInfo(c.ctx)); info.Store != 0 || info.Streams != 6 {
		t.Errorf("with no job left the store has %d bytes in %d streams", info.Store, info.Streams)
	}
}

func TestACancelledJobKeepsItsRowsAndFreesTheRest(t *testing.T) {
	c := newCluster(t, 4<<20)
	slow := custom("slow", func(context.Context, diffusion.Batch, diffusion.Batch, float64) error {
		time.Sleep(50 * time.Millisecond)
		return nil
	})
	c.together(slow)
	first := c.submit(client.Request{Model: slow, Rows: 600_000, Batch: 1000, Detached: true, Solver: solver.Request{Steps: 2}}) // 2.4 MB
	for chunk, err := range first.Watch(c.ctx, client.Oldest) {
		must.Get(chunk, err)
		break
	}
	must.Get(c.Cancel(c.ctx, first.ID()))
	kept := broker.Kept(first.ID()).Stream
	before := c.stored(kept)

	r := ring(300_000, 5000) // as much again
	r.Detached, r.Solver.Steps = true, 1
	c.rows(r)
	if before == 0 || c.stored(kept) < before {
		t.Errorf("the cancelled job had %d batches, and now %d", before, c.stored(kept))
	}
}

func TestAJobThatWaitsForRoomForItsPlanCanBeStopped(t *testing.T) {
	c := newCluster(t, 1<<30)
	cancelled, removed := c.submit(ring(1e9, 0)).ID(), c.submit(ring(1e9, 0)).ID()
	blobs := c.stream(broker.BlobStream).CachedInfo()
	blobs.Config.MaxBytes = int64(blobs.State.Bytes)
	must.Get(c.js.UpdateStream(c.ctx, blobs.Config))
	reports := must.Get(c.connect().SubscribeSync(messages.NewsSubject("*")))
	c.together()
	leases := must.Get(c.js.KeyValue(c.ctx, "EBB_LEASES"))
	led := func(id string) bool {
		_, err := leases.Get(c.ctx, id)
		return err == nil
	}
	for waiting := map[string]bool{}; len(waiting) < 2; { // until their noiser says that both wait
		var news messages.News
		m := must.Get(reports.NextMsgWithContext(c.ctx))
		must.Get(messages.Decode(m.Data, &news))
		if news.Progress.Waiting != "" {
			waiting[m.Subject] = true
		}
	}
	must.Get(c.Cancel(c.ctx, cancelled))
	must.Get(0, c.Remove(c.ctx, removed))
	c.eventually("it lets go of them", func() bool { return !led(cancelled) && !led(removed) && c.ctx.Err() == nil })
}

func TestADenoiserStoresItsModelAgain(t *testing.T) {
	c := newCluster(t, 1<<30)
	c.together()
	d := must.Get(c.Denoiser(c.ctx, ring(1, 0).Model, model.Options{}))
	must.Get(0, c.stream(broker.BlobStream).Purge(c.ctx))
	if err := d.Denoise(c.ctx, diffusion.NewBatch(1, 2), diffusion.NewBatch(1, 2), 1); err != nil {
		t.Error(err)
	}
}

func TestJobsExpire(t *testing.T) {
	c := newCluster(t, 1<<30)
	c.together()
	r := ring(100, 0)
	r.Detached, r.Keep = true, time.Millisecond
	job := c.submit(r)
	c.eventually("the job and its rows are gone", func() bool {
		_, record := c.Job(c.ctx, job.ID())
		_, rows := c.js.Stream(c.ctx, broker.Kept(job.ID()).Stream)
		return errors.Is(record, client.ErrNoJob) && errors.Is(rows, jetstream.ErrStreamNotFound)
	})
}

func TestAWatcherSeesEveryRowOrIsToldOfTheGap(t *testing.T) {
	c := newCluster(t, 1<<30)
	c.together()
	want := c.rows(ring(20_000, 100))
	job := c.submit(ring(20_000, 100))
	owned := make(chan struct{})
	var group sync.WaitGroup
	var once sync.Once
	watching := make(chan struct{})
	group.Go(func() {
		defer close(owned)
		for _, err := range job.Rows(c.ctx) {
			<-watching
			if err != nil {
				t.Error(err)
			}
		}
	})
	var next, missed uint64
	for chunk, err := range must.Get(c.Job(c.ctx, job.ID())).Watch(c.ctx, client.Oldest) {
		once.Do(func() { close(watching) })
		<-owned // the watcher stalls, and the owner must not
		missed, next = missed+must.Get(chunk, err).Missed, next+chunk.Missed
		if got := must.Get(chunk.AppendBinary(nil)); chunk.FirstRow != next || !bytes.Equal(got, want[next*8:][:len(got)]) {
			t.Fatalf("the rows from %d are not those from %d", chunk.FirstRow, next)
		}
		next += uint64(chunk.Rows)
	}
	group.Wait()
	if next != 20_000 || missed == 0 {
		t.Errorf("the watcher ended at row %d and missed %d", next, missed)
	}
}

func TestInputRowsReachTheirBatches(t *testing.T) {
	c := newCluster(t, 1<<30)
	const inputs = 100_003 // several chunks, and no multiple of a batch
	input := diffusion.NewBatch(inputs, 1)
	for i := range input.Data {
		input.Data[i] = float32(i)
	}
	identity := custom("identity", func(_ context.Context, dst, x diffusion.Batch, _ float64) error {
		copy(dst.Data, x.Data)
		return nil
	})
	c.apart(1, identity)
	job := c.submit(client.Request{
		Model: identity, Input: input, FirstRow: 7, Rows: 250_000, Batch: 30_000, Solver: solver.Request{Task: solver.Denoise, Sigma: 1},
	})
	for chunk, err := range job.Rows(c.ctx) {
		for i := range must.Get(chunk, err).Rows {
			if row := chunk.FirstRow + uint64(i); chunk.At(i, 0) != float64(row%inputs) {
				t.Fatalf("row %d came from input %v", row, chunk.At(i, 0))
			}
		}
	}
}

func TestARowTooLargeForTheServerIsRefused(t *testing.T) {
	c := newCluster(t, 1<<30)
	wide := model.FromDenoiser("wide", "1", diffusion.Info{Dim: 300_000, SigmaMin: 0.01, SigmaMax: 10}, diffusion.DenoiserFunc(nil))
	if _, err := c.Submit(c.ctx, client.Request{Model: wide, Rows: 1}); err == nil || !strings.Contains(err.Error(), "max_payload to 2MB") {
		t.Errorf("error %v", err)
	}
}

func TestADetachedJobOfTooManyBatchesIsRefused(t *testing.T) {
	c, r := newCluster(t, 1<<30), ring(broker.MaxKeptBatches+1, 1)
	r.Detached = true
	if _, err := c.Submit(c.ctx, r); err == nil || !strings.Contains(err.Error(), "raise Batch") {
		t.Errorf("error %v", err)
	}
}

// A futureServer is a connection over which the server's clock reads a century ahead.
type futureServer struct{ net.Conn }

func (f futureServer) InProcessConn() (net.Conn, error) { return f, nil }

func (f futureServer) Read(p []byte) (int, error) {
	n, err := f.Conn.Read(p)
	copy(p, bytes.ReplaceAll(p[:n], []byte(`"ts":"20`), []byte(`"ts":"21`)))
	return n, err
}

func TestJobsExpireByTheServersClock(t *testing.T) {
	c := newCluster(t, 1<<30)
	r := ring(1, 0)
	r.Detached = true // so it is kept for a day
	id := c.submit(r).ID()
	must.Get(c.Cancel(c.ctx, id))
	conn := must.Get(nats.Connect("", nats.InProcessServer(futureServer{must.Get(c.server.InProcessConn())})))
	c.Cleanup(conn.Close)
	c.start(stages.NewNoiser(conn, twoSlots))
	c.eventually("the job is gone", func() bool {
		_, err := c.Job(c.ctx, id)
		return errors.Is(err, client.ErrNoJob)
	})
}
