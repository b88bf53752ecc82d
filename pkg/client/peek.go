package client

import (
	"context"
	"errors"
	"slices"

	"github.com/ebb-sampler/ebb/internal/cluster/broker"
)

// Peek returns the first stored batch whose number is from or more, and the
// number to ask for next. It never waits for rows: if there is no such batch,
// the chunk has no frame. It is for those who want a few rows now and then.
func (j *Job) Peek(ctx context.Context, from uint64) (chunk Chunk, next uint64, err error) {
	r := newReader(j)
	candidates := []uint64{from} // a detached job deletes nothing, and its listing is long
	if !j.record.Detached {
		if candidates, err = r.stored(ctx); err != nil {
			return Chunk{}, from, err
		}
		candidates = slices.DeleteFunc(candidates, func(batch uint64) bool { return batch < from })
		slices.Sort(candidates)
	}
	for _, batch := range candidates {
		data, err := r.broker.Batch(ctx, broker.SamplesOf(j.record), j.ID(), batch)
		if errors.Is(err, broker.ErrAbsent) {
			continue
		}
		if err == nil {
			chunk, err = r.decode(data)
		}
		return chunk, batch + 1, err
	}
	return Chunk{}, from, nil
}
