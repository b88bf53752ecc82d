//go:build !race

// The race detector empties pools at random.

package network

import (
	"context"
	"testing"

	"github.com/ebb-sampler/ebb/internal/must"
)

func TestDenoiseAllocatesNothing(t *testing.T) {
	for _, m := range []*Model{must.Get(Untrained(3, 20, 2, 0)), releasedTable()} {
		d, x, dst := newDenoiser(m), noisyRows(m, 200), noisyRows(m, 200)
		if n := testing.AllocsPerRun(10, func() { _ = d.Denoise(context.Background(), dst, x, 1) }); n > 0 {
			t.Errorf("%v allocations in a call", n)
		}
	}
}
