package quality

import (
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/parallel"
	"github.com/ebb-sampler/ebb/internal/splitmix"
)

// hashRows returns a 64-bit hash of each row of each side.
func hashRows(columns []*column) (hashes [2][]uint64) {
	parallel.Each(2, func(side int) {
		hashes[side] = make([]uint64, columns[0].rows(side))
		for _, c := range columns {
			for i, h := range hashes[side] {
				hashes[side][i] = splitmix.Mix(h + 1 + hashCell(c.at(side, i)))
			}
		}
	})
	return hashes
}

func hashCell(v float64) uint64 {
	if math.IsNaN(v) {
		v = math.Inf(1)
	}
	return splitmix.Mix(math.Float64bits(v + 0)) // −0 is 0
}

// copies returns the share of B's rows whose hash is that of a row of A.
func copies(hashes [2][]uint64) float64 {
	parallel.Each(2, func(side int) {
		hashes[side] = slices.Clone(hashes[side])
		slices.Sort(hashes[side])
	})
	copied := 0
	for _, h := range hashes[1] {
		if _, found := slices.BinarySearch(hashes[0], h); found {
			copied++
		}
	}
	return float64(copied) / float64(len(hashes[1]))
}
