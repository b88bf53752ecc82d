package table

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/raw"
	"github.com/ebb-sampler/ebb/pkg/table/internal/scalar"
)

// AppendBinary appends the cells, little-endian, with no header or padding.
// Points are their row-major block. A table is one column after another: for a
// category or a boolean an int32 a row, with −1 for a blank, and for any other
// kind a float64 a row, with NaN for a blank.
func (f *Frame) AppendBinary(b []byte) ([]byte, error) {
	if f.Schema.IsPoints() {
		return append(b, f.Block()...), nil
	}
	b = slices.Grow(b, f.Rows*f.Schema.RowBytes())
	for j := range f.columns {
		cells, levels := &f.columns[j], f.Schema.Columns[j].HasLevels()
		for i := range f.Rows {
			switch v := cells.At(i); {
			case levels && math.IsNaN(v):
				b = binary.LittleEndian.AppendUint32(b, math.MaxUint32)
			case levels:
				b = binary.LittleEndian.AppendUint32(b, uint32(v))
			case math.IsNaN(v): // one bit pattern on every processor
				b = binary.LittleEndian.AppendUint64(b, quietNaN)
			default:
				b = binary.LittleEndian.AppendUint64(b, math.Float64bits(v))
			}
		}
	}
	return b, nil
}

const quietNaN = 0x7ff8 << 48

// Block returns the memory of a frame of points, without copying it.
func (f *Frame) Block() []byte {
	switch f.Schema.Element {
	case Float32:
		return raw.Bytes(f.Float32)
	case Float64:
		return raw.Bytes(f.Float64)
	default:
		return raw.Bytes(f.Int8)
	}
}

// ParseFrame reads what [Frame.AppendBinary] wrote, and checks its size and each
// cell of a table. The schema must be valid. The frame may share data's memory.
func ParseFrame(s *Schema, rows int, data []byte) (*Frame, error) {
	if size := s.RowBytes(); size <= 0 || len(data)%size != 0 || len(data)/size != rows {
		return nil, fmt.Errorf("%d bytes are not %d rows of %d bytes", len(data), rows, size)
	}
	switch {
	case !s.IsPoints():
		return parseColumns(s, rows, data)
	case s.Element == Float32:
		return NewPoints(s, raw.Numbers[float32](data)), nil
	case s.Element == Float64:
		return NewPoints(s, raw.Numbers[float64](data)), nil
	default:
		return NewPoints(s, raw.Numbers[int8](data)), nil
	}
}

func parseColumns(s *Schema, rows int, data []byte) (*Frame, error) {
	f := &Frame{Schema: s, Rows: rows, columns: make([]scalar.Vector, len(s.Columns))}
	for j := range f.columns {
		c, cells := &s.Columns[j], &f.columns[j]
		size := rows * c.cellBytes()
		if c.HasLevels() {
			cells.Ints, cells.Divisor = slices.Clone(raw.Numbers[int32](data[:size])), 1
			for i, level := range cells.Ints {
				if level == -1 {
					cells.Ints[i] = scalar.BlankInt
				}
			}
		} else {
			cells.Floats = raw.Numbers[float64](data[:size])
		}
		data = data[size:]
		for i := range rows {
			if v := cells.At(i); !c.holds(v) {
				return nil, fmt.Errorf("column %q, of kind %s, cannot hold %g", c.Name, c.Kind, v)
			}
		}
	}
	return f, nil
}
