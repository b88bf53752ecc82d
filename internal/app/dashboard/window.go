package dashboard

import (
	"context"
	"time"

	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/table"
)

const (
	// A window holds the lesser of these.
	windowRows  = 1 << 16
	windowBytes = 8 << 20
	// maxPeeks is the number of batches that one refresh may fetch.
	maxPeeks = 16
)

// A window holds the rows of a job that were fetched last.
type window struct {
	size   int
	frames []*table.Frame // the oldest first
	rows   int
	seen   uint64 // rows that ever entered
	next   uint64 // batch
	pace   pace
}

// refresh fetches a quarter of a window, if it is time to and there are new rows.
func (w *window) refresh(ctx context.Context, job *client.Job) error {
	if !w.pace.due() {
		return nil
	}
	defer w.pace.rest(time.Now(), 30)
	enough := w.seen + uint64(max(w.size/4, w.size-w.rows, 1))
	for i := 0; i < maxPeeks && w.seen < enough; i++ {
		chunk, next, err := job.Peek(ctx, w.next)
		if err != nil || chunk.Frame == nil {
			return err
		}
		w.next = next
		w.add(chunk.Frame)
	}
	return nil
}

func (w *window) add(f *table.Frame) {
	f = f.Slice(0, min(f.Rows, w.size))
	w.frames, w.rows, w.seen = append(w.frames, f), w.rows+f.Rows, w.seen+uint64(f.Rows)
	for w.rows > w.size {
		oldest := w.frames[0]
		dropped := min(oldest.Rows, w.rows-w.size)
		if w.rows -= dropped; dropped < oldest.Rows {
			w.frames[0] = oldest.Slice(dropped, oldest.Rows)
		} else {
			w.frames[0], w.frames = nil, w.frames[1:]
		}
	}
}

// column returns the cells of column j, in dst's memory.
func (w *window) column(dst []float64, j int) []float64 {
	dst = dst[:0]
	for _, f := range w.frames {
		dst = f.AppendColumn(dst, j)
	}
	return dst
}

// points returns n rows from the one at index first, as a row-major block.
func (w *window) points(first, n int) (block []float64) {
	for _, f := range w.frames {
		for i := max(first, 0); i < min(first+n, f.Rows); i++ {
			for j := range f.Schema.Width() {
				block = append(block, f.At(i, j))
			}
		}
		first -= f.Rows
	}
	return block
}
