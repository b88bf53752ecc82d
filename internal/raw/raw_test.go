package raw

import (
	"encoding/binary"
	"slices"
	"testing"
)

func TestBytesAreLittleEndianAtEveryAlignment(t *testing.T) {
	want := []float64{1, -2.5, 1e300}
	encoded, _ := binary.Append(nil, binary.LittleEndian, want)
	if !slices.Equal(Bytes(want), encoded) {
		t.Fatalf("Bytes = %x, want %x", Bytes(want), encoded)
	}
	for offset := range 8 {
		shifted := append(make([]byte, offset, 64), encoded...)[offset:]
		if got := Numbers[float64](shifted); !slices.Equal(got, want) {
			t.Errorf("at offset %d: %v, want %v", offset, got, want)
		}
	}
}
