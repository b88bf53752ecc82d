package cli

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// A count is a positive whole number, which may be written as 1e8 or 100_000.
type count uint64

func (n *count) UnmarshalText(text []byte) error {
	v, err := strconv.ParseFloat(strings.ReplaceAll(string(text), "_", ""), 64)
	if err != nil || v < 1 || v > 1<<53 || v != math.Trunc(v) {
		return fmt.Errorf("%q is not a whole number from 1 to 2^53", text)
	}
	*n = count(v)
	return nil
}

// int returns the count, cut to a size that is above every limit and fits any int.
func (n count) int() int { return int(min(n, 1<<30)) }
