package broker

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/ebb-sampler/ebb/internal/cluster/embedded"
	"github.com/ebb-sampler/ebb/pkg/messages"
)

func open(t *testing.T) *Broker {
	server, err := embedded.Start(embedded.Options{StoreDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	conn, err := server.Connect()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(conn.Close)
	b, err := Open(t.Context(), conn, Options{Memory: true})
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func TestABlobStoredByManyAtOnceReadsInAnyRange(t *testing.T) {
	b, random := open(t), rand.NewChaCha8([32]byte{1})
	data := make([]byte, 3*chunkSize+17)
	_, _ = random.Read(data)
	blob := messages.BlobOf(data)
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			if err := b.PutBlob(t.Context(), blob, data); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	edges := []int{0, 1, chunkSize - 1, chunkSize, 2*chunkSize + 1, len(data)}
	for i, from := range edges {
		for _, to := range edges[i:] {
			got := make([]byte, to-from)
			if err := b.ReadBlob(t.Context(), got, blob, int64(from)); err != nil || !bytes.Equal(got, data[from:to]) {
				t.Errorf("bytes %d to %d differ, error %v", from, to, err)
			}
		}
	}
	blob.Size--
	if _, err := b.Blob(t.Context(), blob); err == nil {
		t.Error("a blob that does not match its hash was accepted")
	}
}

func TestALeaseHasOneHolderAndIsFreeAfterwards(t *testing.T) {
	b := open(t)
	var holders atomic.Int64
	hold := func(context.Context) { holders.Add(1) }
	_ = b.WithLease(t.Context(), "job", func(ctx context.Context) { _ = b.WithLease(ctx, "job", hold) })
	if holders.Load() != 0 {
		t.Error("a lease was taken twice")
	}
	if err := b.WithLease(t.Context(), "job", hold); err != nil || holders.Load() != 1 {
		t.Error("a released lease could not be taken")
	}
}

func TestOnlyUnfinishedJobsCountTowardsTheLimit(t *testing.T) {
	b := open(t)
	var last string
	create := func() error {
		id := messages.NewID()
		err := b.CreateJob(t.Context(), &messages.Job{ID: id, State: messages.Queued})
		if err == nil {
			last = id
		}
		return err
	}
	for range MaxJobs {
		if err := create(); err != nil {
			t.Fatal(err)
		}
	}
	if err := create(); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Fatalf("one job too many: error %v", err)
	}
	if _, err := b.EndJob(t.Context(), last, messages.Cancelled, ""); err != nil {
		t.Fatal(err)
	}
	if first, second := create(), create(); first != nil || second == nil {
		t.Errorf("with room for one job: errors %v and %v", first, second)
	}
}

func TestRemovingAJobRemovesItsQueuedBatchesAlone(t *testing.T) {
	b, removed, other := open(t), messages.NewID(), messages.NewID()
	for _, lane := range append([]Lane{{Stream: Noised.Stream, Prefix: "ebb.noised.0"}}, sharedLanes...) {
		_, first := b.PutBatch(t.Context(), lane, removed, 0, nil)
		_, second := b.PutBatch(t.Context(), lane, other, 0, nil)
		if err := errors.Join(first, second, b.RemoveJob(t.Context(), &messages.Job{ID: removed})); err != nil {
			t.Fatal(err)
		}
		gone, _ := b.Batches(t.Context(), lane, removed)
		if kept, _ := b.Batches(t.Context(), lane, other); len(gone) != 0 || len(kept) != 1 {
			t.Errorf("%s holds %v of the removed job, and %v of the other", lane.Prefix, gone, kept)
		}
	}
}

func TestABlobIsKeptThroughADeletionThatMissedItsRecord(t *testing.T) {
	b, data := open(t), []byte("a model")
	blob := messages.BlobOf(data)
	stored, kept := b.PutBlob(t.Context(), blob, data), make(chan error, 1)
	err := b.WithLease(t.Context(), deleting, func(ctx context.Context) { // it has found the blob unused
		looks, err := b.Conn.SubscribeSync("$JS.API.STREAM.MSG.GET.KV_" + leaseBucket)
		go func() { kept <- b.KeepBlobs(t.Context(), map[messages.Blob][]byte{blob: data}) }()
		if err == nil {
			_, err = looks.NextMsg(time.Minute) // the submission is waiting for the lease
		}
		if err != nil {
			t.Error(err)
		}
		_ = b.purge(ctx, BlobStream, allChunks(blob))
	})
	err = errors.Join(stored, err, <-kept)
	if err == nil {
		_, err = b.Blob(t.Context(), blob)
	}
	if err != nil {
		t.Error(err)
	}
}

func TestAStoreOfAnotherFormatIsRefused(t *testing.T) {
	b := open(t)
	stream, err := b.js.Stream(t.Context(), BlobStream)
	if err != nil {
		t.Fatal(err)
	}
	config := stream.CachedInfo().Config
	config.Metadata[formatKey] = "99"
	_, err = b.js.UpdateStream(t.Context(), config)
	if err == nil {
		_, err = Open(t.Context(), b.Conn, Options{})
	}
	if err == nil || !strings.Contains(err.Error(), `format "99"`) {
		t.Errorf("error %v", err)
	}
}

func TestAJobThatIsWrittenAgainDoesNotExpire(t *testing.T) {
	b, id := open(t), messages.NewID()
	_, err := b.PutBatch(t.Context(), Samples, id, 0, nil)
	listed := &messages.Job{ID: id, State: messages.Done}
	err = errors.Join(err, b.CreateJob(t.Context(), listed))
	resumed, resuming := b.UpdateKnownJob(t.Context(), *listed, func(job *messages.Job) bool {
		job.State = messages.Queued
		return true
	})
	err = errors.Join(err, resuming, b.ExpireJob(t.Context(), listed))
	_, record := b.Job(t.Context(), id)
	_, batch := b.Batch(t.Context(), Samples, id, 0)
	if err := errors.Join(err, record, batch); err != nil {
		t.Fatal(err)
	}
	err = b.ExpireJob(t.Context(), resumed)
	_, record = b.Job(t.Context(), id)
	_, batch = b.Batch(t.Context(), Samples, id, 0)
	if err != nil || !errors.Is(record, ErrAbsent) || !errors.Is(batch, ErrAbsent) {
		t.Errorf("after it expired: error %v, record %v, batch %v", err, record, batch)
	}
}

func TestOnlyWhatIsKnownToPassIsRetried(t *testing.T) {
	b := open(t)
	api := func(status int, code jetstream.ErrorCode, text string) error {
		return &jetstream.APIError{Code: status, ErrorCode: code, Description: text}
	}
	for err, want := range map[error]int{
		nats.ErrTimeout: 2,
		api(503, 10008, "JetStream system temporarily unavailable"): 2,
		api(500, 10051, "write 1.blk: no space left on device"):     2,
		api(400, 10005, "no suitable peers for placement"):          2,
		api(400, 10027, "maximum number of streams reached"):        1,
		api(400, 10065, "subjects overlap with an existing stream"): 1,
		api(503, 10077, "maximum bytes exceeded"):                   1,
		api(400, 19999, "what a later server says"):                 1,
		errors.New("what a later library says"):                     1,
	} {
		tries := 0
		got := b.retry(t.Context(), func(context.Context) error {
			tries++
			if tries > 1 {
				return nil
			}
			return err
		})
		if reason := cmp.Or(apiError(err).Description, err.Error()); tries != want || want == 1 && !strings.Contains(got.Error(), reason) {
			t.Errorf("%v: %d tries, and then %v", err, tries, got)
		}
	}
}

func TestAPileOfSmallBatchesIsTakenSeveralAtATimeAndNeverBeyondTheRoom(t *testing.T) {
	b, job := open(t), messages.NewID()
	const batches, room = 60, 5
	for batch := range uint64(batches) {
		if _, err := b.PutBatch(t.Context(), Noised, job, batch, []byte("rows")); err != nil {
			t.Fatal(err)
		}
	}
	queues, got, largest := []*Queue{b.Queue(Noised), b.Queue(Noised)}, map[uint64]bool{}, 0
	for i := 0; len(got) < batches; i++ {
		deliveries, err := queues[i%2].Next(t.Context(), room)
		if err != nil {
			t.Fatal(err)
		}
		largest = max(largest, len(deliveries))
		for _, d := range deliveries {
			if got[d.Batch] {
				t.Errorf("batch %d came twice", d.Batch)
			}
			got[d.Batch] = true
			d.Done()
		}
	}
	if largest != room {
		t.Errorf("up to %d batches came at once, with room for %d", largest, room)
	}
}
