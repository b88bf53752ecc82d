package picture

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image/png"
	"io"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/pkg/table"
)

const (
	// maxSheetPixels is as much as common viewers open.
	maxSheetPixels = 1 << 26
	gutter         = 2  // pixels between the images of a sheet
	gutterLevel    = 64 // dark grey, which shows against black and white
	// judged is the number of images that choose a range.
	judged = 16
)

// A Writer is a [table.Sink] of images.
type Writer struct {
	// Range is the one given, or else the one chosen once there are images enough.
	Range Range
	// Row is the number of the next row, which names its file.
	Row uint64

	layout
	size    int       // values in an image
	values  []float64 // of the images that wait for a range
	numbers []uint64  // of their rows
	put     func(row uint64, levels []uint8) error
	finish  func() error
}

func newWriter(s *table.Schema, r Range) (*Writer, error) {
	l, err := layoutOf(s)
	return &Writer{Range: r, layout: l, size: s.Width(), finish: func() error { return nil }}, err
}

// NewFolder returns a writer that hands each image to save, under the number of its row.
func NewFolder(save func(name string, data []byte) error, s *table.Schema, r Range) (*Writer, error) {
	w, err := newWriter(s, r)
	if err != nil {
		return nil, err
	}
	c, encoder := w.newCanvas(w.width, w.height, 0), png.Encoder{CompressionLevel: png.BestSpeed, BufferPool: &reused{}}
	var file bytes.Buffer
	w.put = func(row uint64, levels []uint8) error {
		w.draw(c, 0, 0, levels)
		file.Reset()
		if err := encoder.Encode(&file, c.Image); err != nil {
			return err
		}
		return save(fmt.Sprintf("%08d.png", row), file.Bytes())
	}
	return w, nil
}

// reused keeps an encoder's buffers, which are far larger than a small image.
type reused struct{ buffer *png.EncoderBuffer }

func (r *reused) Get() *png.EncoderBuffer  { return r.buffer }
func (r *reused) Put(b *png.EncoderBuffer) { r.buffer = b }

// NewSheet returns a writer of one sheet, which Close encodes. It refuses at once
// a number of rows, negative if unknown, that no sheet holds.
func NewSheet(out io.Writer, s *table.Schema, rows int64, r Range) (*Writer, error) {
	w, err := newWriter(s, r)
	if err != nil {
		return nil, err
	}
	most := maxSheetPixels / ((w.width + gutter) * (w.height + gutter))
	full := fmt.Errorf("a contact sheet holds at most %d of these images: write a folder, as in -o images/", most)
	if rows > int64(most) {
		return nil, full
	}
	var all []uint8
	w.put = func(_ uint64, levels []uint8) error {
		if len(all) == most*w.size {
			return full
		}
		all = append(all, levels...)
		return nil
	}
	w.finish = func() error {
		if len(all) == 0 {
			return errors.New("there are no images for the contact sheet")
		}
		return png.Encode(out, w.sheet(all).Image)
	}
	return w, nil
}

// sheet lays images out in reading order, in a grid that is about square.
func (w *Writer) sheet(levels []uint8) canvas {
	n, across, down := len(levels)/w.size, w.width+gutter, w.height+gutter
	columns := min(n, int(math.Ceil(math.Sqrt(float64(n*down)/float64(across)))))
	c := w.newCanvas(columns*across-gutter, (n+columns-1)/columns*down-gutter, gutterLevel)
	for i := range n {
		w.draw(c, i%columns*across, i/columns*down, levels[i*w.size:])
	}
	return c
}

// Write implements [table.Sink].
func (w *Writer) Write(ctx context.Context, f *table.Frame) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	for i := range f.Rows {
		for j := range w.size {
			w.values = append(w.values, f.At(i, j))
		}
		w.numbers = append(w.numbers, w.Row)
		if w.Row++; w.Range != (Range{}) || len(w.numbers) == judged {
			if err := w.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *Writer) flush() error {
	if w.Range == (Range{}) && len(w.values) > 0 {
		w.Range = rangeOf(slices.Clone(w.values))
	}
	levels := make([]uint8, w.size)
	for i, row := range w.numbers {
		for j, v := range w.values[i*w.size:][:w.size] {
			levels[j] = w.Range.level(v)
		}
		if err := w.put(row, levels); err != nil {
			return err
		}
	}
	w.values, w.numbers = w.values[:0], w.numbers[:0]
	return nil
}

// Close implements [table.Sink].
func (w *Writer) Close(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := w.flush(); err != nil {
		return err
	}
	return w.finish()
}
