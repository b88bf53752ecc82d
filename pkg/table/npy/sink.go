package npy

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/ebb-sampler/ebb/internal/raw"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// A sink streams an array, which the library cannot do.
type sink struct {
	w      io.Writer
	header []byte // until it is written
	left   int64  // rows

	block []float64 // room for one frame of a table
}

func newSink(w io.Writer, s *table.Schema, rows int64) (table.Sink, error) {
	if rows < 0 {
		return nil, errors.New("an .npy file starts with its number of rows, which is not known here: use another format")
	}
	if err := s.NeedNumbers(".npy files"); err != nil {
		return nil, fmt.Errorf("%w: use CSV or Parquet", err)
	}
	dtype, shape := "<f8", []int{s.Width()}
	if s.IsPoints() {
		dtype, shape = map[table.Element]string{table.Float32: "<f4", table.Float64: "<f8", table.Int8: "|i1"}[s.Element], s.Shape
	}
	sizes := strconv.FormatInt(rows, 10)
	for _, n := range shape {
		sizes += ", " + strconv.Itoa(n)
	}
	text := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", dtype, sizes)
	text += strings.Repeat(" ", 63-(10+len(text))%64) + "\n" // the data starts at a multiple of 64
	header := binary.LittleEndian.AppendUint16([]byte(magic+"\x01\x00"), uint16(len(text)))
	return &sink{w: w, header: append(header, text...), left: rows}, nil
}

func (n *sink) start(ctx context.Context) (err error) {
	if err := ctx.Err(); err != nil {
		return err
	}
	if n.header != nil {
		_, err = n.w.Write(n.header)
		n.header = nil
	}
	return err
}

func (n *sink) Write(ctx context.Context, f *table.Frame) error {
	n.left -= int64(f.Rows)
	if n.left < 0 {
		return errors.New("more rows came than the .npy header promises")
	}
	if err := n.start(ctx); err != nil {
		return err
	}
	if f.Schema.IsPoints() {
		_, err := n.w.Write(f.Block())
		return err
	}
	n.block = f.AppendRows(n.block[:0])
	_, err := n.w.Write(raw.Bytes(n.block))
	return err
}

func (n *sink) Close(ctx context.Context) error {
	if n.left > 0 {
		return fmt.Errorf("the .npy file lacks %d of its rows", n.left)
	}
	return n.start(ctx)
}
