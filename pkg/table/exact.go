package table

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"
)

// Exact is what a [Frame] does not keep of the cells that were read, and related
// tables need. A source fills it in if [ReadOptions] points to one.
type Exact struct {
	// MaxVerbatim is the most rows for which Verbatim is wanted.
	MaxVerbatim int

	// Names are those of the columns. They are also set if there are no rows.
	Names []string
	// Hashes has the [Hash] of each cell, by column and then by row, and 0 for a blank.
	Hashes [][]uint64
	// Verbatim is the frame with every cell kept: no column is an identifier. It is nil
	// if there are too many rows, or a text is too long to be a level.
	Verbatim *Frame
}

// Hash returns a number that stands for a text, and is never 0. A whole number
// has one hash, with or without zeros after its point: that of [HashWhole].
func Hash(text string) uint64 {
	digits, zeros, _ := strings.Cut(text, ".")
	if first := strings.TrimPrefix(digits, "-"); digits == "0" || first != "" && first[0]-'1' < 9 && len(first) < 20 {
		if n, err := strconv.ParseInt(digits, 10, 64); err == nil && strings.Trim(zeros, "0") == "" && !strings.HasSuffix(text, ".") {
			return HashWhole(n)
		}
	}
	return max(1, xxhash.Sum64String(text))
}

// The hash of a whole number is a bijection, so that [WholeOf] can undo it.
const spread, gather = 0x9e3779b97f4a7c15, 0xf1de83e19937733d // whose product is 1

// HashWhole returns the hash of a whole number.
func HashWhole(n int64) uint64 {
	h := (uint64(n) ^ 1<<63) * spread
	h = (h ^ h>>32) * spread
	return max(1, h^h>>32)
}

// WholeOf returns the number with a hash, if it is below 2^40 in size. One text in
// eight million has the hash of such a number.
func WholeOf(hash uint64) (n int64, ok bool) {
	h := (hash ^ hash>>32) * gather
	n = int64((h^h>>32)*gather ^ 1<<63)
	return n, n > -1<<40 && n < 1<<40
}

// Hash returns that of a cell, and 0 for a blank. A number or a date is hashed in one
// spelling, so that it agrees with the same value in any other column.
func (c *Column) Hash(v float64) uint64 {
	switch {
	case math.IsNaN(v):
		return 0
	case c.Kind == Date && strings.Trim(c.Layout, "0123456789") != "": // 20240131 may be a number elsewhere
		return Hash(strings.TrimSuffix(c.Time(v).UTC().Format(time.DateTime+".999999"), " 00:00:00"))
	case c.Kind == Duration:
		return Hash(strconv.FormatFloat(v, 'f', -1, 64) + "s")
	case c.Kind != Real && c.Kind != Integer:
		return Hash(c.Format(v))
	case v == math.Trunc(v) && math.Abs(v) < 1<<63:
		return HashWhole(int64(v))
	}
	return Hash(strconv.FormatFloat(v, 'f', -1, 64))
}
