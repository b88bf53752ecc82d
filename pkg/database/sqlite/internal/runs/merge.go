package runs

import (
	"encoding/binary"
	"io"
	"os"
	"slices"
)

// A cursor is at one row of a run.
type cursor struct {
	extent // that is not yet in the buffer
	row    []int64
	unread []byte
	buffer []byte
}

// next moves to the next row, and returns io.EOF if there is none.
func (c *cursor) next(file *os.File) error {
	if len(c.unread) < len(c.row)*binary.MaxVarintLen64 && c.start < c.end {
		kept := copy(c.buffer, c.unread)
		n, err := file.ReadAt(c.buffer[kept:min(int64(len(c.buffer)), int64(kept)+c.end-c.start)], c.start)
		if err != nil {
			return io.ErrUnexpectedEOF
		}
		c.unread, c.start = c.buffer[:kept+n], c.start+int64(n)
	}
	if len(c.unread) == 0 {
		return io.EOF
	}
	for j := range c.row {
		change, n := binary.Varint(c.unread)
		c.row[j], c.unread = c.row[j]+change, c.unread[n:]
	}
	return nil
}

// Merge visits all the rows in their order. A row is valid during the call.
func (s *Sorter) Merge(visit func(row []int64) error) error {
	const allBuffers = 8 << 20 // bytes
	size := min(64<<10, max(allBuffers/max(1, len(s.runs)), 4*s.width*binary.MaxVarintLen64))
	heap := make([]*cursor, len(s.runs))
	for k, run := range s.runs {
		heap[k] = &cursor{extent: run, row: make([]int64, s.width), buffer: make([]byte, size)}
		if err := heap[k].next(s.store.file); err != nil {
			return err
		}
	}
	slices.SortFunc(heap, func(a, b *cursor) int { return slices.Compare(a.row, b.row) })
	for len(heap) > 0 {
		if err := visit(heap[0].row); err != nil {
			return err
		}
		if err := heap[0].next(s.store.file); err == io.EOF { //nolint:errorlint // it is never wrapped
			heap[0], heap = heap[len(heap)-1], heap[:len(heap)-1]
		} else if err != nil {
			return err
		}
		sink(heap)
	}
	return nil
}

// sink moves the top of a heap down to its place.
func sink(heap []*cursor) {
	for i, child := 0, 1; child < len(heap); i, child = child, 2*child+1 {
		if child+1 < len(heap) && less(heap[child+1].row, heap[child].row) {
			child++
		}
		if !less(heap[child].row, heap[i].row) {
			return
		}
		heap[i], heap[child] = heap[child], heap[i]
	}
}

func less(a, b []int64) bool {
	for j, v := range a {
		if v != b[j] {
			return v < b[j]
		}
	}
	return false
}
