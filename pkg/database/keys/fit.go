package keys

import (
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/pkg/table"
)

// A fit is how well a child's values lie among a parent's.
type fit struct {
	covered float64 // the share of its different values that the parent has

	// The rest is of whole numbers, by their rank among the parent's.
	reach  float64 // of the highest
	chance float64 // that an unrelated column, of any scale, ends as near the parent's end
	even   bool    // they are spread over all of the parent's
}

// isPlaceholder reports whether a hash is that of 0 or −1, which often stand for no row.
func isPlaceholder(hash uint64) bool {
	n, whole := table.WholeOf(hash)
	return whole && (n == 0 || n == -1)
}

// measure fills in the fit. It is false if few of the values are the parent's.
func (l *link) measure() bool {
	const glance, enough = 32, 2000
	c, p := l.child, l.parent
	found, tried := 0, 0
	for _, hash := range c.distinct[:min(enough, len(c.distinct))] {
		if p.has(hash) {
			found, tried = found+1, tried+1
		} else if !isPlaceholder(hash) {
			tried++
		}
		if tried == glance && 8*found < tried {
			return false
		}
	}
	if found == 0 {
		return false
	}
	l.covered = float64(found) / float64(tried)
	if p.numbers != nil && c.numbers != nil {
		l.rank()
	}
	return true
}

func (l *link) rank() {
	var ranks []int
	for _, n := range l.child.numbers {
		if rank, found := slices.BinarySearch(l.parent.numbers, n); found {
			ranks = append(ranks, rank)
		}
	}
	if len(ranks) == 0 {
		return
	}
	size, seen := float64(len(l.parent.numbers)), float64(len(ranks))
	highest := float64(ranks[len(ranks)-1])
	l.reach, l.chance = (highest+1)/size, (size-highest)/size
	if l.covered < 0.99 { // a few values beyond the end show that it is not the child's end
		l.chance = 1
	}
	worst := 0.0 // Kolmogorov's distance from an even spread
	for k, rank := range ranks {
		worst = max(worst, math.Abs((float64(rank)+0.5)/size-(float64(k)+0.5)/seen))
	}
	l.even = worst <= 0.1+1/math.Sqrt(seen)*(1-seen/size)
}

// scattered reports whether the parent's numbers have so many gaps that
// unrelated numbers on the same grid would not all have hit them.
func (l *link) scattered() bool {
	const tooUnlikely = 1e-9
	numbers := slices.DeleteFunc(slices.Clone(l.child.numbers), func(n int64) bool { return n <= 0 })
	if len(numbers) < 2 {
		return false
	}
	low, high, step := numbers[0], numbers[len(numbers)-1], int64(0)
	for _, n := range numbers {
		for rest := n - low; rest != 0; {
			step, rest = rest, step%rest
		}
	}
	onGrid := 0
	for _, n := range l.parent.numbers {
		if n >= low && n <= high && (n-low)%step == 0 {
			onGrid++
		}
	}
	density, chance := float64(onGrid)/float64((high-low)/step+1), 1.0
	for k := 0; k < len(numbers) && chance > tooUnlikely; k++ {
		chance *= density
	}
	return density < 0.9*l.covered && chance <= tooUnlikely && l.covered >= 0.99 && l.child.alike < 20/float64(len(numbers))
}

// isTree reports whether following a link within one table ends at a root from nearly every row.
// A root may name itself, but most rows do not.
func (l *link) isTree() bool {
	const onPath, rooted, looping = 1, 2, 3
	rowOf, _ := l.parent.of.rows.Index([]int{l.parent.place})
	state := make([]byte, len(l.child.hashes))
	loops, selves := 0, 0
	var path []int32
	for start := range state {
		end := byte(rooted)
		for row, ok := int32(start), true; ok; {
			if state[row] != 0 {
				if end = state[row]; end == onPath {
					end = looping
				}
				break
			}
			state[row], path = onPath, append(path, row)
			from := row
			if row, ok = rowOf[l.child.hashes[row]]; ok && row == from {
				selves, ok = selves+1, false
			}
		}
		for _, row := range path {
			if state[row] = end; end == looping {
				loops++
			}
		}
		path = path[:0]
	}
	return (l.hint >= akin || loops == 0) && 2*selves < l.child.filled && (loops < len(state) || l.hint >= inPart)
}

// looksBack reports whether each row names one with a lower number, and some name none.
func (l *link) looksBack() bool {
	roots := 0
	for i, hash := range l.child.hashes {
		above, _ := table.WholeOf(hash)
		own, _ := table.WholeOf(l.parent.hashes[i])
		if !l.parent.has(hash) {
			roots++
		} else if above >= own {
			return false
		}
	}
	return roots > 0
}
