package madeup

import (
	"math/bits"

	"github.com/ebb-sampler/ebb/internal/splitmix"
)

// cellLimit is the number of whole numbers that a float64 cell can count.
const cellLimit = 1 << 53

// A tier is a run of value numbers. Each tier is ten times as long as the one
// before it, so a value in it needs one more digit, letter or word.
type tier struct {
	extra       int // tiers before this one
	start, size uint64
}

// tierOf returns the tier of number i, which is below limit.
func tierOf(i, firstSize, limit uint64) tier {
	t := tier{size: firstSize}
	for i-t.start >= t.size {
		t = tier{t.extra + 1, t.start + t.size, 10 * t.size}
	}
	t.size = min(t.size, limit-t.start)
	return t
}

// shuffle returns the number that a keyed permutation of each tier puts at i. It
// is a Feistel network with cycle walking (Black and Rogaway 2002).
func shuffle(i, firstSize, limit, key uint64) uint64 {
	const rounds = 6
	i %= limit
	t := tierOf(i, firstSize, limit)
	width := max(bits.Len64(t.size-1), 2)
	for x := i - t.start; ; {
		low, high := width/2, width-width/2
		for round := range uint64(rounds) {
			right := x & (1<<low - 1)
			x = right<<high | (x>>low^splitmix.Next(key+round<<56+right))&(1<<high-1)
			low, high = high, low
		}
		if x < t.size {
			return t.start + x
		}
	}
}

// choices turns a number into a series of choices. Each is a digit of the number,
// shifted by a hash of the digits before it. So the choices look random, go on
// when the digits run out, and differ for any two numbers that they can count.
type choices struct{ rest, hash uint64 }

// choose returns the choices of value number i within its tier, and how many more
// of them the tier calls for.
func choose(i, firstSize uint64) (c choices, extra int) {
	t := tierOf(i, firstSize, cellLimit)
	return choices{rest: i - t.start, hash: splitmix.Next(uint64(t.extra))}, t.extra
}

// next returns one of n choices.
func (c *choices) next(n int) int {
	radix, digit := uint64(n), uint64(0)
	if c.rest > 0 {
		c.rest, digit = c.rest/radix, c.rest%radix
	}
	choice, _ := bits.Mul64(c.hash, radix)
	c.hash = splitmix.Next(c.hash + digit)
	if choice += digit; choice >= radix {
		choice -= radix
	}
	return int(choice)
}

func (c *choices) among(words []string) string { return words[c.next(len(words))] }

func (c *choices) appendDigits(b []byte, n int) []byte {
	for range n {
		b = append(b, '0'+byte(c.next(10)))
	}
	return b
}

// times returns a product, or cellLimit if that is less.
func times(size uint64, n int) uint64 { return min(size*uint64(n), cellLimit) }

// appendPadded appends the last n digits of v.
func appendPadded(b []byte, v uint64, n int) []byte {
	b = append(b, make([]byte, n)...)
	for k := len(b) - 1; k >= len(b)-n; k-- {
		b[k], v = '0'+byte(v%10), v/10
	}
	return b
}

func powerOfTen(n int) uint64 {
	power := uint64(1)
	for range n {
		power *= 10
	}
	return power
}
