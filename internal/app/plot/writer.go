package plot

import (
	"context"
	"errors"
	"image/png"
	"io"

	"github.com/ebb-sampler/ebb/pkg/table"
)

// firstRows is the number of rows that choose a picture's axes.
const firstRows = 1 << 16

// A Writer is a [table.Sink] of one picture: the density of two columns, or
// the histogram of the only one. Its memory does not grow with the rows.
type Writer struct {
	out    io.Writer
	schema *table.Schema
	pair   [2]int
	xs, ys []float64 // not yet counted
	grid   *Grid     // nil until the axes are chosen
}

// NewWriter returns a writer whose Close encodes a PNG file.
func NewWriter(out io.Writer, s *table.Schema) (*Writer, error) {
	columns := Columns(s, table.MaxColumns)
	if len(columns) == 0 {
		return nil, errors.New("these rows hold only identifiers, so there is nothing to draw")
	}
	return &Writer{out: out, schema: s, pair: Pair(s, columns)}, nil
}

// Write implements [table.Sink].
func (w *Writer) Write(ctx context.Context, f *table.Frame) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	w.xs, w.ys = f.AppendColumn(w.xs, w.pair[0]), f.AppendColumn(w.ys, w.pair[1])
	if len(w.xs) >= firstRows {
		w.count()
	}
	return nil
}

func (w *Writer) count() {
	if w.grid == nil {
		n := min(len(w.xs), firstRows) // whatever the size of a batch
		x, y := Column(w.schema, w.pair[0]), Column(w.schema, w.pair[1])
		switch {
		case w.pair[0] == w.pair[1]:
			w.grid = NewGrid(NewAxis(x, w.xs[:n], side/8), nil)
		case n < firstRows: // few points need large dots
			w.grid = NewGrid(NewAxis(x, w.xs, side/4), NewAxis(y, w.ys, side/4))
		default:
			w.grid = NewGrid(NewAxis(x, w.xs[:n], side/2), NewAxis(y, w.ys[:n], side/2))
		}
	}
	w.grid.Add(w.xs, w.ys)
	w.xs, w.ys = w.xs[:0], w.ys[:0]
}

// Close implements [table.Sink].
func (w *Writer) Close(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	w.count()
	return png.Encode(w.out, w.grid.draw())
}
