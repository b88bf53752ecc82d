package tabular

import "math/bits"

// A tally counts keys, several times faster than a map would.
type tally struct {
	keys   []int64
	counts []int32
	slots  []int32 // of each key that was added
}

func newTally(keys int) *tally {
	size := 4 << bits.Len(uint(keys)-1)
	return &tally{keys: make([]int64, size), counts: make([]int32, size)}
}

func (t *tally) reset() {
	clear(t.counts)
	t.slots = t.slots[:0]
}

func (t *tally) add(key int64) {
	last := len(t.keys) - 1
	slot := int(uint64(key)*0x9e3779b97f4a7c15>>40) & last
	for t.counts[slot] > 0 && t.keys[slot] != key {
		slot = (slot + 1) & last
	}
	t.keys[slot] = key
	t.counts[slot]++
	t.slots = append(t.slots, int32(slot))
}
