package onnx

import (
	"context"
	"io"
	"slices"

	"github.com/ebb-sampler/ebb/internal/raw"
	"github.com/ebb-sampler/ebb/pkg/model/adapter"
)

// A tensor is a block of Go's memory, as the runtime is to see it.
type tensor struct {
	element element
	shape   []int64
	data    []byte
}

// A runner runs one graph. Its inputs are the sample, the time and any class.
type runner interface {
	run(ctx context.Context, output tensor, inputs []tensor) error
	io.Closer
}

// A session calls a graph in the types and shapes that it asks for.
type session struct {
	signature
	shape  []int // of a row
	runner runner
}

// evaluate is an [adapter.Network]. A graph with a fixed batch is run once for
// each such batch, the last of which is filled up.
func (s *session) evaluate(ctx context.Context, dst []float32, in adapter.Input) error {
	rows := s.batch()
	if rows == 0 || rows == in.Rows {
		return s.call(ctx, dst, in)
	}
	dim := len(in.X) / in.Rows
	piece := adapter.Input{Rows: rows, X: make([]float32, rows*dim), Time: in.Time, Labels: make([]int64, rows)}
	output := make([]float32, rows*dim)
	for i := 0; i < in.Rows; i += rows {
		copy(piece.X, in.X[i*dim:])
		if in.Labels != nil {
			copy(piece.Labels, in.Labels[i:])
		}
		if err := s.call(ctx, output, piece); err != nil {
			return err
		}
		copy(dst[i*dim:], output)
	}
	return nil
}

func (s *session) call(ctx context.Context, dst []float32, in adapter.Input) error {
	shape := []int64{int64(in.Rows)}
	for _, size := range s.shape {
		shape = append(shape, int64(size))
	}
	inputs := []tensor{{float32s, shape, raw.Bytes(in.X)}, column(s.time, slices.Repeat([]float64{in.Time}, in.Rows))}
	if s.class.name != "" {
		inputs = append(inputs, column(s.class, in.Labels))
	}
	return s.runner.run(ctx, tensor{float32s, shape, raw.Bytes(dst)}, inputs)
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
