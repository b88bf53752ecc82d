package infer

import (
	"hash/fnv"
	"strconv"
	"strings"

	"github.com/ebb-sampler/ebb/pkg/table/internal/scalar"
)

// classOf returns a number that equal cells of an identifier share. It is a hash, so it needs
// no memory of the cells. It has 52 bits, which a float64 holds: a million keys collide in one
// table of 9,000. Up to three digits at the cell's end are added as a number, so that keys
// which were issued in a run can be told from their classes.
func classOf(cell string) int64 {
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
	return int64(h.Sum64()>>12 + serial)
}

// unkept stands in a column's cells for a word that there was no room for.
const unkept = -1

// classes returns the class of each cell of a column of words. Unless the words
// are known to be keys, one that fills many cells is a stock phrase, and has no class.
func (w *words) classes(cells []int32, isBlank func(word) bool, keys bool) []int64 {
	filled := len(cells)
	for _, seen := range w.all {
		if isBlank(seen) {
			filled -= seen.count
		}
	}
	ofWord := make([]int64, len(w.all))
	for i, seen := range w.all {
		ofWord[i] = classOf(seen.text)
		if isBlank(seen) || !keys && 10*seen.count > filled {
			ofWord[i] = scalar.NoClass
		}
	}
	classes, others := make([]int64, len(cells)), w.unkept
	for row, i := range cells {
		if i == unkept {
			classes[row], others = others[0], others[1:]
		} else {
			classes[row] = ofWord[i]
		}
	}
	return classes
}

// numberClasses returns the class of each cell of a column of whole numbers.
func (b *builder) numberClasses() []int64 {
	classes := make([]int64, b.rows)
	for i := range classes {
		if v := b.cells.At(i); scalar.IsBlank(v) {
			classes[i] = scalar.NoClass
		} else {
			classes[i] = classOf(strconv.FormatInt(int64(v), 10))
		}
	}
	return classes
}
