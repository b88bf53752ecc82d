package typed

import (
	"math"
	"strconv"
	"testing"
)

func TestEveryHalfComesBackThroughItsText(t *testing.T) {
	for n := range 1 << 16 {
		bits := uint16(n)
		if v := halfValue(bits); math.IsNaN(v) || math.IsInf(v, 0) {
			continue
		}
		text := string(AppendHalf(nil, bits))
		if v, _ := strconv.ParseFloat(text, 64); HalfBits(v) != bits {
			t.Fatalf("%#x is spelled %s", bits, text)
		}
	}
	for bits, want := range map[uint16]string{0x3c00: "1", 0xc000: "-2", 0x2e66: "0.1", 0x7bff: "65504", 0x0001: "0.00000006", 0x7e00: "NaN"} {
		if got := string(AppendHalf(nil, bits)); got != want {
			t.Errorf("%#x is %s, not %s", bits, got, want)
		}
	}
}

func TestClampKeepsToTheType(t *testing.T) {
	if Clamp(300, 8, true) != 255 || Clamp(-300, 8, false) != -128 || Clamp(-1, 64, true) != 0 || Clamp(1<<62, 64, true) != 1<<62 {
		t.Error("an integer left its range, or moved within it")
	}
}
