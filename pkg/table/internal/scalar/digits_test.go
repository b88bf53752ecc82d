package scalar

import (
	"bytes"
	"math"
	"testing"
)

func TestFloat32AgreesWithStrconv(t *testing.T) {
	for bits := math.Float32bits(1e-4); bits < math.Float32bits(1e7); bits += 1024 { // powers of two included
		for _, v := range []float32{math.Float32frombits(bits), -math.Float32frombits(bits + bits>>10%1024)} {
			if got, want := AppendFloat32(nil, v), AppendShortest(nil, float64(v), 32); !bytes.Equal(got, want) {
				t.Fatalf("got %s, want %s", got, want)
			}
		}
	}
}
