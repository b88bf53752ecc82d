package rules

import (
	"encoding/binary"
	"hash/fnv"
	"math"

	"github.com/ebb-sampler/ebb/internal/columns/privacy"
)

// findRepeats marks the rows that were entered twice. In such rows every column seems to decide
// every other. It returns nil where the threshold of subjects discounts them already, and for a
// table with so few columns or values that its rows repeat by nature.
func (f *finder) findRepeats() []bool {
	const fewestColumns, mostCopies = 4, 4
	columns, frame := f.those(hasValues), f.table.Frame
	if f.table.MinSubjects >= privacy.DefaultMinSubjects || len(columns) < fewestColumns {
		return nil
	}
	repeats, seen, hash := make([]bool, frame.Rows), make(map[uint64]bool), fnv.New64a()
	var cells []byte
	for i := range repeats {
		cells = cells[:0]
		for _, j := range columns {
			cells = binary.LittleEndian.AppendUint64(cells, math.Float64bits(frame.At(i, j)))
		}
		hash.Reset()
		hash.Write(cells)
		repeats[i], seen[hash.Sum64()] = seen[hash.Sum64()], true
	}
	if mostCopies*len(seen) < frame.Rows {
		return nil
	}
	return repeats
}
