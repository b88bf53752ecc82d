package broker

import (
	"context"
	"maps"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ebb-sampler/ebb/pkg/messages"
)

// trustFor is how long a blob that was seen in the store is taken to be there still,
// if no deletion has left its mark. A mark lasts longer, so none can be missed.
const trustFor = leaseTerm * 2 / 3

// A sighting says when a blob was found stored, or was stored.
type sighting struct {
	at         time.Time // just before the deleting lease was found free
	mark       uint64    // of the last deletion before that, or 0
	reconnects uint64    // a server that has restarted has lost its marks
}

// seenBlobs spares a run of jobs from storing the same blobs for each.
type seenBlobs struct {
	mu    sync.Mutex
	all   map[messages.Blob]sighting
	swept time.Time
}

// holds reports whether a blob has been seen lately, and nothing has been deleted since.
func (s *seenBlobs) holds(blob messages.Blob, now sighting) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	then, seen := s.all[blob]
	return seen && time.Since(then.at) < trustFor && now.reconnects == then.reconnects && (now.mark == 0 || now.mark == then.mark)
}

func (s *seenBlobs) add(blob messages.Blob, now sighting) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.all == nil {
		s.all = map[messages.Blob]sighting{}
	}
	if time.Since(s.swept) > trustFor {
		s.swept = time.Now()
		maps.DeleteFunc(s.all, func(_ messages.Blob, then sighting) bool { return time.Since(then.at) > trustFor })
	}
	s.all[blob] = now
}

// KeepBlobs stores blobs that a stored record names, so that they last as long
// as it does. A deletion under way may have missed the record, so it waits for
// that to end; any later one sees the record.
func (b *Broker) KeepBlobs(ctx context.Context, blobs map[messages.Blob][]byte) (err error) {
	now := sighting{at: time.Now()}
	now.mark, err = b.awaitLease(ctx, deleting)
	if err != nil {
		return err
	}
	now.reconnects = b.Conn.Stats().Reconnects
	group, ctx := errgroup.WithContext(ctx)
	var large sync.Mutex // each fills the link by itself
	for blob, data := range blobs {
		if b.seen.holds(blob, now) {
			continue
		}
		group.Go(func() error {
			if len(data) > worthAsking {
				large.Lock()
				defer large.Unlock()
			}
			err := b.PutBlob(ctx, blob, data)
			if err == nil {
				b.seen.add(blob, now)
			}
			return err
		})
	}
	return group.Wait()
}

// HasSeen reports whether a blob was stored a moment ago. It may be deleted at any
// time, so [Broker.KeepBlobs] must still follow the record that names it.
func (b *Broker) HasSeen(blob messages.Blob) bool {
	return b.seen.holds(blob, sighting{reconnects: b.Conn.Stats().Reconnects})
}
