package tabular

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/ebb-sampler/ebb/pkg/table"
)

const rho, rest = 0.8, 0.6

// correlated returns rows of two standard normals with the correlation rho.
func correlated(rows int) *table.Frame {
	return makeTable(rows, []table.Column{realColumn("x"), realColumn("y")}, func(random *rand.Rand) []float64 {
		x := random.NormFloat64()
		return []float64{x, rho*x + rest*random.NormFloat64()}
	})
}

func TestConditionalsOfACorrelatedGaussian(t *testing.T) {
	const draws, tolerance = 6000, 0.06
	m := train(correlated(14000), Options{})
	density := func(x float64) float64 { return math.Exp(-x*x/2) / math.Sqrt(2*math.Pi) }
	for _, c := range []struct {
		condition string
		lo, hi    float64
	}{{"x=0", 0, 0}, {"x=-1", -1, -1}, {"x=2", 2, 2}, {"x=0.5..1.5", 0.5, 1.5}, {"x=..0", -9, 0}, {"x=2..", 2, 9}} {
		mean, variance := c.lo, 0.0
		if c.lo < c.hi {
			mass := (math.Erf(c.hi/math.Sqrt2) - math.Erf(c.lo/math.Sqrt2)) / 2
			mean = (density(c.lo) - density(c.hi)) / mass
			variance = 1 + (c.lo*density(c.lo)-c.hi*density(c.hi))/mass - mean*mean
		}
		rows := sample(m, draws, c.condition)
		gotMean, gotDeviation := stat.MeanStdDev(rows.AppendColumn(nil, 0), nil)
		near(t, c.condition+": the mean of x", gotMean, mean, tolerance)
		near(t, c.condition+": the deviation of x", gotDeviation, math.Sqrt(variance), 0.75*tolerance)
		gotMean, gotDeviation = stat.MeanStdDev(rows.AppendColumn(nil, 1), nil)
		near(t, c.condition+": the mean of y", gotMean, rho*mean, tolerance)
		near(t, c.condition+": the deviation of y", gotDeviation, math.Sqrt(rho*rho*variance+rest*rest), 0.75*tolerance)
		t.Logf("%s: y is %.3f ± %.3f, and in closed form %.3f ± %.3f", c.condition, gotMean, gotDeviation, rho*mean, math.Sqrt(rho*rho*variance+rest*rest))
	}
}

func TestMixedTable(t *testing.T) {
	f := mixedTable(10000)
	m := train(f, Options{})
	const plan, spend, age = 0, 1, 2

	rows := sample(m, 3000)
	near(t, "the share on the second plan", share(rows, func(i int) bool { return rows.At(i, plan) == 1 }), 0.28, 0.025)
	near(t, "the share of blanks", share(rows, func(i int) bool { return math.IsNaN(rows.At(i, age)) }), 0.2, 0.025)
	near(t, "the share of impossible rows", share(rows, func(i int) bool {
		return (rows.At(i, plan) == 1) != (rows.At(i, spend) > 0) || rows.At(i, plan) > 0 && math.IsNaN(rows.At(i, age))
	}), 0, 0.01)

	rows = sample(m, 1000, "plan=staff", "age=0..")
	ages := slices.Sorted(slices.Values(rows.AppendColumn(nil, age)))
	for k, want := range map[int]float64{250: 56.6, 500: 60, 750: 63.4} {
		near(t, "a quartile of age on the rare plan", ages[k], want, 2)
	}

	rows = sample(m, 1000, "spend=100..")
	near(t, "the share of big spenders on the second plan", share(rows, func(i int) bool { return rows.At(i, plan) == 1 }), 1, 0.02)

	// Of those who spend nothing and are 55 or over, nearly all are staff: giving
	// an age drawn from the range's own share of ages would not find that.
	rows = sample(m, 1000, "spend=0", "age=55..")
	near(t, "the share of staff", share(rows, func(i int) bool { return rows.At(i, plan) == 2 }), 1, 0.05)
}

func TestSmallAndOddTables(t *testing.T) {
	yesNo := make([]table.Column, 200)
	for j := range yesNo {
		yesNo[j] = table.Column{Name: string(rune('一' + j)), Kind: table.Boolean, Levels: []string{"no", "yes"}}
	}
	for name, f := range map[string]*table.Frame{
		"two rows":    mixedTable(2),
		"twenty rows": mixedTable(20),
		"one column":  makeTable(100, []table.Column{realColumn("x")}, func(r *rand.Rand) []float64 { return []float64{r.ExpFloat64()} }),
		"constants":   makeTable(30, []table.Column{realColumn("x")}, func(*rand.Rand) []float64 { return []float64{4} }),
		"yes or no": makeTable(100, yesNo, func(r *rand.Rand) []float64 {
			row := make([]float64, len(yesNo))
			for j := range row {
				row[j] = float64(r.IntN(2))
			}
			return row
		}),
	} {
		rows := sample(train(f, Options{Updates: 30, Width: 16}), 100)
		values := f.AppendColumn(nil, 0)
		if got := rows.AppendColumn(nil, 0); !(slices.Min(got) >= slices.Min(values) && slices.Max(got) <= slices.Max(values)) {
			t.Errorf("%s: the first column runs from %g to %g", name, slices.Min(got), slices.Max(got))
		}
	}
}
