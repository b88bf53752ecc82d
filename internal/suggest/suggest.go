// Package suggest finds what a user may have meant.
package suggest

import (
	"fmt"
	"math"
	"strings"
)

// UnseenLevel returns the error for text that is none of a column's levels. It names the nearest.
func UnseenLevel(name, text string, levels []string) error {
	best, least := "", math.MaxInt
	for _, level := range levels {
		if d := editDistance(text, level); d < least {
			best, least = level, d
		}
	}
	return fmt.Errorf("column %q has no level %.80q: the nearest is %.80q", name, text, best)
}

// editDistance is Levenshtein's, between the starts of two texts in lower case.
func editDistance(a, b string) int {
	const start = 80
	a, b = strings.ToLower(a[:min(len(a), start)]), strings.ToLower(b[:min(len(b), start)])
	var row [3*start + 1]int // lower case turns a stray byte into three
	for j := range len(b) + 1 {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
