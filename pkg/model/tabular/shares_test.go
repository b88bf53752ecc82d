package tabular

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/ebb-sampler/ebb/pkg/table"
)

// The weight follows the length closely, but where that is blank it has no anchor.
func TestACloselyAnchoredColumnKeepsItsBlanksAndZeros(t *testing.T) {
	columns := []table.Column{{Name: "length", Kind: table.Real, Decimals: 2}, {Name: "weight", Kind: table.Real, Decimals: 2}}
	f := makeTable(3000, columns, func(r *rand.Rand) []float64 {
		row := []float64{10 + 90*r.Float64(), 0}
		row[1] = 3.7*row[0] + 0.05*r.NormFloat64()
		if u := r.Float64(); u < 0.2 {
			row[1] = []float64{0, math.NaN()}[int(10*u)]
		}
		if r.IntN(5) == 0 {
			row[0] = math.NaN()
		}
		return row
	})
	rows := sample(train(f, Options{Unconditional: true}), 10000)
	for what, is := range map[string]func(float64) bool{"blanks": math.IsNaN, "zeros": func(v float64) bool { return v == 0 }} {
		of := func(f *table.Frame) float64 { return share(f, func(i int) bool { return is(f.At(i, 1)) }) }
		near(t, "the share of "+what, of(rows), of(f), 0.012)
	}
	near(t, "the share of wild weights", share(rows, func(i int) bool { return rows.At(i, 1) > 0 && math.Abs(rows.At(i, 1)-3.7*rows.At(i, 0)) > 5 }), 0, 0.002)
}

// The held-out rows are too few to show the dependence for every seed.
func TestAWeakDependenceInASmallTableIsKept(t *testing.T) {
	columns := []table.Column{{Name: "plan", Kind: table.Category, Levels: []string{"a", "b", "c"}}}
	for j := range 3 {
		columns = append(columns, realColumn(fmt.Sprint("noise", j)))
	}
	f := makeTable(600, append(columns, table.Column{Name: "visits", Kind: table.Integer}), func(r *rand.Rand) []float64 {
		plan := float64(r.IntN(3))
		return []float64{plan, r.Float64(), r.Float64(), r.Float64(), math.Ceil(math.Exp(1.5 + 0.35*plan + r.NormFloat64()))}
	})
	rise := func(f *table.Frame) float64 {
		var sums, counts [3]float64
		for i := range f.Rows {
			sums[int(f.At(i, 0))] += math.Log(f.At(i, 4))
			counts[int(f.At(i, 0))]++
		}
		return sums[2]/counts[2] - sums[0]/counts[0]
	}
	for seed := range uint64(4) {
		m := train(f, Options{Seed: seed, Unconditional: true})
		near(t, fmt.Sprint("the rise with seed ", seed), rise(sample(m, 4000)), rise(f), 0.5*rise(f))
	}
}

// The payment is often the bill, less one of a few small amounts. Nothing depends on the small whole numbers.
func TestASumTakesNoTermThatOnlyShufflesItsOffsets(t *testing.T) {
	columns := []table.Column{{Name: "bill", Kind: table.Integer}, {Name: "a", Kind: table.Integer}, {Name: "b", Kind: table.Integer}, {Name: "paid", Kind: table.Integer}}
	f := makeTable(3000, columns, func(r *rand.Rand) []float64 {
		bill, paid := float64(1000+r.IntN(90000)), float64(r.IntN(90000))
		if r.IntN(2) == 0 {
			paid = bill - math.Floor(r.ExpFloat64()*r.ExpFloat64()*20)
		}
		return []float64{bill, float64(r.IntN(14)), float64(r.IntN(30)), paid}
	})
	m := train(f, Options{Unconditional: true, Updates: 1})
	for _, a := range m.layout.anchors[3] {
		if len(a.Offsets) > 0 && len(a.Columns) > 1 {
			t.Errorf("an anchor sums the columns %v", a.Columns)
		}
	}
}
