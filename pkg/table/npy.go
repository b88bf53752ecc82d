package table

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"codeberg.org/sbinet/npyio/npy"

	"github.com/ebb-sampler/ebb/internal/raw"
)

const npyMagic = "\x93NUMPY"

var errNpyHeader = errors.New("the .npy header is truncated or damaged")

// npyHeader reads the header. The library trusts its length and its syntax.
func npyHeader(r io.Reader) (header npy.Header, err error) {
	defer func() {
		if recover() != nil {
			err = errNpyHeader
		}
	}()
	start := make([]byte, 12)
	if _, err := io.ReadFull(r, start); err != nil || start[6] > 1 && binary.LittleEndian.Uint32(start[8:]) > 1<<20 {
		return header, errNpyHeader
	}
	reader, err := npy.NewReader(io.MultiReader(bytes.NewReader(start), r))
	if err != nil {
		return header, errNpyHeader
	}
	return reader.Header, nil
}

// npyTypes gives the element that holds each of NumPy's types, and its size there.
var npyTypes = map[string]struct {
	element Element
	size    int
	load    func(*Schema, []byte) *Frame
}{
	"f4": {Float32, 4, loadSame[float32]}, "f8": {Float64, 8, loadSame[float64]},
	"i1": {Int8, 1, loadSame[int8]}, "b1": {Int8, 1, loadSame[int8]},
	"u1": {Float32, 1, loadAs[uint8, float32]}, "i2": {Float32, 2, loadAs[int16, float32]},
	"i4": {Float64, 4, loadAs[int32, float64]}, "u4": {Float64, 4, loadAs[uint32, float64]},
	"i8": {Float64, 8, loadAs[int64, float64]}, "u8": {Float64, 8, loadAs[uint64, float64]},
}

func loadSame[T float32 | float64 | int8](s *Schema, data []byte) *Frame {
	return NewPoints(s, raw.Numbers[T](data))
}

func loadAs[From raw.Number, To float32 | float64](s *Schema, data []byte) *Frame {
	from := raw.Numbers[From](data)
	block := make([]To, len(from))
	for k, v := range from {
		block[k] = To(v)
	}
	return NewPoints(s, block)
}

func readNpy(source *source) (*Frame, error) {
	r, err := source.reader()
	if err != nil {
		return nil, err
	}
	header, err := npyHeader(r)
	if err != nil {
		return nil, err
	}
	name, shape := strings.Trim(header.Descr.Type, `'"`), header.Descr.Shape
	dtype, ok := npyTypes[strings.TrimLeft(name, "<>|=")]
	switch {
	case !ok:
		return nil, fmt.Errorf("the array has dtype %q: save it as float32 or float64", clip(name))
	case len(shape) == 0 || shape[0] < 1:
		return nil, errors.New("the array has no rows")
	case len(shape) == 1:
		shape = append(shape, 1)
	}
	schema := PointSchema(dtype.element, shape[1:], nil)
	if err := schema.Validate(); err != nil {
		return nil, err
	}
	if shape[0] > maxCells/schema.Width() {
		return nil, errTooMany
	}
	size := int64(shape[0] * schema.Width() * dtype.size)
	data := bytes.NewBuffer(make([]byte, 0, min(size, source.size)+bytes.MinRead))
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
	for k := range len(block) / dtype.size {
		if v := f.element(k); math.IsNaN(v) || math.IsInf(v, 0) {
			return nil, fmt.Errorf("points must be finite, with no blanks, and row %d has %g in column %d", k/schema.Width()+1, v, k%schema.Width()+1)
		}
	}
	return f, nil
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

// An npyWriter streams an array, which the library cannot do.
type npyWriter struct {
	w      io.Writer
	header []byte // until it is written
	left   int64  // rows
	block  []float64
}

func newNpyWriter(w io.Writer, s *Schema, rows int64) (Writer, error) {
	if rows < 0 {
		return nil, errors.New("an .npy file starts with its number of rows, which is not known here: use another format")
	}
	if err := s.needNumbers(".npy files"); err != nil {
		return nil, fmt.Errorf("%w: use CSV or Parquet", err)
	}
	dtype, shape := "<f8", []int{s.Width()}
	if s.IsPoints() {
		dtype, shape = map[Element]string{Float32: "<f4", Float64: "<f8", Int8: "|i1"}[s.Element], s.Shape
	}
	sizes := strconv.FormatInt(rows, 10)
	for _, n := range shape {
		sizes += ", " + strconv.Itoa(n)
	}
	text := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", dtype, sizes)
	text += strings.Repeat(" ", 63-(10+len(text))%64) + "\n" // the data starts at a multiple of 64
	header := binary.LittleEndian.AppendUint16([]byte(npyMagic+"\x01\x00"), uint16(len(text)))
	return &npyWriter{w: w, header: append(header, text...), left: rows}, nil
}

func (n *npyWriter) start() (err error) {
	if n.header != nil {
		_, err = n.w.Write(n.header)
		n.header = nil
	}
	return err
}

func (n *npyWriter) Write(f *Frame) error {
	if n.left -= int64(f.Rows); n.left < 0 {
		return errors.New("more rows came than the .npy header promises")
	}
	if err := n.start(); err != nil {
		return err
	}
	if f.Schema.IsPoints() {
		_, err := n.w.Write(f.block())
		return err
	}
	n.block = f.appendRows(n.block[:0])
	_, err := n.w.Write(raw.Bytes(n.block))
	return err
}

func (n *npyWriter) Close() error {
	if n.left > 0 {
		return fmt.Errorf("the .npy file lacks %d of its rows", n.left)
	}
	return n.start()
}
