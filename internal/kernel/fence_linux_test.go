package kernel

import (
	"os"
	"syscall"
	"testing"

	"github.com/ebb-sampler/ebb/internal/raw"
)

// Guard values show stray writes. Here every slice ends at a page that faults, to show stray reads.
func TestNothingReadsPastItsSlices(t *testing.T) {
	page := os.Getpagesize()
	size := max(page, 1<<16)
	memory, err := syscall.Mmap(-1, 0, size+page, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = syscall.Munmap(memory) }()
	if err := syscall.Mprotect(memory[size:], syscall.PROT_NONE); err != nil {
		t.Fatal(err)
	}
	onEveryPath(t, func(*testing.T) {
		a := newArena(1)
		a.place = func(n int) []float32 { return raw.Numbers[float32](memory[size-4*n : size]) }
		for _, c := range goldens {
			for n := range 100 {
				c.run(a, n)
			}
		}
	})
}
