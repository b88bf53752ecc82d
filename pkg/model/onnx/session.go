package onnx

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/ebb-sampler/ebb/internal/raw"
	"github.com/ebb-sampler/ebb/pkg/model/adapter"
)

// A tensor is a block of Go's memory, as the runtime is to see it.
type tensor struct {
	element element
	shape   []int64
	data    []byte
}

// A runner runs one graph. Its inputs are the sample, the time, any class and any condition.
type runner interface {
	run(ctx context.Context, output tensor, inputs []tensor) error
	io.Closer
}

// A session calls a graph in the types and shapes that it asks for.
//
// On the processor it cuts a call into pieces, and runs each on one thread: the
// activations stay in cache, and no thread waits for another between layers. The
// cuts do not depend on the load, so that a run repeats to the byte.
type session struct {
	signature
	shape  []int // of a row
	vector []int // of a condition
	piece  int   // rows in a piece; 0 for no cuts

	narrow runner
	// wide has a thread for each core, for calls with too few pieces to fill
	// them. It holds the weights again, so it is made on first use. It is nil on a GPU.
	wide     func() (runner, error)
	wideMade runner
}

func (s *session) open(graph []byte) (err error) {
	device := gpu.Load()
	s.piece = s.batch()
	if device == nil {
		s.piece = cmp.Or(s.piece, pieceRows(s.shape))
		s.wide = sync.OnceValues(func() (_ runner, err error) {
			s.wideMade, err = newRunner(graph, s.signature, nil, cores)
			return s.wideMade, err
		})
	}
	s.narrow, err = newRunner(graph, s.signature, device, 1)
	return err
}

func pieceRows(shape []int) int {
	dim := 1
	for _, size := range shape {
		dim *= size
	}
	if len(shape) == 1 {
		return max(64, 512/dim) // a network on vectors reads each weight once for a row
	}
	return max(1, 2048/dim)
}

// Close is called when no call is in flight.
func (s *session) Close() (err error) {
	if s.wideMade != nil {
		err = s.wideMade.Close()
	}
	return errors.Join(err, s.narrow.Close())
}

// evaluate is an [adapter.Network].
func (s *session) evaluate(ctx context.Context, dst []float32, in adapter.Input) (err error) {
	r, piece, dim := s.narrow, cmp.Or(s.piece, in.Rows), len(in.X)/in.Rows
	if s.wide != nil && 2*pieces(in.Rows, piece) <= cores {
		r, err = s.wide()
		if err != nil {
			return err
		}
		piece = cmp.Or(s.batch(), in.Rows)
	}
	return share(ctx, pieces(in.Rows, piece), func(ctx context.Context, k int) error {
		i, j := k*piece, min((k+1)*piece, in.Rows)
		size := len(in.Vectors) / in.Rows
		part := adapter.Input{Rows: j - i, X: in.X[i*dim : j*dim], Time: in.Time, Vectors: in.Vectors[i*size : j*size]}
		if in.Labels != nil {
			part.Labels = in.Labels[i:j]
		}
		return s.fill(ctx, r, dst[i*dim:j*dim], part)
	})
}

func pieces(rows, piece int) int { return (rows-1)/piece + 1 }

// fill makes a call, after filling it up if the graph has a fixed batch.
func (s *session) fill(ctx context.Context, r runner, dst []float32, in adapter.Input) error {
	rows := s.batch()
	if rows <= in.Rows {
		return s.call(ctx, r, dst, in)
	}
	size := len(in.X) / in.Rows * rows
	full, output := adapter.Input{Rows: rows, X: make([]float32, size), Time: in.Time, Labels: make([]int64, rows)}, make([]float32, size)
	copy(full.X, in.X)
	copy(full.Labels, in.Labels)
	full.Vectors = slices.Concat(in.Vectors, make([]float32, len(in.Vectors)/in.Rows*(rows-in.Rows)))
	err := s.call(ctx, r, output, full)
	copy(dst, output)
	return err
}

func (s *session) call(ctx context.Context, r runner, dst []float32, in adapter.Input) error {
	shape := batchShape(in.Rows, s.shape)
	inputs := []tensor{{float32s, shape, raw.Bytes(in.X)}, column(s.time, slices.Repeat([]float64{in.Time}, in.Rows))}
	if s.class.name != "" {
		inputs = append(inputs, column(s.class, in.Labels))
	}
	if s.condition.name != "" {
		inputs = append(inputs, tensor{float32s, batchShape(in.Rows, s.vector), raw.Bytes(in.Vectors)})
	}
	return r.run(ctx, tensor{float32s, shape, raw.Bytes(dst)}, inputs)
}

func batchShape(rows int, ofRow []int) []int64 {
	shape := []int64{int64(rows)}
	for _, size := range ofRow {
		shape = append(shape, int64(size))
	}
	return shape
}

// column returns a number for each row in a port's type and rank, or just the
// first if the rows share one.
func column[T float64 | int64](p port, values []T) tensor {
	t := tensor{element: p.element, shape: slices.Repeat([]int64{1}, len(p.dims))}
	if p.shared() {
		values = values[:1]
	} else {
		t.shape[0] = int64(len(values))
	}
	switch p.element {
	case int32s:
		t.data = convert[int32](values)
	case int64s:
		t.data = convert[int64](values)
	case float64s:
		t.data = convert[float64](values)
	default:
		t.data = convert[float32](values)
	}
	return t
}

func convert[To, From raw.Number](values []From) []byte {
	converted := make([]To, len(values))
	for i, v := range values {
		converted[i] = To(v)
	}
	return raw.Bytes(converted)
}
