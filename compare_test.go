package ebb_test

import (
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/ebb-sampler/ebb"
	"github.com/ebb-sampler/ebb/pkg/table"
)

func TestLimitsFailCollapseAndJitterButNotHonestRows(t *testing.T) {
	const rows, dim = 200, 32
	random := rand.New(rand.NewPCG(1, 2))
	points := func(cell func(k int) float64) *table.Frame {
		block := make([]float64, rows*dim)
		for k := range block {
			block[k] = cell(k)
		}
		return table.NewPoints(table.PointSchema(table.Float64, []int{dim}, nil), block)
	}
	reference := points(func(int) float64 { return random.NormFloat64() })
	ratio, none := 1.5, 0.0
	limits := []ebb.Limits{{Verdict: true}, {MaxRatio: &ratio}, {MaxCopies: &none}}
	for _, c := range []struct {
		name  string
		cell  func(k int) float64
		fails [3]bool
	}{
		{"honest", func(int) float64 { return random.NormFloat64() }, [3]bool{}},
		{"collapsed", func(int) float64 { return 0 }, [3]bool{true, true, false}},
		{"halved", func(int) float64 { return random.NormFloat64() / 2 }, [3]bool{true, true, false}},
		{"jittered", func(k int) float64 { return reference.Float64[k] + 1e-4*random.NormFloat64() }, [3]bool{true, false, true}},
	} {
		r, err := new(ebb.Engine).Compare(t.Context(), ebb.FromFrame(reference), ebb.FromFrame(points(c.cell)), ebb.CompareOptions{})
		if err != nil {
			t.Fatal(err)
		}
		for k, l := range limits {
			if err := r.Check(l); errors.Is(err, ebb.ErrLimit) != c.fails[k] {
				t.Errorf("%s rows, limit %d: %v", c.name, k, err)
			}
		}
	}
}
