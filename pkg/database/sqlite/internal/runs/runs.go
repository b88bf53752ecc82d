// Package runs sorts more rows of whole numbers than fit in memory.
//
// Each batch is sorted and written to a file as a run, and the runs are merged at the end.
package runs

import (
	"encoding/binary"
	"math"
	"math/bits"
	"os"
	"slices"
)

// Null stands for a blank, which sorts first.
const Null = math.MinInt64

// A Store holds the runs of several sorters in one file.
type Store struct {
	file *os.File
	size int64

	order, spare []int32
	buffer       []byte
}

// NewStore returns a store that writes to an empty file.
func NewStore(file *os.File) *Store { return &Store{file: file} }

// A Sorter sorts rows of one width.
type Sorter struct {
	store *Store
	width int
	runs  []extent
}

type extent struct{ start, end int64 }

// NewSorter returns a sorter of no rows yet.
func (s *Store) NewSorter(width int) *Sorter { return &Sorter{store: s, width: width} }

// Add adds some rows, which are given by column.
func (s *Sorter) Add(columns [][]int64) error {
	st, rows := s.store, len(columns[0])
	if rows == 0 {
		return nil
	}
	st.order, st.spare = slices.Grow(st.order[:0], rows)[:rows], slices.Grow(st.spare[:0], rows)[:rows]
	for i := range st.order {
		st.order[i] = int32(i)
	}
	for _, column := range slices.Backward(columns) {
		st.sortBy(column)
	}
	b, last := st.buffer[:0], make([]int64, s.width)
	for _, i := range st.order {
		for j, column := range columns {
			b, last[j] = binary.AppendVarint(b, column[i]-last[j]), column[i]
		}
	}
	s.runs = append(s.runs, extent{st.size, st.size + int64(len(b))})
	_, err := st.file.WriteAt(b, st.size)
	st.buffer, st.size = b, st.size+int64(len(b))
	return err
}

// sortBy puts the rows in the order of a column, and keeps that of equal ones. It is a radix sort.
func (s *Store) sortBy(column []int64) {
	const widestDigit = 11 // bits
	sorted, least, most, before := true, int64(math.MaxInt64), int64(Null), int64(Null)
	for _, i := range s.order {
		v := column[i]
		if sorted, before, most = sorted && before <= v, v, max(most, v); v != Null {
			least = min(least, v)
		}
	}
	if sorted {
		return
	}
	floor := least - 1 // which stands for Null
	length := bits.Len64(uint64(most - floor))
	passes := (length + widestDigit - 1) / widestDigit
	step := (length + passes - 1) / passes
	for shift := 0; shift < length; shift += step {
		digit := func(v int64) uint64 { return uint64(max(v, floor)-floor) >> shift & (1<<step - 1) % (1 << widestDigit) }
		var starts [1 << widestDigit]int32
		for _, v := range column {
			starts[digit(v)]++
		}
		var sum int32
		for d, count := range starts[:1<<step] {
			starts[d], sum = sum, sum+count
		}
		for _, i := range s.order {
			d := digit(column[i])
			s.spare[starts[d]] = i
			starts[d]++
		}
		s.order, s.spare = s.spare, s.order
	}
}
