package npy

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"codeberg.org/sbinet/npyio/npy"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/internal/input"
	"github.com/ebb-sampler/ebb/pkg/table/internal/typed"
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
	if start[6] == 3 { // version 2 with UTF-8, which only the names in a record need
		start[6] = 2
	}
	reader, err := npy.NewReader(io.MultiReader(bytes.NewReader(start), r))
	if err != nil {
		return header, errHeader
	}
	return reader.Header, nil
}

// A source is an array, read as points.
type source struct {
	file  *input.File
	holes bool
}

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
	dtype, ok := typed.Dtypes[strings.TrimLeft(name, "<>|=")]
	switch {
	case !ok:
		return nil, fmt.Errorf("the array has dtype %q: save it as float32 or float64", wording.Clip(name))
	case len(shape) == 0 || shape[0] < 1:
		return nil, advice.Mark(table.ErrEmpty, errors.New("the array has no rows"))
	case len(shape) == 1:
		shape = append(shape, 1)
	}
	schema := table.PointSchema(dtype.Element, shape[1:], nil)
	if err := schema.Validate(); err != nil {
		return nil, err
	}
	if shape[0] > input.MaxCells/schema.Width() {
		return nil, input.ErrTooMany
	}
	size := int64(shape[0] * schema.Width() * dtype.Size)
	data := bytes.NewBuffer(make([]byte, 0, min(size, s.file.Size)+bytes.MinRead))
	if _, err := io.CopyN(data, r, size); err != nil {
		return nil, fmt.Errorf("the file is truncated or damaged: an array of shape %v needs %d bytes", shape, size)
	}
	block := data.Bytes()
	if name[0] == '>' {
		for number := range slices.Chunk(block, dtype.Size) {
			slices.Reverse(number)
		}
	}
	if header.Descr.Fortran {
		block = rowMajor(block, shape, dtype.Size)
	}
	return dtype.Points(schema, block, s.holes)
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
