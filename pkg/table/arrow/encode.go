package arrow

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/ebb-sampler/ebb/internal/raw"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/internal/scalar"
	"github.com/ebb-sampler/ebb/pkg/table/internal/typed"
)

// TypeOf returns the Arrow type of a column's values.
func TypeOf(c *table.Column) arrow.DataType {
	switch typed.Of(c) {
	case typed.Truth:
		return arrow.FixedWidthTypes.Boolean
	case typed.Whole:
		return arrow.PrimitiveTypes.Int64
	case typed.Real:
		return arrow.PrimitiveTypes.Float64
	case typed.Day:
		return arrow.FixedWidthTypes.Date32
	case typed.Clock:
		return arrow.FixedWidthTypes.Time64us
	case typed.Moment:
		return &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: typed.Zone(c)}
	case typed.Span:
		return arrow.FixedWidthTypes.Duration_us
	}
	return arrow.BinaryTypes.String
}

// An encoder makes an array of cells, and may share their memory.
type encoder func(cells []float64) arrow.Array

func encoderOf(c *table.Column) (arrow.DataType, encoder) {
	t := TypeOf(c)
	switch kind := typed.Of(c); {
	case kind == typed.Text && c.HasLevels():
		return levelsEncoder(c)
	case kind == typed.Text:
		return t, textEncoder(c)
	case kind == typed.Real:
		return t, func(cells []float64) arrow.Array { return arrayOf(t, cells, raw.Bytes(cells)) }
	case kind == typed.Truth:
		return t, truthEncoder(typed.Integers(c))
	case kind == typed.Day:
		return t, numberEncoder[int32](t, typed.Integers(c))
	}
	return t, numberEncoder[int64](t, typed.Integers(c))
}

func elementEncoder(e table.Element) (arrow.DataType, encoder) {
	t, same := elementTypes[e], func(v float64) float64 { return v }
	switch e {
	case table.Float32:
		return t, numberEncoder[float32](t, same)
	case table.Int8:
		return t, numberEncoder[int8](t, same)
	}
	return t, numberEncoder[float64](t, same)
}

// arrayOf returns the array with some buffers of values, and nulls where the cells are blank.
func arrayOf(t arrow.DataType, cells []float64, values ...[]byte) arrow.Array {
	valid, nulls := make([]byte, (len(cells)+7)/8), 0
	for i, v := range cells {
		if scalar.IsBlank(v) {
			nulls++
		} else {
			valid[i/8] |= 1 << (i % 8)
		}
	}
	buffers := []*memory.Buffer{memory.NewBufferBytes(valid)}
	for _, b := range values {
		buffers = append(buffers, memory.NewBufferBytes(b))
	}
	return array.MakeFromData(array.NewData(t, len(cells), buffers, nil, nulls, 0))
}

func numberEncoder[T raw.Number, From int64 | float64](t arrow.DataType, convert func(float64) From) encoder {
	var values []T
	return func(cells []float64) arrow.Array {
		values = values[:0]
		for _, v := range cells {
			if scalar.IsBlank(v) {
				values = append(values, 0)
			} else {
				values = append(values, T(convert(v)))
			}
		}
		return arrayOf(t, cells, raw.Bytes(values))
	}
}

func truthEncoder(truth func(float64) int64) encoder {
	return func(cells []float64) arrow.Array {
		bits := make([]byte, (len(cells)+7)/8)
		for i, v := range cells {
			bitutil.SetBitTo(bits, i, !scalar.IsBlank(v) && truth(v) != 0)
		}
		return arrayOf(arrow.FixedWidthTypes.Boolean, cells, bits)
	}
}

func textEncoder(c *table.Column) encoder {
	var text []byte
	var ends []int32
	return func(cells []float64) arrow.Array {
		text, ends = text[:0], append(ends[:0], 0)
		for _, v := range cells {
			if !scalar.IsBlank(v) {
				text = c.AppendCell(text, v)
			}
			ends = append(ends, int32(len(text)))
		}
		return arrayOf(arrow.BinaryTypes.String, cells, raw.Bytes(ends), text)
	}
}

// levelsEncoder gives every batch the same dictionary, which is then written once.
func levelsEncoder(c *table.Column) (arrow.DataType, encoder) {
	t := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int32, ValueType: arrow.BinaryTypes.String}
	builder := array.NewStringBuilder(memory.DefaultAllocator)
	builder.AppendValues(c.Levels, nil)
	levels, indices := builder.NewArray(), numberEncoder[int32](t.IndexType, func(v float64) float64 { return v })
	return t, func(cells []float64) arrow.Array { return array.NewDictionaryArray(t, indices(cells), levels) }
}
