package quality

import (
	"math/bits"
	"slices"

	"github.com/ebb-sampler/ebb/internal/columns/privacy"
	"github.com/ebb-sampler/ebb/internal/splitmix"
)

// A census counts the subjects of A who have the cells of each chosen row. It
// is a hash table that holds only those cells, so A is read once and not stored.
type census struct {
	slots   []slot
	present []uint64 // a Bloom filter of one hash, which spares most rows a look at the slots
	asked   [2][]int32
}

type slot struct {
	key      uint64
	count    int16
	shown    bool // by a row of B
	subjects [privacy.DefaultMinSubjects + 1]int32
}

const filterBits = 1 << 19

// A headcount sorts the chosen rows of each side by how many subjects of A have their cells.
type headcount struct {
	rare, novel [2]int // a few have them; none has
	distinct    int    // rare cells among B's
}

// count looks at the cells of a set of traits. A row's own subject does not count.
func (c *census) count(s *study, traits []trait, set []int) (n headcount) {
	if c.slots == nil {
		c.slots, c.present = make([]slot, 1<<bits.Len(uint(3*(len(s.rows[0])+len(s.rows[1]))/2))), make([]uint64, filterBits/64)
	}
	clear(c.slots)
	clear(c.present)
	key := func(side, row int) (h uint64) {
		for _, k := range set {
			h = (h + 1 + uint64(traits[k].cells[side][row])) * 0x9e3779b97f4a7c15
		}
		return splitmix.Mix(h) | 1
	}
	for side, rows := range s.rows {
		c.asked[side] = c.asked[side][:0]
		for k, i := range rows {
			h := key(side, [2]int{i, k}[side])
			at := c.find(h)
			c.slots[at].key, c.asked[side] = h, append(c.asked[side], int32(at))
			c.present[h>>1%filterBits/64] |= 1 << (h >> 1 % 64)
		}
	}
	for i := range s.Sizes[0] {
		if h := key(0, i); c.present[h>>1%filterBits/64]>>(h>>1%64)&1 != 0 {
			c.slots[c.find(h)].add(s.subject(0, i))
		}
	}
	for side, asked := range c.asked {
		for _, at := range asked {
			switch others := c.slots[at].count - int16(1-side); {
			case others == 0:
				n.novel[side]++
			case others < privacy.DefaultMinSubjects:
				n.rare[side]++
				if side == 1 && !c.slots[at].shown {
					c.slots[at].shown, n.distinct = true, n.distinct+1
				}
			}
		}
	}
	return n
}

// find returns the slot of a key, or the empty one where it would go.
func (c *census) find(key uint64) int {
	mask := len(c.slots) - 1
	at := int(key>>34) & mask
	for c.slots[at].key != key && c.slots[at].key != 0 {
		at = (at + 1) & mask
	}
	return at
}

func (t *slot) add(subject int32) {
	if t.key != 0 && int(t.count) < len(t.subjects) && !slices.Contains(t.subjects[:t.count], subject) {
		t.subjects[t.count] = subject
		t.count++
	}
}
