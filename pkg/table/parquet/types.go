package parquet

import (
	"cmp"
	"encoding/binary"
	"math/big"
	"slices"
	"strconv"
	"time"

	goarrow "github.com/apache/arrow-go/v18/arrow"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/arrow"
	"github.com/ebb-sampler/ebb/pkg/table/internal/infer"
	"github.com/ebb-sampler/ebb/pkg/table/internal/scalar"
	"github.com/ebb-sampler/ebb/pkg/table/internal/typed"
)

// A fieldType moves the values of one Parquet column to text and back.
type fieldType struct {
	stored     infer.Storage
	declared   infer.Declared
	appendText func([]byte, parquet.Value) []byte
	// value stores a cell of a column. It is nil where a blank cannot be filled.
	value func(c *table.Column, v float64) parquet.Value
}

func unread(holds string) fieldType {
	return fieldType{stored: infer.StoredOther, declared: infer.Declared{Holds: holds}}
}

func newType(stored infer.Storage, text func([]byte, parquet.Value) []byte, value func(*table.Column, float64) parquet.Value) fieldType {
	return fieldType{stored: stored, appendText: text, value: value}
}

// typeOfField takes a field as Parquet has it, and as the writer's Arrow schema has it, if there is one.
func typeOfField(field parquet.Field, original goarrow.Field) fieldType {
	if holds := arrow.Unread(original); holds != "" {
		return unread(holds)
	}
	if !field.Leaf() || field.Repeated() {
		return unread("lists or groups")
	}
	coded, isCoded := original.Type.(*goarrow.DictionaryType)
	if isCoded {
		original.Type = coded.ValueType
	}
	t := annotatedType(field.Type(), original.Type)
	t.declared.Levels = isCoded
	return t
}

func annotatedType(physical parquet.Type, original goarrow.DataType) fieldType {
	if span, ok := original.(*goarrow.DurationType); ok && physical.Kind() == parquet.Int64 {
		return timeType(physical, typed.NewCounter(span.Unit.Multiplier(), ""))
	}
	annotation := physical.LogicalType()
	if annotation == nil {
		return plainType(physical)
	}
	switch logical := annotation.Value.(type) {
	case *format.DateType:
		return timeType(physical, typed.NewCounter(24*time.Hour, time.DateOnly))
	case *format.TimeType:
		return timeType(physical, typed.NewCounter(logical.Unit.Value.Duration(), typed.ClockLayout))
	case *format.TimestampType:
		zone := ""
		if moments, ok := original.(*goarrow.TimestampType); ok && logical.IsAdjustedToUTC {
			zone = cmp.Or(moments.TimeZone, "UTC")
		} else if logical.IsAdjustedToUTC {
			zone = "UTC"
		}
		return timeType(physical, typed.NewMoments(logical.Unit.Value.Duration(), zone))
	case *format.DecimalType:
		return decimalType(physical, int(logical.Scale))
	case *format.IntType:
		return integerType(physical, int(logical.BitWidth), !logical.IsSigned)
	case *format.Float16Type:
		return halfType
	case *format.NullType:
		return fieldType{} // of no type, with no value
	}
	return plainType(physical)
}

func plainType(physical parquet.Type) fieldType {
	switch physical.Kind() {
	case parquet.Boolean:
		return newType(infer.StoredText,
			func(b []byte, v parquet.Value) []byte { return strconv.AppendBool(b, v.Boolean()) },
			func(c *table.Column, v float64) parquet.Value { return parquet.BooleanValue(typed.Number(c, v) != 0) })
	case parquet.Int32, parquet.Int64:
		return integerType(physical, physical.Length(), false)
	case parquet.Int96:
		return julianType
	case parquet.Float:
		return newType(infer.StoredFloat,
			func(b []byte, v parquet.Value) []byte { return scalar.AppendFloat32(b, v.Float()) },
			func(c *table.Column, v float64) parquet.Value { return parquet.FloatValue(float32(typed.Number(c, v))) })
	case parquet.Double:
		return newType(infer.StoredFloat,
			func(b []byte, v parquet.Value) []byte { return scalar.AppendShortest(b, v.Double(), 64) },
			func(c *table.Column, v float64) parquet.Value { return parquet.DoubleValue(typed.Number(c, v)) })
	case parquet.ByteArray:
		return newType(infer.StoredText, appendBytes,
			func(c *table.Column, v float64) parquet.Value { return parquet.ByteArrayValue(c.AppendCell(nil, v)) })
	}
	return newType(infer.StoredText, appendBytes, nil)
}

