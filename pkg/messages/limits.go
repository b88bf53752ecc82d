package messages

import (
	"cmp"
	"fmt"
	"strings"
)

// Limits on what a cluster accepts. Each is refused at submission.
const (
	maxDim      = 1 << 20 // values in a row
	maxRow      = 1 << 53 // row numbers stay below it, so a float64 holds them
	maxBlobSize = 2 << 30 // bytes in a model, or in a job's input rows

	maxText  = 2000    // bytes in a name or a cause
	maxSlots = 1 << 16 // slots in a worker
)

// Clip shortens text to what a record or reply may hold.
func Clip(text string) string {
	if len(text) <= maxText {
		return text
	}
	return strings.ToValidUTF8(text[:maxText-len("…")], "") + "…"
}

func within[T cmp.Ordered](what string, value, low, high T) error {
	if low <= value && value <= high {
		return nil
	}
	return fmt.Errorf("%s is %v; the limits are %v and %v", what, value, low, high)
}

// spelt reports whether text has so many characters, all of one ASCII alphabet.
func spelt(text string, length int, alphabet string) bool {
	return len(text) == length && strings.TrimLeft(text, alphabet) == ""
}
