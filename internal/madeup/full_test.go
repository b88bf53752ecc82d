//go:build full

package madeup

import (
	"hash/maphash"
	"slices"
	"testing"
)

// Each of these looks runs out of its first values well before the last row.
func TestFullTenMillionRowsRepeatNoValue(t *testing.T) {
	hashes, seed := make([]uint64, 1e7), maphash.MakeSeed()
	for _, look := range []Look{
		{Style: Key, Shape: "E%####"}, {Style: Email}, {Style: Name, Shape: "fg", Locale: "ja"},
		{Style: Phone, Shape: "+1", Locale: northAmerica}, {Style: IP, Shape: "4"},
	} {
		cells, text := Cells([]Column{{"x", look}}, 0, 1), []byte(nil)
		for row := range hashes {
			text = look.Append(text[:0], cells(uint64(row)))
			hashes[row] = maphash.Bytes(seed, text)
		}
		slices.Sort(hashes)
		if n := len(slices.Compact(hashes)); n != len(hashes) {
			t.Errorf("%+v: %d rows repeat another", look, len(hashes)-n)
		}
	}
}