func appendBytes(b []byte, v parquet.Value) []byte { return typed.AppendBytes(b, v.ByteArray()) }

var halfType = newType(infer.StoredFloat,
	func(b []byte, v parquet.Value) []byte {
		return typed.AppendHalf(b, binary.LittleEndian.Uint16(v.ByteArray()))
	},
	func(c *table.Column, v float64) parquet.Value {
		return parquet.FixedLenByteArrayValue(binary.LittleEndian.AppendUint16(nil, typed.HalfBits(typed.Number(c, v))))
	})

func integerOf(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func integerValue(physical parquet.Type, n int64) parquet.Value {
	if physical.Kind() == parquet.Int32 {
		return parquet.Int32Value(int32(n))
	}
	return parquet.Int64Value(n)
}

func integerType(physical parquet.Type, bits int, unsigned bool) fieldType {
	return newType(infer.StoredInteger,
		func(b []byte, v parquet.Value) []byte {
			switch {
			case !unsigned:
				return strconv.AppendInt(b, integerOf(v), 10)
			case v.Kind() == parquet.Int32:
				return strconv.AppendUint(b, uint64(v.Uint32()), 10)
			}
			return strconv.AppendUint(b, v.Uint64(), 10)
		},
		func(c *table.Column, v float64) parquet.Value {
			return integerValue(physical, typed.Clamp(typed.Integer(c, v), bits, unsigned))
		})
}

func timeType(physical parquet.Type, counter typed.Counter) fieldType {
	t := newType(infer.StoredTime,
		func(b []byte, v parquet.Value) []byte { return counter.AppendText(b, integerOf(v)) },
		func(c *table.Column, v float64) parquet.Value { return integerValue(physical, counter.Count(c, v)) })
	t.declared.Zone = counter.Zone
	return t
}

// julianType is the timestamp of Impala and Spark: nanoseconds, then a Julian day.
var julianType = newType(
	infer.StoredTime,
	func(b []byte, v parquet.Value) []byte {
		n := v.Int96()
		return time.Unix((int64(n[2])-julian1970)*scalar.SecondsInDay, int64(n[1])<<32|int64(n[0])).UTC().AppendFormat(b, typed.MomentLayout)
	},
	func(c *table.Column, v float64) parquet.Value {
		t := c.Time(v)
		midnight := t.Truncate(24 * time.Hour)
		since := t.Sub(midnight)
		return parquet.Int96Value(deprecated.Int96{uint32(since), uint32(since >> 32), uint32(midnight.Unix()/scalar.SecondsInDay + julian1970)})
	},
)

const julian1970 = 2440588

// decimalType is an integer over a power of ten; in bytes, it is big-endian two's complement.
func decimalType(physical parquet.Type, scale int) fieldType {
	if scale < 0 || scale > typed.MaxScale {
		return unread("decimals of too large a scale")
	}
	inBytes := physical.Kind() == parquet.ByteArray || physical.Kind() == parquet.FixedLenByteArray
	wrap := func(bytes int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(8*bytes)) }
	appendText := func(b []byte, v parquet.Value) []byte {
		n := new(big.Int)
		if !inBytes {
			n.SetInt64(integerOf(v))
		} else if digits := v.ByteArray(); n.SetBytes(digits).BitLen() == 8*len(digits) && len(digits) > 0 {
			n.Sub(n, wrap(len(digits)))
		}
		return typed.AppendDecimal(b, n, scale)
	}
	value := func(c *table.Column, v float64) parquet.Value {
		n := typed.Unscaled(typed.Number(c, v), scale)
		if !inBytes {
			return integerValue(physical, n.Int64())
		}
		size := physical.Length()
		if physical.Kind() == parquet.ByteArray {
			size = n.BitLen()/8 + 1
		}
		return physical.Kind().Value(slices.Clip(n.Mod(n, wrap(size)).FillBytes(make([]byte, size))))
	}
	if scale == 0 {
		return newType(infer.StoredInteger, appendText, value)
	}
	return newType(infer.StoredFloat, appendText, value)
}
