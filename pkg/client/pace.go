package client

import (
	"context"
	"iter"
	"time"

	"golang.org/x/time/rate"
)

// Pace yields the rows of chunks in small pieces, at most perSecond rows a second.
// If that is not above 0, it changes nothing.
func Pace(ctx context.Context, chunks iter.Seq2[Chunk, error], perSecond float64) iter.Seq2[Chunk, error] {
	if !(perSecond > 0) {
		return chunks
	}
	return func(yield func(Chunk, error) bool) {
		// A piece is 10 ms of rows, as timers are no finer. A consumer that took longer
		// over one, such as a distant server, catches up by a quarter of a second at most.
		least := int(max(1, min(perSecond/100, 1<<20)))
		most := int(max(2, min(perSecond/4, 1<<25)))
		var pace *rate.Limiter
		for chunk, err := range chunks {
			if pace == nil {
				pace = rate.NewLimiter(rate.Limit(perSecond), most)
				pace.AllowN(time.Now(), most-least)
			}
			for err == nil && chunk.Rows > 0 {
				n := min(max(least, int(pace.Tokens())), chunk.Rows)
				err = pace.WaitN(ctx, n)
				if err == nil && !yield(Chunk{chunk.Slice(0, n), chunk.FirstRow, chunk.Missed, chunk.Tallies}, nil) {
					return
				}
				chunk = Chunk{Frame: chunk.Slice(n, chunk.Rows), FirstRow: chunk.FirstRow + uint64(n)}
			}
			if err != nil {
				yield(Chunk{}, err)
				return
			}
		}
	}
}
