package madeup

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ebb-sampler/ebb/internal/lazy"
)

// A key is a serial number or a code, in the pattern of the real ones.
type key struct{ patterned }

func (key) describe(c *column) Look {
	const (
		sparseness = 10 // a pattern has at least so many values for each real one
		longest    = 18 // digits that an int64 always holds
	)
	pattern := cmp.Or(patternOf(c.values), "%#######")
	if c.numeric {
		length := len(c.commonest(func(v string) string { return layoutOf(digitsOf(v)) }))
		pattern = "%" + strings.Repeat("#", min(cmp.Or(length, 8), longest)-1)
	}
	// Keys such as 1 to N fill their pattern, and would all come back.
	for size, end := measure(pattern); size < times(uint64(c.distinct), sparseness); size, end = measure(pattern) {
		pattern = pattern[:end] + "#" + pattern[end:]
	}
	return Look{Shape: pattern}
}

// A postcode keeps its pattern, and repeats when that has no more values.
type postcode struct{ patterned }

func (postcode) describe(c *column) Look { return Look{Shape: cmp.Or(patternOf(c.values), "%####")} }

func (p postcode) spell(b []byte, l Look, i uint64) []byte {
	return appendPattern(b, l.Shape, i%p.size(l))
}

var (
	leadingLetters = lazy.Regexp(`^[A-Za-z]*`)
	alphanumeric   = lazy.Regexp(`[A-Za-z\d]`)
	run            = lazy.Regexp(`[A-Za-z\d]+|[^A-Za-z\d]+`)
)

// patternOf returns the commonest pattern among values, or "" if too few share one.
func patternOf(values []string) string {
	const mostLetters = 12 // that are kept as they are: more would be a name or a path
	if _, family := largestGroup(values, leadingLetters().FindString); 5*len(family) >= len(values) {
		values = family
	}
	outline, values := largestGroup(values, func(v string) string { return alphanumeric().ReplaceAllString(v, "x") })
	if len(outline) > maxShape/2-20 || !strings.Contains(outline, "x") {
		return ""
	}
	var pattern strings.Builder
	letters := 0
	for _, at := range run().FindAllStringIndex(outline, -1) {
		part := make([]string, len(values))
		for i, v := range values {
			part[i] = v[at[0]:at[1]]
		}
		if outline[at[0]] != 'x' {
			pattern.WriteString(literal(part[0]))
			continue
		}
		if same := usual(part, func(v string) string { return v }); len(same) <= 4 && same != "" && same == digitsOf(same) {
			pattern.WriteString(same) // such as a year
			continue
		}
		for k := range len(part[0]) {
			same := usual(part, func(v string) string { return v[k : k+1] })
			if same != "" && same > "9" && letters < mostLetters {
				letters++
				pattern.WriteString(same)
			} else {
				pattern.WriteByte(slotAt(part, k))
			}
		}
	}
	if size, _ := measure(pattern.String()); size == 1 {
		return ""
	}
	return pattern.String()
}

// slotAt returns the narrowest slot that suits place k of values of one length.
// Where letters and digits mix, the whole values decide.
func slotAt(values []string, k int) byte {
	fits := func(slot byte, from, to int) bool {
		return nearlyAll(values, func(v string) bool { return strings.Trim(v[from:to], slots[slot]) == "" })
	}
	if fits('#', k, k+1) {
		leads := k == 0 || !fits('#', k-1, k)
		if leads && count(values, func(v string) bool { return v[k] == '0' }) < minShared {
			return '%'
		}
		return '#'
	}
	if at := slices.IndexFunc([]byte("@?"), func(slot byte) bool { return fits(slot, k, k+1) }); at >= 0 {
		return "@?"[at]
	}
	for _, slot := range []byte("^~&!") {
		if fits(slot, k, len(values[0])) {
			return slot
		}
	}
	return '*'
}

// hexSlot returns the slot of hexadecimal digits in the case that a column uses.
func hexSlot(c *column) string {
	if c.isUpper() {
		return "^"
	}
	return "~"
}

// A hash is hexadecimal digits.
type hash struct{ patterned }

func (hash) describe(c *column) Look {
	shape := c.commonest(func(v string) string {
		if parts := hashValue().FindStringSubmatch(v); parts != nil {
			return parts[1] + strings.Repeat("~", len(parts[2]))
		}
		return ""
	})
	return Look{Shape: strings.ReplaceAll(cmp.Or(shape, strings.Repeat("~", 32)), "~", hexSlot(c))}
}

// A uuid is of version 4 (RFC 9562).
type uuid struct{ patterned }

func (uuid) describe(c *column) Look {
	shape := "~~~~~~~~-~~~~-4~~~->~~~-~~~~~~~~~~~~"
	if c.isUpper() {
		shape = strings.NewReplacer("~", "^", ">", "<").Replace(shape)
	}
	if c.shares(func(v string) bool { return v[0] == '{' }) {
		shape = "{" + shape + "}"
	}
	return Look{Shape: shape}
}
