package arrow

import (
	"math/big"
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/decimal256"
	"github.com/apache/arrow-go/v18/arrow/float16"

	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/internal/infer"
	"github.com/ebb-sampler/ebb/pkg/table/internal/scalar"
	"github.com/ebb-sampler/ebb/pkg/table/internal/typed"
)

// A fieldType moves the values of one Arrow column to text and back.
type fieldType struct {
	stored   infer.Storage
	declared infer.Declared
	// appendText spells a value that is not null. It is nil where there is no text.
	appendText func(b []byte, a arrow.Array, i int) []byte
	// store appends a cell of a column. It is nil where a blank cannot be filled.
	store func(b array.Builder, c *table.Column, v float64)
}

// valuesOf returns the type of the arrays and builders whose values are of type T.
func valuesOf[T any](stored infer.Storage, text func([]byte, T) []byte, value func(*table.Column, float64) T) fieldType {
	t := fieldType{stored: stored}
	t.appendText = func(b []byte, a arrow.Array, i int) []byte { return text(b, a.(interface{ Value(int) T }).Value(i)) }
	if value != nil {
		t.store = func(b array.Builder, c *table.Column, v float64) { b.(interface{ Append(T) }).Append(value(c, v)) }
	}
	return t
}

func unread(holds string) fieldType {
	return fieldType{stored: infer.StoredOther, declared: infer.Declared{Holds: holds}}
}

// plainTypes are those without parameters.
var plainTypes = map[arrow.Type]fieldType{
	arrow.NULL: {stored: infer.StoredText},
	arrow.BOOL: valuesOf(infer.StoredText, strconv.AppendBool, func(c *table.Column, v float64) bool { return typed.Number(c, v) != 0 }),

	arrow.INT8: integers[int8](8), arrow.INT16: integers[int16](16), arrow.INT32: integers[int32](32), arrow.INT64: integers[int64](64),
	arrow.UINT8: integers[uint8](8), arrow.UINT16: integers[uint16](16), arrow.UINT32: integers[uint32](32), arrow.UINT64: integers[uint64](64),

	arrow.FLOAT16: valuesOf(infer.StoredFloat,
		func(b []byte, v float16.Num) []byte { return typed.AppendHalf(b, v.Uint16()) },
		func(c *table.Column, v float64) float16.Num {
			return float16.FromBits(typed.HalfBits(typed.Number(c, v)))
		}),
	arrow.FLOAT32: valuesOf(infer.StoredFloat, scalar.AppendFloat32, func(c *table.Column, v float64) float32 { return float32(typed.Number(c, v)) }),
	arrow.FLOAT64: valuesOf(infer.StoredFloat, func(b []byte, v float64) []byte { return scalar.AppendShortest(b, v, 64) }, typed.Number),

	arrow.STRING: texts, arrow.LARGE_STRING: texts, arrow.STRING_VIEW: texts,
	arrow.BINARY: binaries, arrow.LARGE_BINARY: binaries, arrow.BINARY_VIEW: binaries,
	arrow.FIXED_SIZE_BINARY: valuesOf(infer.StoredText, typed.AppendBytes, nil),

	arrow.DATE32: counts[arrow.Date32](typed.NewCounter(24*time.Hour, time.DateOnly)),
	arrow.DATE64: counts[arrow.Date64](typed.NewCounter(time.Millisecond, time.DateOnly)),
}

var (
	texts    = valuesOf(infer.StoredText, func(b []byte, v string) []byte { return append(b, v...) }, (*table.Column).Format)
	binaries = valuesOf(infer.StoredText, typed.AppendBytes, func(c *table.Column, v float64) []byte { return c.AppendCell(nil, v) })
)

func integers[T arrow.IntType | arrow.UintType](bits int) fieldType {
	unsigned := ^T(0) > 0
	text := func(b []byte, v T) []byte {
		if v < 0 {
			return strconv.AppendInt(b, int64(v), 10)
		}
		return strconv.AppendUint(b, uint64(v), 10)
	}
	return valuesOf(infer.StoredInteger, text, func(c *table.Column, v float64) T { return T(typed.Clamp(typed.Integer(c, v), bits, unsigned)) })
}

func counts[T ~int32 | ~int64](counter typed.Counter) fieldType {
	t := valuesOf(infer.StoredTime,
		func(b []byte, v T) []byte { return counter.AppendText(b, int64(v)) },
		func(c *table.Column, v float64) T { return T(counter.Count(c, v)) })
	t.declared.Zone = counter.Zone
	return t
}

func decimals[T any](scale int, toBig func(T) *big.Int, fromBig func(*big.Int) T) fieldType {
	t := valuesOf(infer.StoredFloat,
		func(b []byte, v T) []byte { return typed.AppendDecimal(b, toBig(v), scale) },
		func(c *table.Column, v float64) T { return fromBig(typed.Unscaled(typed.Number(c, v), scale)) })
	if scale <= 0 {
		t.stored = infer.StoredInteger
	}
	if scale < 0 {
		t.store = nil
	}
	return t
}

func shortDecimals[T decimal.Decimal32 | decimal.Decimal64](scale int) fieldType {
	return decimals(scale, func(v T) *big.Int { return big.NewInt(int64(v)) }, func(n *big.Int) T { return T(n.Int64()) })
}

func decimalType(t arrow.DecimalType) fieldType {
	switch scale := int(t.GetScale()); {
	case max(scale, -scale) > typed.MaxScale:
		return unread("decimals of too large a scale")
	case t.ID() == arrow.DECIMAL32:
		return shortDecimals[decimal.Decimal32](scale)
	case t.ID() == arrow.DECIMAL64:
		return shortDecimals[decimal.Decimal64](scale)
	case t.ID() == arrow.DECIMAL128:
		return decimals(scale, decimal128.Num.BigInt, decimal128.FromBigInt)
	default:
		return decimals(scale, decimal256.Num.BigInt, decimal256.FromBigInt)
	}
}

// dictionaryType stores a value, not its index.
func dictionaryType(d *arrow.DictionaryType) fieldType {
	t := typeOf(d.ValueType)
	text := t.appendText
	if text == nil {
		return t
	}
	t.declared.Levels = true
	t.appendText = func(b []byte, a arrow.Array, i int) []byte {
		coded := a.(*array.Dictionary)
		if values, k := coded.Dictionary(), coded.GetValueIndex(i); values.IsValid(k) {
			return text(b, values, k)
		}
		return b
	}
	return t
}

func typeOfField(field arrow.Field) fieldType {
	if holds := Unread(field); holds != "" {
		return unread(holds)
	}
	return typeOf(field.Type)
}

func typeOf(dataType arrow.DataType) fieldType {
	if t, ok := plainTypes[dataType.ID()]; ok {
		return t
	}
	switch t := dataType.(type) {
	case *arrow.Time32Type:
		return counts[arrow.Time32](typed.NewCounter(t.Unit.Multiplier(), typed.ClockLayout))
	case *arrow.Time64Type:
		return counts[arrow.Time64](typed.NewCounter(t.Unit.Multiplier(), typed.ClockLayout))
	case *arrow.TimestampType:
		return counts[arrow.Timestamp](typed.NewMoments(t.Unit.Multiplier(), t.TimeZone))
	case *arrow.DurationType:
		return counts[arrow.Duration](typed.NewCounter(t.Unit.Multiplier(), ""))
	case arrow.DecimalType:
		return decimalType(t)
	case *arrow.DictionaryType:
		return dictionaryType(t)
	}
	return unread("values of type " + dataType.Name())
}
