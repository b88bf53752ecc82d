package cloud

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/internal/property"
)

// draw returns rows that start as standard normals, and that change may alter.
func draw(rows, dim int, change func(i int, row []float64, r *rand.Rand)) Cloud {
	r, c := rand.New(rand.NewPCG(1, 2)), Cloud{make([]float64, rows*dim), dim}
	for i := range rows {
		for j := range dim {
			c.Row(i)[j] = r.NormFloat64()
		}
		change(i, c.Row(i), r)
	}
	return c
}

func sizes(s Survey) (sizes []int) {
	for _, rows := range s.Groups {
		sizes = append(sizes, len(rows))
	}
	slices.Sort(sizes)
	return sizes
}

func TestSurvey(t *testing.T) {
	type change = func(i int, row []float64, r *rand.Rand)
	shift := func(by ...float64) change {
		return func(i int, row []float64, _ *rand.Rand) {
			if i < len(by) {
				row[0] += by[i]
			}
		}
	}
	far := slices.Repeat([]float64{1000}, 40)
	for name, c := range map[string]struct {
		change          change
		least, pulledIn int
		sizes, setAside []int
	}{
		"a normal law":       {change: shift(), least: 5, sizes: []int{2000}},
		"a line":             {change: func(i int, row []float64, _ *rand.Rand) { clear(row); row[0] = float64(i) }, least: 5, sizes: []int{2000}},
		"one outlier":        {change: shift(0, 1e6), least: 5, sizes: []int{1999}, setAside: []int{1}},
		"four together":      {change: shift(far[:4]...), least: 5, sizes: []int{1996}, setAside: []int{0, 1, 2, 3}},
		"five together":      {change: shift(far[:5]...), least: 5, sizes: []int{5, 1995}},
		"a far cluster":      {change: shift(far...), least: 5, sizes: []int{40, 1960}},
		"a row between":      {change: shift(append([]float64{500}, far...)...), least: 5, sizes: []int{40, 1959}, setAside: []int{0}},
		"protection off":     {change: shift(1e6), least: 1, sizes: []int{1, 1999}},
		"a higher threshold": {change: shift(far[:7]...), least: 8, sizes: []int{1993}, setAside: []int{0, 1, 2, 3, 4, 5, 6}},
		"a narrow column": {change: func(i int, row []float64, r *rand.Rand) {
			shift(1000)(i, row, r)
			row[0] /= 1e4
		}, least: 5, sizes: []int{2000}, pulledIn: 1},
		"corners": {change: func(i int, row []float64, _ *rand.Rand) {
			row[0], row[1] = row[0]+float64(i%2*500), row[1]+float64(i/2%2*500)
		}, least: 5, sizes: []int{500, 500, 500, 500}},
	} {
		s := draw(2000, 3, c.change).Survey(c.least)
		if !slices.Equal(sizes(s), c.sizes) || !slices.Equal(s.SetAside, c.setAside) || s.PulledIn != c.pulledIn {
			t.Errorf("%s: groups of %v, %v set aside, %d pulled in", name, sizes(s), s.SetAside, s.PulledIn)
		}
	}
}

func TestEveryRowIsSetAsideOrInOneGroup(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		dim, least := rapid.IntRange(1, 3).Draw(t, "dim"), rapid.IntRange(1, 6).Draw(t, "least")
		n := rapid.IntRange(least, 60).Draw(t, "rows")
		values := rapid.SliceOfN(rapid.Float64Range(-1e9, 1e9), n*dim, n*dim).Draw(t, "values")
		s := Cloud{values, dim}.Survey(least)
		grouped := slices.Sorted(slices.Values(slices.Concat(s.Groups...)))
		if len(slices.Compact(grouped))*dim != len(s.Values) || len(grouped)+len(s.SetAside) != n || sizes(s)[0] < least {
			t.Fatalf("groups of %v, and %v set aside", sizes(s), s.SetAside)
		}
		if least == 1 && !slices.Equal(s.Values, values) {
			t.Fatal("rows changed with protection off")
		}
	})
}

func TestLongAxes(t *testing.T) {
	const dim = 50
	want := slices.Repeat([]float64{1 / math.Sqrt(dim)}, dim)
	for length, count := range map[float64]int{0: 0, 5: 1} {
		c := draw(500, dim, func(_ int, row []float64, r *rand.Rand) { portable.AddScaled(row, length*r.NormFloat64(), want) })
		axes := c.LongAxes(c.Survey(1).Groups[0], 8)
		if len(axes) != count || count > 0 && math.Abs(portable.Dot(axes[0], want)) < 0.99 {
			t.Errorf("a factor of length %g gives the axes %.2f", length, axes)
		}
	}
}
