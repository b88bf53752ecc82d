package typed

import (
	"cmp"
	"fmt"
	"math"

	"github.com/ebb-sampler/ebb/internal/raw"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// A Dtype is a type of number in which an array of points is stored.
type Dtype struct {
	Element table.Element // that holds it
	Size    int           // in bytes, as stored
	load    func(*table.Schema, []byte) *table.Frame
}

// Dtypes has each type by NumPy's code for it.
var Dtypes = map[string]Dtype{
	"f2": {table.Float32, 2, loadHalves}, "f4": {table.Float32, 4, loadSame[float32]}, "f8": {table.Float64, 8, loadSame[float64]},
	"i1": {table.Int8, 1, loadSame[int8]}, "b1": {table.Int8, 1, loadSame[int8]}, "u1": {table.Float32, 1, loadAs[uint8, float32]},
	"i2": {table.Float32, 2, loadAs[int16, float32]}, "u2": {table.Float32, 2, loadAs[uint16, float32]},
	"i4": {table.Float64, 4, loadAs[int32, float64]}, "u4": {table.Float64, 4, loadAs[uint32, float64]},
	"i8": {table.Float64, 8, loadAs[int64, float64]}, "u8": {table.Float64, 8, loadAs[uint64, float64]},
}

// Points returns the points in a row-major, little-endian block, which it may keep. Holes allows NaN.
func (d Dtype) Points(s *table.Schema, block []byte, holes bool) (*table.Frame, error) {
	f := d.load(s, block)
	if err := cmp.Or(checkFinite(f.Float32, s.Width(), holes), checkFinite(f.Float64, s.Width(), holes)); err != nil {
		return nil, err
	}
	return f, nil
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

func loadHalves(s *table.Schema, data []byte) *table.Frame {
	f := loadAs[uint16, float32](s, data)
	for k, bits := range f.Float32 {
		f.Float32[k] = float32(halfValue(uint16(bits)))
	}
	return f
}

func checkFinite[T float32 | float64](block []T, width int, holes bool) error {
	for k, element := range block {
		if v := float64(element); math.IsNaN(v) && !holes || math.IsInf(v, 0) {
			return fmt.Errorf("points must be finite, with no blanks, and row %d has %g in column %d", k/width+1, v, k%width+1)
		}
	}
	return nil
}
