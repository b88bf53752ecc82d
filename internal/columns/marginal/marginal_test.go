package marginal

import (
	"cmp"
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/ebb-sampler/ebb/internal/property"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// rows counts each row as a subject.
type rows struct{ n, least int }

func (r *rows) Reset()       { r.n = 0 }
func (r *rows) Add(int)      { r.n++ }
func (r *rows) Enough() bool { return r.n >= r.least }
func (r *rows) Missing() int { return max(r.least-r.n, 0) }

func fit(t interface{ Fatal(...any) }, c table.Column, values []float64) *Marginal {
	cells := make([]Cell, len(values))
	for i, v := range values {
		cells[i] = Cell{c.Round(v), int32(i)}
	}
	m, err := Fit(&c, cells, &rows{least: 5})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func draws(n int, draw func(*rand.Rand) float64) []float64 {
	random, values := rand.New(rand.NewPCG(1, 2)), make([]float64, n)
	for i := range values {
		values[i] = draw(random)
	}
	return values
}

var (
	anyReal = table.Column{Kind: table.Real, Decimals: table.AllDecimals}
	money   = table.Column{Kind: table.Real, Decimals: 2}
)

func TestTheCurveFollowsTheLawAndHoldsNoRealValue(t *testing.T) {
	values := draws(20000, (*rand.Rand).ExpFloat64)
	values[0] = 1e6
	c := fit(t, anyReal, values).Rest
	for _, v := range values {
		if _, found := slices.BinarySearch(c.Values, v); found {
			t.Fatalf("the real value %v is a knot", v)
		}
	}
	if last := c.Values[len(c.Values)-1]; last > 12 {
		t.Errorf("the outlier shows: the curve ends at %g", last)
	}
	for _, p := range []float64{0.01, 0.2, 0.5, 0.9, 0.99} {
		v, _ := c.Value(c.Unscore(c.Score(p * c.Cells())))
		if got := 1 - math.Exp(-v); math.Abs(got-p) > 0.01 || math.Abs(c.Middle(v)/c.Cells()-p) > 1e-6 {
			t.Errorf("the quantile %g is %g, which has %g of the law below it", p, v, got)
		}
	}
}

func TestValuesThatManyShareStayExact(t *testing.T) {
	values := draws(3000, func(r *rand.Rand) float64 { return 100 * r.ExpFloat64() })
	copy(values, slices.Concat(make([]float64, 1000), slices.Repeat([]float64{19.99}, 5), slices.Repeat([]float64{777.77}, 4)))
	m := fit(t, money, values)
	k := slices.Index(m.Rest.Values, 19.99)
	if !slices.Equal(m.Atoms, []float64{0}) || k < 0 || m.Rest.Counts[k] < 5 || slices.Contains(m.Rest.Values, 777.77) || m.Filled() != 3000 {
		t.Errorf("the atoms are %v, 19.99 is knot %d, and there are %g cells", m.Atoms, k, m.Filled())
	}
}

func TestGrids(t *testing.T) {
	for name, c := range map[string]struct {
		draw                 func(*rand.Rand) float64
		step, offset, coarse float64
	}{
		"cents":  {func(r *rand.Rand) float64 { return 500 * r.Float64() }, 0.01, 0, 0},
		"halves": {func(r *rand.Rand) float64 { return float64(r.IntN(900)) / 2 }, 0.5, 0, 0},
		"prices": {func(r *rand.Rand) float64 { return float64(r.IntN(900)) + 0.99 }, 1, 0.99, 0},
		"some round": {func(r *rand.Rand) float64 {
			return float64(r.IntN(9000)*100 + r.IntN(2)*r.IntN(100))
		}, 1, 0, 100},
	} {
		values := draws(1000, c.draw)
		values[0] = 1.13 // a stray
		got := fit(t, money, values).Rest
		if math.Abs(got.Step-c.step)+math.Abs(got.Offset-c.offset)+math.Abs(got.Coarse-c.coarse) > 1e-9 {
			t.Errorf("%s: step %g, offset %g and coarse step %g", name, got.Step, got.Offset, got.Coarse)
		}
	}
}

func TestAnyColumnStaysWithinItsRangeAndComesBackFromJSON(t *testing.T) {
	property.Check(t, func(r *rapid.T) {
		column := rapid.SampledFrom([]table.Column{anyReal, money, {Kind: table.Integer}}).Draw(r, "column")
		pool := rapid.SliceOfN(rapid.Float64Range(-1e12, 1e12), 1, 60).Draw(r, "pool")
		values := rapid.SliceOfN(rapid.SampledFrom(pool), 5, 200).Draw(r, "values")
		text, err := json.Marshal(fit(r, column, values))
		var m Marginal
		if err := cmp.Or(err, json.Unmarshal(text, &m), m.Bind(&column)); err != nil {
			r.Fatal(err)
		}
		lo, hi, _ := m.Range()
		if slack := 1e-3 + column.Step(); lo < slices.Min(values)-slack || hi > slices.Max(values)+slack {
			r.Fatalf("the range is %g to %g", lo, hi)
		}
		for _, v := range values {
			if u := m.Rank(v); !(u >= 0 && u <= 1) {
				r.Fatalf("%g has the rank %g", v, u)
			}
			if m.Rest == nil {
				continue
			}
			if from, to := m.Rest.Span(v); !(0 <= from && from < to && to <= m.Rest.Cells()) {
				r.Fatalf("%g spans %g to %g of %g cells", v, from, to, m.Rest.Cells())
			}
		}
	})
}

func TestAGapStaysEmpty(t *testing.T) {
	c := fit(t, anyReal, draws(600, func(r *rand.Rand) float64 { return r.Float64() + float64(10*r.IntN(3)) })).Rest
	if from, to := c.Between(1, 10); from != to || math.Abs(from-200) > 40 || c.Cells() != 600 {
		t.Errorf("the cells from %g to %g of %g lie in the gap", from, to, c.Cells())
	}
}
