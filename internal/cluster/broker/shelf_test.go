package broker

import (
	"errors"
	"testing"

	"github.com/ebb-sampler/ebb/internal/cluster/embedded"
	"github.com/ebb-sampler/ebb/pkg/messages"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func withShelf(t *testing.T) (*Broker, *Shelf) {
	server, err := embedded.Start(embedded.Options{StoreDir: t.TempDir()})
	check(t, err)
	t.Cleanup(server.Close)
	shelf := NewShelf(server)
	conn, err := server.ConnectThrough(shelf)
	check(t, err)
	t.Cleanup(conn.Close)
	b, err := Open(t.Context(), conn, Options{Memory: true})
	check(t, err)
	return b, shelf
}

func TestAShelfKeepsASampleAsLongAsItsTicket(t *testing.T) {
	ctx, job, other := t.Context(), messages.NewID(), messages.NewID()
	b, shelf := withShelf(t)
	put := func(lane Lane, job string, batch uint64, text string) bool {
		fresh, err := b.PutBatch(ctx, lane, job, batch, []byte(text))
		check(t, err)
		return fresh
	}
	if !put(Samples, job, 1, "first") || put(Samples, job, 1, "second") || len(shelf.batches) != 1 {
		t.Errorf("a duplicate leaves %v", shelf.batches)
	}
	for range 2 {
		data, err := b.Batch(ctx, Samples, job, 1)
		if string(data) != "first" {
			t.Fatalf("read %q, %v", data, err)
		}
		clear(data) // no other reader may see that
	}
	put(Samples, job, 10, "later")
	put(Noised, job, 11, "queued")
	put(Samples, other, 1, "another job's")
	check(t, b.DeleteBatch(ctx, Samples, job, 1))
	if _, err := b.Batch(ctx, Samples, job, 1); !errors.Is(err, ErrAbsent) || len(shelf.batches) != 3 {
		t.Errorf("deleting a batch leaves %v, %v", shelf.batches, err)
	}
	check(t, b.DeleteBatches(ctx, job))
	if data, err := b.Batch(ctx, Samples, other, 1); string(data) != "another job's" || len(shelf.batches) != 1 {
		t.Errorf("deleting a job leaves %v, %v", shelf.batches, err)
	}
}

// A worker changes its rows in place, so a second delivery must not get them.
func TestAShelfHandsOutABatchOnce(t *testing.T) {
	b, shelf := withShelf(t)
	_, err := b.PutBatch(t.Context(), Noised, messages.NewID(), 0, []byte("rows"))
	check(t, err)
	queue := b.Queue(Noised)
	defer queue.Close()
	for attempt, want := range []string{"rows", ""} {
		got, err := queue.Next(t.Context(), 1)
		check(t, err)
		if len(got) != 1 || string(got[0].Data) != want || got[0].Lost != (attempt > 0) || len(shelf.batches) != 0 {
			t.Fatalf("attempt %d gets %+v, and leaves %v", attempt+1, got, shelf.batches)
		}
		got[0].Ignore()
		check(t, b.Conn.Publish(got[0].reply, []byte("-NAK")))
	}
}
