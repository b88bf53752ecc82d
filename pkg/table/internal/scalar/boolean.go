package scalar

import (
	"slices"
	"strings"
)

// BooleanPair finds the words for false and true that text is one of, in any
// case, and which of them it is. It also takes 0 and 1.
func BooleanPair(text string) (pair []string, v int, ok bool) {
	if text == "0" || text == "1" {
		return []string{"0", "1"}, int(text[0] - '0'), true
	}
	for both := range Booleans { // no word is in two of them
		pair = strings.Split(both, "/")
		if v = slices.Index(pair, strings.ToLower(text)); v >= 0 {
			return pair, v, true
		}
	}
	return nil, 0, false
}
