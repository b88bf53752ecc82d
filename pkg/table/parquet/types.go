package parquet

import (
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/internal/infer"
	"github.com/ebb-sampler/ebb/pkg/table/internal/scalar"
)

// A fieldType moves the values of one Parquet column to text and back.
type fieldType struct {
	stored     infer.Storage
	appendText func([]byte, parquet.Value) []byte
	// value stores a cell of a column. It is nil where a blank cannot be filled.
	value func(c *table.Column, v float64) parquet.Value
}

func typeOfField(field parquet.Field) fieldType {
	if !field.Leaf() || field.Repeated() {
		return fieldType{stored: infer.StoredOther}
	}
	physical, unsigned := field.Type(), false
	if annotation := physical.LogicalType(); annotation != nil {
		switch logical := annotation.Value.(type) {
		case *format.DateType:
			return timeType(physical, 24*time.Hour, time.DateOnly)
		case *format.TimeType:
			return timeType(physical, logical.Unit.Value.Duration(), "15:04:05.999999999")
		case *format.TimestampType:
			layout := "2006-01-02 15:04:05.999999999"
			if logical.IsAdjustedToUTC {
				layout += "Z07:00"
			}
			return timeType(physical, logical.Unit.Value.Duration(), layout)
		case *format.DecimalType:
			return decimalType(physical, int(logical.Scale))
		case *format.IntType:
			unsigned = !logical.IsSigned
		case *format.Float16Type:
			return fieldType{stored: infer.StoredOther}
		}
	}
	switch physical.Kind() {
	case parquet.Boolean:
		return fieldType{
			infer.StoredText,
			func(b []byte, v parquet.Value) []byte { return strconv.AppendBool(b, v.Boolean()) },
			func(c *table.Column, v float64) parquet.Value {
				return parquet.BooleanValue(number(c, v) != 0)
			},
		}
	case parquet.Int32, parquet.Int64:
		return integerType(physical, unsigned)
	case parquet.Int96:
		return julianType
	case parquet.Float:
		return fieldType{
			infer.StoredFloat,
			func(b []byte, v parquet.Value) []byte { return scalar.AppendFloat32(b, v.Float()) },
			func(c *table.Column, v float64) parquet.Value { return parquet.FloatValue(float32(number(c, v))) },
		}
	case parquet.Double:
		return fieldType{
			infer.StoredFloat,
			func(b []byte, v parquet.Value) []byte { return scalar.AppendShortest(b, v.Double(), 64) },
			func(c *table.Column, v float64) parquet.Value { return parquet.DoubleValue(number(c, v)) },
		}
	case parquet.ByteArray:
		return fieldType{infer.StoredText, appendBytes, func(c *table.Column, v float64) parquet.Value { return parquet.ByteArrayValue(c.AppendCell(nil, v)) }}
	default:
		return fieldType{infer.StoredText, appendBytes, nil}
	}
}

// number returns what a cell stands for, where numbers or booleans were read as levels.
func number(c *table.Column, v float64) float64 {
	if !c.HasLevels() {
		return v
	}
	if _, truth, ok := scalar.BooleanPair(c.Format(v)); ok {
		return float64(truth)
	}
	v, _ = strconv.ParseFloat(c.Format(v), 64)
	return v
}

// appendBytes spells what is not text, such as a UUID, in hexadecimal.
func appendBytes(b []byte, v parquet.Value) []byte {
	if !utf8.Valid(v.ByteArray()) {
		return hex.AppendEncode(b, v.ByteArray())
	}
	return append(b, v.ByteArray()...)
}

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

func integerType(physical parquet.Type, unsigned bool) fieldType {
	return fieldType{
		infer.StoredInteger,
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
			n, err := strconv.ParseInt(c.Format(v), 10, 64) // exact for a long code
			if err != nil {
				n = int64(math.Round(number(c, v)))
			}
			return integerValue(physical, n)
		},
	}
}

// timeType counts units since 1970, or since midnight.
func timeType(physical parquet.Type, unit time.Duration, layout string) fieldType {
	perSecond, secondsEach := max(1, int64(time.Second/unit)), max(1, int64(unit/time.Second))
	return fieldType{
		infer.StoredTime,
		func(b []byte, v parquet.Value) []byte {
			n := integerOf(v)
			return time.Unix(n/perSecond*secondsEach, n%perSecond*int64(unit)).UTC().AppendFormat(b, layout)
		},
		func(c *table.Column, v float64) parquet.Value {
			t := c.Time(v)
			return integerValue(physical, t.Unix()/secondsEach*perSecond+int64(t.Nanosecond())/int64(unit))
		},
	}
}

// julianType is the timestamp of Impala and Spark: nanoseconds, then a Julian day.
var julianType = fieldType{
	infer.StoredTime,
	func(b []byte, v parquet.Value) []byte {
		n := v.Int96()
		return time.Unix((int64(n[2])-julian1970)*scalar.SecondsInDay, int64(n[1])<<32|int64(n[0])).UTC().AppendFormat(b, "2006-01-02 15:04:05.999999999")
	},
	func(c *table.Column, v float64) parquet.Value {
		t := c.Time(v)
		midnight := t.Truncate(24 * time.Hour)
		since := t.Sub(midnight)
		return parquet.Int96Value(deprecated.Int96{uint32(since), uint32(since >> 32), uint32(midnight.Unix()/scalar.SecondsInDay + julian1970)})
	},
}

const julian1970 = 2440588

// decimalType is an integer over a power of ten; in bytes, it is big-endian two's complement.
func decimalType(physical parquet.Type, scale int) fieldType {
	const maxScale = 100 // writers stop at 76
	if scale < 0 || scale > maxScale {
		return fieldType{stored: infer.StoredOther}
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
		if scale == 0 {
			return n.Append(b, 10)
		}
		if n.Sign() < 0 {
			b = append(b, '-')
		}
		digits := fmt.Sprintf("%0*d", scale+1, n.Abs(n))
		return append(b, digits[:len(digits)-scale]+"."+digits[len(digits)-scale:]...)
	}
	value := func(c *table.Column, v float64) parquet.Value {
		text := strconv.FormatFloat(number(c, v), 'f', -1, 64)
		exact, _ := new(big.Rat).SetString(text)
		n, _ := new(big.Int).SetString(strings.Replace(exact.FloatString(scale), ".", "", 1), 10)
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
		return fieldType{infer.StoredInteger, appendText, value}
	}
	return fieldType{infer.StoredFloat, appendText, value}
}
