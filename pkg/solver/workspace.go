package solver

import (
	"sync"

	"github.com/ebb-sampler/ebb/internal/kernel"
)

// A workspace is the scratch memory of one call.
type workspace struct {
	memory       []float32
	size, stride int
	terms        [5]kernel.Term
	root         kernel.Packed
	run          run
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// newWorkspace returns room for a number of blocks of size values each.
func newWorkspace(size, blocks int) *workspace {
	w := workspaces.Get().(*workspace)
	// Blocks start on cache lines, and not at the same place in a page.
	w.size, w.stride = size, (size+15)&^15+80
	if len(w.memory) < blocks*w.stride {
		w.memory = make([]float32, blocks*w.stride)
	}
	return w
}

func (w *workspace) block(i int) []float32 { return w.memory[i*w.stride:][:w.size:w.size] }

func (w *workspace) release() {
	clear(w.terms[:])
	w.run = run{}
	workspaces.Put(w)
}
