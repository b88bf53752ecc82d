package madeup

import "strings"

const (
	digits = "0123456789"
	upper  = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	lower  = "abcdefghijklmnopqrstuvwxyz"
)

// slots gives the characters that may fill each slot of a pattern, such as
// CUST-######. Any other character stands for itself, as does one after a backslash.
var slots = [256]string{
	'#': digits, '%': digits[1:], '@': upper, '?': lower,
	'^': digits + upper[:6], '~': digits + lower[:6],
	'&': digits + upper, '!': digits + lower, '*': digits + upper + lower,
	'<': "89AB", '>': "89ab", // a UUID's variant
}

// literal returns the pattern of a text.
func literal(text string) string {
	var pattern strings.Builder
	for _, c := range []byte(text) {
		if slots[c] != "" || c == '\\' {
			pattern.WriteByte('\\')
		}
		pattern.WriteByte(c)
	}
	return pattern.String()
}

// measure returns how many values a pattern has, and where its last slot ends.
func measure(pattern string) (size uint64, end int) {
	size, end = 1, len(pattern)
	for k := 0; k < len(pattern); k++ {
		if n := len(slots[pattern[k]]); n > 0 {
			size, end = times(size, n), k+1
		} else if pattern[k] == '\\' {
			k++
		}
	}
	return size, end
}

func (c *choices) fill(b []byte, pattern string) []byte {
	for k := 0; k < len(pattern); k++ {
		if set := slots[pattern[k]]; set != "" {
			b = append(b, set[c.next(len(set))])
			continue
		}
		if pattern[k] == '\\' && k+1 < len(pattern) {
			k++
		}
		b = append(b, pattern[k])
	}
	return b
}

// appendPattern appends value number i of a pattern. When the pattern has no more,
// digits follow its last slot.
func appendPattern(b []byte, pattern string, i uint64) []byte {
	size, end := measure(pattern)
	c, extra := choose(i, size)
	return c.fill(c.appendDigits(c.fill(b, pattern[:end]), extra), pattern[end:])
}

// patterned is the part of a maker whose shapes are patterns.
type patterned struct{}

func (patterned) size(l Look) uint64 {
	size, _ := measure(l.Shape)
	return size
}

func (patterned) spell(b []byte, l Look, i uint64) []byte { return appendPattern(b, l.Shape, i) }

// appendLaidOut appends characters in the places of a layout's # signs. Those that
// are left over go at the end.
func appendLaidOut(b []byte, layout string, characters []byte) []byte {
	for k := 0; k < len(layout) && len(characters) > 0; k++ {
		if layout[k] == '#' {
			b, characters = append(b, characters[0]), characters[1:]
		} else {
			b = append(b, layout[k])
		}
	}
	return append(b, characters...)
}

// layoutOf returns a value with # for each digit.
func layoutOf(value string) string {
	return strings.Map(func(r rune) rune {
		if r >= '0' && r <= '9' {
			return '#'
		}
		return r
	}, value)
}

func digitsOf(value string) string {
	return strings.Map(func(r rune) rune {
		if r >= '0' && r <= '9' {
			return r
		}
		return -1
	}, value)
}
