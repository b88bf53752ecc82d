//go:build !race

package solver_test

import (
	"context"
	"testing"

	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/model/mixture"
	"github.com/ebb-sampler/ebb/pkg/model/network"
	"github.com/ebb-sampler/ebb/pkg/solver"
)

// The race detector empties pools at random, so this test is left out under it.
func TestStepLoopAllocatesNothing(t *testing.T) {
	net, err := network.Untrained(3, 20, 2, 0)
	if err != nil {
		t.Fatal(err)
	}
	for precision, m := range map[string]model.Model{"": mixture.Ring8(), "float32": net, "int16": net} {
		d, err := m.Open(model.Options{Precision: precision})
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range solver.Names() {
			plan, err := solver.NewPlan(solver.Request{Solver: name, Grid: "karras", Steps: 8}, m.Info())
			if err != nil {
				t.Fatal(err)
			}
			x := diffusion.NewBatch(100, m.Info().Dim)
			n := testing.AllocsPerRun(5, func() {
				plan.Start(x, 1, 0)
				err = plan.Run(context.Background(), d, x, 1, 0, nil)
			})
			if n > 0 || err != nil {
				t.Errorf("%s on %T in %q: %v allocations in a batch, error %v", name, m, precision, n, err)
			}
		}
	}
}
