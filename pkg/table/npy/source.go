package npy

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"codeberg.org/sbinet/npyio/npy"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/raw"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/internal/input"
	"github.com/ebb-sampler/ebb/pkg/table/internal/wording"
)

var errHeader = errors.New("the .npy header is truncated or damaged")

// readHeader reads the header. The library trusts its length and its syntax.
func readHeader(r io.Reader) (header npy.Header, err error) {
	defer func() {
		if recover() != nil {
			err = errHeader
		}
	}()
	start := make([]byte, 12)
	if _, err := io.ReadFull(r, start); err != nil || start[6] > 1 && binary.LittleEndian.Uint32(start[8:]) > 1<<20 {
		return header, errHeader
	}
	reader, err := npy.NewReader(io.MultiReader(bytes.NewReader(start), r))
	if err != nil {
		return header, errHeader
	}
	return reader.Header, nil
}

// dtypes gives the element that holds each of NumPy's types, and its size there.
var dtypes = map[string]struct {
	element table.Element
	size    int
	load    func(*table.Schema, []byte) *table.Frame
}{
	"f4": {table.Float32, 4, loadSame[float32]}, "f8": {table.Float64, 8, loadSame[float64]},
	"i1": {table.Int8, 1, loadSame[int8]}, "b1": {table.Int8, 1, loadSame[int8]},
	"u1": {table.Float32, 1, loadAs[uint8, float32]}, "i2": {table.Float32, 2, loadAs[int16, float32]},
	"i4": {table.Float64, 4, loadAs[int32, float64]}, "u4": {table.Float64, 4, loadAs[uint32, float64]},
	"i8": {table.Float64, 8, loadAs[int64, float64]}, "u8": {table.Float64, 8, loadAs[uint64, float64]},
}

func loadSame[T float32 | float64 | int8](s *table.Schema, data []byte) *table.Frame {
	return table.NewPoints(s, raw.Numbers[T](data))
}

func loadAs[From raw.Number, To float32 | float64](s *table.Schema, data []byte) *table.Frame {
	from := raw.Numbers[From](data)
	block := make([]To, len(from))
	for k, v := range from {
		block[k] = To(v)
	}
	return table.NewPoints(s, block)
}

// A source is an array, read as points.
type source struct{ file *input.File }

func (s source) Read(ctx context.Context) (*table.Frame, error) {
	rows, err := s.read(ctx)
	if ctx.Err() != nil { // which looks like a truncated file
		return nil, ctx.Err()
	}
	return rows, err
}

func (s source) read(ctx context.Context) (*table.Frame, error) {
	r, err := s.file.Reader(ctx)
	if err != nil {
		return nil, err
	}
	header, err := readHeader(r)
	if err != nil {
		return nil, err
	}
	name, shape := strings.Trim(header.Descr.Type, `'"`), header.Descr.Shape
	dtype, ok := dtypes[strings.TrimLeft(name, "<>|=")]
	switch {
	case !ok:
		return nil, fmt.Errorf("the array has dtype %q: save it as float32 or float64", wording.Clip(name))
	case len(shape) == 0 || shape[0] < 1:
		return nil, advice.Mark(table.ErrEmpty, errors.New("the array has no rows"))
	case len(shape) == 1:
		shape = append(shape, 1)
	}
	schema := table.PointSchema(dtype.element, shape[1:], nil)
	if err := schema.Validate(); err != nil {
		return nil, err
	}
	if shape[0] > input.MaxCells/schema.Width() {
		return nil, input.ErrTooMany
	}
	size := int64(shape[0] * schema.Width() * dtype.size)
	data := bytes.NewBuffer(make([]byte, 0, min(size, s.file.Size)+bytes.MinRead))
	if _, err := io.CopyN(data, r, size); err != nil {
		return nil, fmt.Errorf("the file is truncated or damaged: an array of shape %v needs %d bytes", shape, size)
	}
	block := data.Bytes()
	if name[0] == '>' {
		for number := range slices.Chunk(block, dtype.size) {
			slices.Reverse(number)
		}
	}
	if header.Descr.Fortran {
		block = rowMajor(block, shape, dtype.size)
	}
	f := dtype.load(schema, block)
	if err := cmp.Or(checkFinite(f.Float32, schema.Width()), checkFinite(f.Float64, schema.Width())); err != nil {
		return nil, err
	}
	return f, nil
}

func checkFinite[T float32 | float64](block []T, width int) error {
	for k, element := range block {
		if v := float64(element); math.IsNaN(v) || math.IsInf(v, 0) {
			return fmt.Errorf("points must be finite, with no blanks, and row %d has %g in column %d", k/width+1, v, k%width+1)
		}
	}
	return nil
}

// rowMajor reorders an array whose first axis varies fastest.
func rowMajor(block []byte, shape []int, size int) []byte {
	ordered := make([]byte, len(block))
	for k := range len(block) / size {
		to, rest := 0, k
		for _, n := range shape {
			to, rest = to*n+rest%n, rest/n
		}
		copy(ordered[to*size:][:size], block[k*size:])
	}
	return ordered
}
