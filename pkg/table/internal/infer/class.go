package infer

import (
	"hash/fnv"
	"math"
	"strconv"
	"strings"

	"github.com/ebb-sampler/ebb/pkg/table/internal/scalar"
)

// classOf returns a number that equal cells of an identifier share. It is a hash,
// so it needs no memory of the cells. A collision makes one subject of two, which
// errs on the side of caution. Up to three digits at the cell's end are added as
// a number, so that keys which were issued in a run can be told from their classes.
func classOf(cell string) int32 {
	cell = strings.ToLower(cleanText(cell))
	switch cell {
	case "0", "-1", "-", "none", "unknown", "guest", "anonymous", "missing":
		return scalar.NoClass
	}
	stem := cell[:max(len(strings.TrimRight(cell, "0123456789")), len(cell)-3)]
	var serial uint64
	for _, digit := range cell[len(stem):] {
		serial = 10*serial + uint64(digit-'0')
	}
	h := fnv.New64a()
	h.Write([]byte{byte(len(cell) - len(stem))})
	h.Write([]byte(stem))
	h.Write(make([]byte, 8)) // or near stems would have near hashes, and their runs would overlap
	return int32((h.Sum64()>>1 + serial) % (math.MaxInt32 - 1))
}

// unkept stands in a column's cells for a word that there was no room for. It
// turns a class into a negative number, and that back into the class.
func unkept(class int32) int32 { return -2 - class }

// classes returns the class of each cell of a column of words. Unless the words
// are known to be keys, one that fills many cells is a stock phrase, and has no class.
func (w *words) classes(cells []int32, isBlank func(word) bool, keys bool) []int32 {
	filled := len(cells)
	for _, seen := range w.all {
		if isBlank(seen) {
			filled -= seen.count
		}
	}
	ofWord := make([]int32, len(w.all))
	for i, seen := range w.all {
		ofWord[i] = classOf(seen.text)
		if isBlank(seen) || !keys && 10*seen.count > filled {
			ofWord[i] = scalar.NoClass
		}
	}
	classes := make([]int32, len(cells))
	for row, i := range cells {
		if classes[row] = unkept(i); i >= 0 {
			classes[row] = ofWord[i]
		}
	}
	return classes
}

// numberClasses returns the class of each cell of a column of whole numbers.
func (b *builder) numberClasses() []int32 {
	classes := make([]int32, b.rows)
	for i := range classes {
		if v := b.cells.At(i); scalar.IsBlank(v) {
			classes[i] = scalar.NoClass
		} else {
			classes[i] = classOf(strconv.FormatInt(int64(v), 10))
		}
	}
	return classes
}
