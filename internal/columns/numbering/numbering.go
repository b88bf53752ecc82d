// Package numbering numbers the distinct values of a column, faster than a map would.
// Finding subjects and rules does little else.
package numbering

import (
	"math"
	"math/bits"
	"slices"
)

// An Index numbers keys from 0, in the order in which they come. The zero value is empty.
type Index struct {
	keys  []uint64 // by number
	slots []int32  // a hash table with linear probing, of numbers plus 1
	shift int
}

// Len returns the number of distinct keys so far.
func (x *Index) Len() int { return len(x.keys) }

// Number returns the number of a key. That of a new key is the length before the call.
func (x *Index) Number(key uint64) int32 {
	if 2*len(x.keys) >= len(x.slots) {
		x.grow()
	}
	slot := x.find(key)
	if *slot == 0 {
		x.keys = append(x.keys, key)
		*slot = int32(len(x.keys))
	}
	return *slot - 1
}

// Lookup returns the number of a key, if it has one.
func (x *Index) Lookup(key uint64) (number int32, ok bool) {
	if len(x.keys) > 0 {
		number = *x.find(key)
	}
	return number - 1, number > 0
}

// Members returns the places at which each number occurs.
func Members(numbers []int32) [][]int32 {
	sizes := make([]int32, slices.Max(numbers)+1)
	for _, number := range numbers {
		sizes[number]++
	}
	all, block := make([][]int32, len(sizes)), make([]int32, len(numbers))
	for number, n := range sizes {
		all[number], block = block[:0:n], block[n:]
	}
	for i, number := range numbers {
		all[number] = append(all[number], int32(i))
	}
	return all
}

// Key returns a key for a cell. It is the same for 0 and −0, and for all blanks.
func Key(v float64) uint64 {
	if math.IsNaN(v) {
		return math.MaxUint64
	}
	return math.Float64bits(v + 0)
}

// find returns the slot of a key, or the empty one where it would go.
func (x *Index) find(key uint64) *int32 {
	const golden = 0x9e3779b97f4a7c15
	hash := (key ^ key>>32) * golden
	for at := int((hash ^ hash>>32) * golden >> x.shift); ; at = (at + 1) & (len(x.slots) - 1) {
		if slot := &x.slots[at]; *slot == 0 || x.keys[*slot-1] == key {
			return slot
		}
	}
}

func (x *Index) grow() {
	size := max(64, 4*len(x.slots))
	x.slots, x.shift = make([]int32, size), 65-bits.Len(uint(size))
	x.keys = append(make([]uint64, 0, size/2), x.keys...)
	for number, key := range x.keys {
		*x.find(key) = int32(number + 1)
	}
}
