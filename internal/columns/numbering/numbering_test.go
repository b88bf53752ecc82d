package numbering

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/ebb-sampler/ebb/internal/property"
)

func TestKeysAreNumberedAsAMapWouldNumberThem(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		var index Index
		want, shift := map[uint64]int32{}, rapid.IntRange(0, 54).Draw(t, "shift")
		for _, key := range rapid.SliceOfN(rapid.Uint64Range(0, 999), 300, 600).Draw(t, "keys") {
			number, seen := want[key]
			if got, ok := index.Lookup(key << shift); ok != seen || ok && got != number {
				t.Fatal(key, got, ok)
			}
			if !seen {
				want[key] = int32(len(want))
			}
			if got := index.Number(key << shift); got != want[key] || index.Len() != len(want) {
				t.Fatal(key, got, want[key])
			}
		}
	})
}

func TestCellsThatAreAlikeHaveOneKey(t *testing.T) {
	if Key(0) != Key(math.Copysign(0, -1)) || Key(math.NaN()) != Key(-math.NaN()) || Key(1) == Key(-1) {
		t.Error("the keys do not tell cells apart as == does")
	}
}
