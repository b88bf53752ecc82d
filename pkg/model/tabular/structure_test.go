package tabular

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/ebb-sampler/ebb/internal/must"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/solver"
	"github.com/ebb-sampler/ebb/pkg/table"
)

func TestACopyInSomeRowsKeepsItsRateAndAFormulaHoldsInAll(t *testing.T) {
	const kind, bill, paid, due = 0, 1, 2, 3
	m := train(exactTable(3000), Options{})
	for _, given := range [][]string{nil, {"kind=b"}, {"bill=2000..2500"}} {
		rows := sample(m, 3000, given...)
		near(t, "the share paid in full", share(rows, func(i int) bool { return rows.At(i, paid) == rows.At(i, bill) }), 1.0/3, 0.05)
		near(t, "the share that breaks the formula", share(rows, func(i int) bool { return rows.At(i, due) != rows.At(i, bill)-rows.At(i, paid) }), 0, 0)
	}
	rows := sample(m, 2000, "kind=a", "kind=c", "due=0")
	near(t, "the share of the first kind", share(rows, func(i int) bool { return rows.At(i, kind) == 0 }), 0.5, 0.07)
	near(t, "the share that is not as given", share(rows, func(i int) bool { return rows.At(i, kind) == 1 || rows.At(i, paid) != rows.At(i, bill) }), 0, 0)
	if _, err := m.Codec().Given([]string{"bill=500", "paid=100", "due=7"}); err == nil || !strings.Contains(err.Error(), "due") {
		t.Errorf("cells that break the formula: got %v", err)
	}
}

// A standard normal t is seen as x, with noise s. Given x, its deviation is s/√(1 + s²).
func TestTightConditionals(t *testing.T) {
	noises := []float64{0.3, 0.003}
	f := makeTable(5000, []table.Column{realColumn("t0"), realColumn("t1"), realColumn("x0"), realColumn("x1")}, func(r *rand.Rand) []float64 {
		a, b := r.NormFloat64(), r.NormFloat64()
		return []float64{a, b, a + noises[0]*r.NormFloat64(), b + noises[1]*r.NormFloat64()}
	})
	m := train(f, Options{})
	for j, s := range noises {
		mean, deviation := stat.MeanStdDev(sample(m, 2000, fmt.Sprintf("x%d=-0.7", j)).AppendColumn(nil, j), nil)
		near(t, "the mean", mean, -0.7/(1+s*s), 0.2*s)
		near(t, "the deviation", deviation, s/math.Hypot(1, s), 0.15*s)
	}
}

// Both ranges bear on both cells: the truth is the table's own rows that lie in them.
func TestTwoRangesAtOnce(t *testing.T) {
	f := correlated(14000)
	var want []float64
	for i := range f.Rows {
		if f.At(i, 0) >= 0 && f.At(i, 1) <= 0 {
			want = append(want, f.At(i, 0))
		}
	}
	got := sample(train(f, Options{}), 4000, "x=0..", "y=..0").AppendColumn(nil, 0)
	near(t, "the mean of x", stat.Mean(got, nil), stat.Mean(want, nil), 0.04)
}

func TestBestIsTheConditionalMeanAndADrawHasItsSpread(t *testing.T) {
	f := correlated(6000)
	m, blank := train(f, Options{}), table.NewFrame(f.Schema, [][]float64{slices.Repeat([]float64{math.NaN()}, 2000), slices.Repeat([]float64{1}, 2000)})
	mean, deviation := stat.MeanStdDev(sampleGiven(m, 2000, must.Get(m.table.BestRows(blank))).AppendColumn(nil, 0), nil)
	near(t, "the best guess", mean, 0.8, 0.08)
	near(t, "its deviation", deviation, 0, 1e-9)
	near(t, "the deviation of draws", stat.StdDev(sampleGiven(m, 2000, must.Get(m.table.GivenRows(blank))).AppendColumn(nil, 0), nil), 0.6, 0.06)
}

// The table is noise, so any nearness to its rows is memory. Each is there three times.
func TestASmallTableIsNotMemorised(t *testing.T) {
	const n, width = 100, 8
	columns := make([]table.Column, width)
	for j := range columns {
		columns[j] = realColumn(fmt.Sprint("c", j))
	}
	all := makeTable(2*n, columns, func(r *rand.Rand) (row []float64) {
		for range width {
			row = append(row, r.NormFloat64())
		}
		return row
	})
	thrice := make([]int, 3*n)
	for i := range thrice {
		thrice[i] = i % n
	}
	rows := sample(train(all.Pick(thrice), Options{}), 1000)
	nearest := func(i, from int) float64 {
		least := math.Inf(1)
		for k := from; k < from+n; k++ {
			sum := 0.0
			for j := range width {
				sum += math.Abs(rows.At(i, j) - all.At(k, j))
			}
			least = min(least, sum)
		}
		return least
	}
	near(t, "the share nearer to a training row", share(rows, func(i int) bool { return nearest(i, 0) < nearest(i, n) }), 0.5, 0.1)
}

func TestStepsRevealCellsAndChangeNoRow(t *testing.T) {
	m := train(exactTable(600), small)
	for steps, want := range map[int][]int{0: {0, 1, 2, 3, 4}, 2: {0, 2}} {
		x, shown := diffusion.NewBatch(50, m.Info().Dim), []int(nil)
		must.Get(0, must.Get(solver.NewPlan(solver.Request{Steps: steps, Solver: "ddim"}, m.Info())).Run(t.Context(), newDenoiser(m), x, 1, 0, func(s solver.Snapshot) {
			state, n := m.Codec().Decode(s.State), 0
			for j := range state.Schema.Width() {
				if share(state, func(i int) bool { return math.IsNaN(state.At(i, j)) }) < 1 {
					n++
				}
			}
			shown = append(shown, n)
		}))
		if !slices.Equal(shown, want) || !bytes.Equal(bytesOf(m.Codec().Decode(x)), bytesOf(sample(m, 50))) {
			t.Errorf("%d steps show %v cells, or give other rows", steps, shown)
		}
	}
}

// Ranks close up the gaps between the products' prices, so a little mass beyond an edge would be a wild row.
func TestClustersKeepApartAndAPriceListGainsNoPrice(t *testing.T) {
	typical := []float64{6, 20, 90}
	columns := []table.Column{
		{Name: "product", Kind: table.Category, Levels: []string{"cup", "pot", "urn"}},
		{Name: "price", Kind: table.Real, Decimals: 2}, {Name: "fee", Kind: table.Real, Decimals: 2},
	}
	rows := sample(train(makeTable(3000, columns, func(r *rand.Rand) []float64 {
		product, step := r.IntN(3), r.IntN(60)
		return []float64{float64(product), typical[product] * math.Exp(0.1*r.NormFloat64()), float64(step*step) / 100}
	}), Options{}), 10000)
	near(t, "the share of wild prices", share(rows, func(i int) bool { return math.Abs(math.Log(rows.At(i, 1)/typical[int(rows.At(i, 0))])) > 0.6 }), 0, 0.005)
	near(t, "the share of new fees", share(rows, func(i int) bool { return math.Abs(math.Remainder(math.Sqrt(100*rows.At(i, 2)), 1)) > 1e-6 }), 0, 0)
}
