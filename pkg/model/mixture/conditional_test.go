package mixture

import (
	"errors"
	"math"
	"testing"

	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
)

func TestAPointMassHasOnlyItsOwnValues(t *testing.T) {
	for name, c := range map[string]struct {
		variance, given, want float64 // of the last component; of the first coordinate; the mean of the second
	}{
		"it outweighs any density": {1, 1, 5},
		"it has no other value":    {1, 1.01, 9},
		"among others":             {0, 2, 7},
		"none has the value":       {0, 1.5, math.NaN()},
	} {
		m, err := New(Parameters{Means: [][]float64{{1, 5}, {2, 7}, {1.25, 9}}, Variances: []float64{0, 0, c.variance}})
		if err != nil {
			t.Fatal(err)
		}
		e, _ := diffusion.NewEvidence(m.Info(), []diffusion.Measurement{{Value: c.given}}, nil)
		given, err := m.Conditional(e, true)
		if err != nil {
			if !math.IsNaN(c.want) {
				t.Errorf("%s: %v", name, err)
			}
			continue
		}
		given, _ = fromFile(given.(model.Stored).File())
		d, _ := given.Open(model.Options{})
		x := diffusion.NewBatch(1, 2)
		err = d.Denoise(t.Context(), x, diffusion.NewBatch(1, 2), 1)
		if got := given.Codec().Decode(x).At(0, 1); err != nil || !(math.Abs(got-c.want) < 1e-4) {
			t.Errorf("%s: got %g and %v, want %g", name, got, err, c.want)
		}
	}
}

func TestARareRangeIsLeftToParticles(t *testing.T) {
	m := Ring8()
	e, _ := diffusion.NewEvidence(m.Info(), nil, []diffusion.Range{{Lo: 2.5, Hi: 3}})
	if _, err := m.Conditional(e, false); !errors.Is(err, model.ErrNoClosedForm) {
		t.Errorf("got %v", err)
	}
}
