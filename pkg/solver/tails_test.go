package solver

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model/mixture"
)

// corners returns a mixture with a component near each of the first corners of a cube. They
// are too far apart to share their tails. Weights and deviations differ by up to a factor.
func corners(dim, count int, deviation, factor float64) (p mixture.Parameters) {
	random := rand.New(rand.NewPCG(uint64(dim), 1))
	for k := range count {
		mean := make([]float64, dim)
		for j := range mean {
			mean[j] = float64(k>>j&1)*2 + 0.5*random.Float64()
		}
		s := deviation / math.Pow(factor, random.Float64())
		p.Means, p.Variances, p.Weights = append(p.Means, mean), append(p.Variances, s*s), append(p.Weights, math.Pow(factor, random.Float64()))
	}
	return p
}

// A row's squared distance to its component's mean is its variance times a χ² value.
func TestDefaultsKeepAMixturesTails(t *testing.T) {
	const rows, batch = 300_000, 2000
	for name, p := range map[string]mixture.Parameters{
		"even, in 2-D": corners(2, 4, 0.1, 1), "even, in 8-D": corners(8, 12, 0.1, 1.5), "uneven, in 3-D": corners(3, 8, 0.12, 30),
	} {
		m, err := mixture.New(p)
		if err != nil {
			t.Fatal(err)
		}
		info, d := open(t, m)
		plan, x := mustFit(t, Request{}, info, d), diffusion.NewBatch(batch, info.Dim)
		var squares []float64
		for first := uint64(0); first < rows; first += batch {
			plan.Start(x, 5, first)
			if err := plan.Run(t.Context(), d, x, 5, first, nil); err != nil {
				t.Fatal(err)
			}
			for i := range batch {
				squares = append(squares, leastSquare(p, info, x.Row(i)))
			}
		}
		for share, within := range map[float64]float64{0.01: 0.1, 0.001: 0.22} {
			edge, beyond := distuv.ChiSquared{K: float64(info.Dim)}.Quantile(1-share), 0.0
			for _, square := range squares {
				if square > edge {
					beyond++
				}
			}
			t.Logf("%s, %d steps: %.0f rows for a true %.0f", name, plan.Steps(), beyond, share*rows)
			if math.Abs(beyond/(share*rows)-1) > within {
				t.Errorf("%s: the tail of %g has the wrong mass", name, share)
			}
		}
	}
}

// leastSquare returns the least squared Mahalanobis distance from a row to a component.
func leastSquare(p mixture.Parameters, info diffusion.Info, row []float32) float64 {
	least := math.Inf(1)
	for k, mean := range p.Means {
		square := 0.0
		for j, v := range row {
			gap := info.Shift[j] + info.Scale*float64(v) - mean[j]
			square += gap * gap
		}
		least = min(least, square/p.Variances[k])
	}
	return least
}
